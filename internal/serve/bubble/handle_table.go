package bubble

import (
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
)

// handleTable holds a block of handles for each subscription, by slot. Every record
// needs a look at it, and finds it cold, so it is as small as it can be.
type handleTable struct {
	// low has 16 bits of each handle. high has the rest, and is nil until any has more.
	low  []uint16
	high []uint8
	// free has, by size, one more than the start of an unused block, which begins with the same for the next.
	free [64 / blockStep]uint32
}

// blockStep is what the size of a block is a multiple of.
const blockStep = 16

// place returns where the handle of a slot is that the client has.
func (sub *subscription) place(slot uint8) uint32 { return sub.handlesAt + uint32(slot) }

func (t *handleTable) prefetch(place uint32) { prefetch.Value(&t.low[place]) }

func (t *handleTable) at(place uint32) uint32 {
	if t.high != nil {
		return uint32(t.low[place]) | uint32(t.high[place])<<16
	}
	return uint32(t.low[place])
}

func (t *handleTable) of(sub *subscription, slot uint8) uint32 { return t.at(sub.place(slot)) }

// set gives a slot its handle.
func (t *handleTable) set(sub *subscription, slot uint8, handle uint32) {
	if slot >= sub.handleRoom {
		t.enlarge(sub, uint8(bits.Len64(sub.want|1<<slot)))
	}
	if handle>>16 != 0 && t.high == nil {
		t.high = make([]uint8, cap(t.low))
	}
	t.low[sub.place(slot)] = uint16(handle)
	if t.high != nil {
		t.high[sub.place(slot)] = uint8(handle >> 16)
	}
}

// enlarge moves a subscription to a block for so many slots at least.
func (t *handleTable) enlarge(sub *subscription, slots uint8) {
	size := (slots + blockStep - 1) / blockStep * blockStep
	start := t.allocate(size)
	copy(t.low[start:], t.low[sub.handlesAt:][:sub.handleRoom])
	if t.high != nil {
		copy(t.high[start:], t.high[sub.handlesAt:][:sub.handleRoom])
	}
	t.drop(sub)
	sub.handlesAt, sub.handleRoom = start, size
}

func (t *handleTable) allocate(size uint8) (start uint32) {
	if free := &t.free[size/blockStep-1]; *free != 0 {
		start = *free - 1
		*free = uint32(t.low[start]) | uint32(t.low[start+1])<<16
		return start
	}
	n := len(t.low)
	if n+int(size) > cap(t.low) {
		t.low = append(make([]uint16, 0, n+n/2+256), t.low...)
		if t.high != nil {
			t.high = append(t.high, make([]uint8, cap(t.low)-len(t.high))...)
		}
	}
	t.low = t.low[:n+int(size)]
	return uint32(n)
}

// drop frees a subscription's block.
func (t *handleTable) drop(sub *subscription) {
	if sub.handleRoom > 0 {
		free := &t.free[sub.handleRoom/blockStep-1]
		t.low[sub.handlesAt], t.low[sub.handlesAt+1] = uint16(*free), uint16(*free>>16)
		*free = sub.handlesAt + 1
		sub.handlesAt, sub.handleRoom = 0, 0
	}
}
