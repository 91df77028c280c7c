// Package region divides a world into a bounded number of parts, by which its changes are sent and looked up.
package region

import (
	"iter"
	"math/bits"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// ID is a region: a square of 8 × 8 cells. The squares repeat after 32 each way, so that a
// world of any size, and a view of any size, has a bounded number of them.
type ID uint16

const (
	shift, side = 3, 32
	// Everywhere holds what is in every view.
	Everywhere ID = side * side
	// Count is how many regions there are.
	Count = side*side + 1
)

// Of returns the region of the pages of a cell and a class.
func Of(c page.Cell, class page.Class) ID {
	if class == page.Global {
		return Everywhere
	}
	return at(c.X>>shift, c.Y>>shift)
}

func at(x, y int64) ID { return ID(y&(side-1)*side + x&(side-1)) }

// OfPage returns the region of a page.
func OfPage(p *page.Page) ID { return Of(p.Cell, p.Class) }

// Set is a set of regions. The zero value is empty.
type Set [(Count + 63) / 64]uint64

// Add puts a region in the set.
func (s *Set) Add(r ID) { s[r/64] |= 1 << (r % 64) }

// Remove takes a region out of the set.
func (s *Set) Remove(r ID) { s[r/64] &^= 1 << (r % 64) }

// Has reports whether a region is in the set.
func (s *Set) Has(r ID) bool { return s[r/64]&(1<<(r%64)) != 0 }

// Len returns how many regions there are in the set.
func (s *Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Join adds the regions of another set.
func (s *Set) Join(other *Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Within reports whether another set has all the regions of this one.
func (s *Set) Within(other *Set) bool {
	var beyond uint64
	for i := range s {
		beyond |= s[i] &^ other[i]
	}
	return beyond == 0
}

// All yields the regions in order.
func (s *Set) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i, word := range s {
			for bit := range page.Slots(word) {
				if !yield(ID(i*64) + ID(bit)) {
					return
				}
			}
		}
	}
}

// AddViews adds the regions of all the pages that can be in some views, or within so many cells of them.
func (s *Set) AddViews(g page.Grid, views []page.View, cells float64) {
	s.Add(Everywhere)
	for _, v := range views {
		extra := v.Radius + 2*g.Slack + g.Size*(cells+1.0/1024)
		reach := v.Half.Add(geom.Vec2{X: extra, Y: extra})
		low, high := g.CellOf(v.Center.Sub(reach)), g.CellOf(v.Center.Add(reach))
		s.addBox(low.X>>shift, low.Y>>shift, high.X>>shift, high.Y>>shift)
	}
}

// AddAround adds a region and its neighbours.
func (s *Set) AddAround(r ID) {
	if s.Add(r); r != Everywhere {
		x, y := int64(r%side), int64(r/side)
		s.addBox(x-1, y-1, x+1, y+1)
	}
}

func (s *Set) addBox(left, bottom, right, top int64) {
	row := bits.RotateLeft32(uint32(1<<min(right-left+1, side)-1), int(left&(side-1)))
	for y := bottom; y <= min(top, bottom+side-1); y++ {
		first := at(0, y)
		s[first/64] |= uint64(row) << (first % 64)
	}
}
