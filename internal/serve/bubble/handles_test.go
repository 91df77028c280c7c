package bubble

import (
	"math/rand/v2"
	"testing"
)

func TestAHandleIsTheLowestThatHasRested(t *testing.T) {
	const quarantine = 7
	r := rand.New(rand.NewPCG(1, 2))
	var h handles
	var held []uint32
	freeFrom := map[uint32]int64{}
	first := int64(1<<32 - 500) // the low half of the tick wraps on the way
	for tick := first; tick < first+1000; tick++ {
		h.wake(tick - quarantine)
		for range r.IntN(12) {
			want := uint32(1)
			for freeFrom[want] > tick {
				want++
			}
			if got := h.take(); got != want || int(got) >= h.limit() {
				t.Fatalf("tick %d: got %d with a limit of %d, want %d", tick, got, h.limit(), want)
			}
			held, freeFrom[want] = append(held, want), 1<<62
		}
		for range min(len(held), r.IntN(12)) {
			i := r.IntN(len(held))
			h.giveBack(held[i], tick)
			freeFrom[held[i]] = tick + quarantine
			held[i], held = held[len(held)-1], held[:len(held)-1]
		}
	}
}

func TestTheTableKeepsEachSlotsHandleAndReusesItsRoom(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var table handleTable
	var subs [20]subscription
	var want [20][64]uint32
	for round := range 20_000 {
		i := r.IntN(len(subs))
		if r.IntN(30) == 0 {
			table.drop(&subs[i])
			want[i] = [64]uint32{}
		}
		slot := uint8(r.IntN(1 + r.IntN(64)))
		want[i][slot] = 1 + r.Uint32N(uint32(1+8*round)) // past 16 bits only later
		table.set(&subs[i], slot, want[i][slot])
		j := r.IntN(len(subs))
		for slot, handle := range want[j] {
			if handle != 0 && table.of(&subs[j], uint8(slot)) != handle {
				t.Fatalf("round %d: got %d, want %d", round, table.of(&subs[j], uint8(slot)), handle)
			}
		}
	}
	if most := len(subs) * (16 + 32 + 48 + 64); len(table.low) > most {
		t.Errorf("the table has grown to %d, above a block of each size for each", len(table.low))
	}
}
