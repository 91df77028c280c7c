package page

import (
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
)

func TestPilesStayDenseAndOutOfTheBucketsChains(t *testing.T) {
	const size = 5000
	s := New(&wire.Format{TickRate: 1}, []lod.Band{{Tolerance: 1}}, Grid{Size: 32})
	s.GrowToID(size)
	random := rand.New(rand.NewPCG(1, 1))
	for tick := range int64(200) {
		s.Begin(tick)
		// Now and then everything moves off together, and empty pages are retired later.
		x := tick / 40
		for id := uint32(1); id <= size; id++ {
			if tick%40 == 0 || random.IntN(50) == 0 {
				s.Place(id, Cell{X: x, Y: random.Int64N(2)}, []Class{lod.Normal, lod.Major, Global}[random.IntN(3)])
			}
		}
		s.Seal()

		found, pages := 0, s.GlobalPages(s.Near(nil, lod.Area{Center: s.Grid.Center(Cell{X: x}), Radius: 40}))
		for _, p := range pages {
			for range Slots(p.Used) {
				found++
			}
		}
		if found != size || len(pages) > 2*size/64+10 {
			t.Fatalf("tick %d: found %d entities in %d pages", tick, found, len(pages))
		}
		for _, p := range s.buckets {
			for length := 1; p != nil; p, length = p.next, length+1 {
				if length > 8 {
					t.Fatalf("tick %d: finding a cell takes more than 8 steps", tick)
				}
			}
		}
	}
}
