package page

import (
	"slices"

	"github.com/dunlin-net/dunlin/lod"
)

// View is an area of interest, which may be infinite.
type View struct {
	lod.Area
	// Band is that of all in it, or ByDistance.
	Band int
	// Thin has overload thin the bubble out, not shrink it.
	Thin bool
}

// ByDistance is the Band of a view that has several.
const ByDistance = -1

// Sight is all that decides what one client should have, caps and overload aside.
// Its Viewer and Pins never change, so copies share them. Its Views may, when the next sight is made.
type Sight struct {
	Viewer *Viewer
	Views  []View
	Pins   Pins
}

// Pins are the ids of the entities that are relevant wherever they are.
type Pins map[uint32]bool

// Covers reports whether the pages of a cell and a class are in a view.
func (s *Sight) Covers(g Grid, c Cell, class Class) bool {
	return class == Global || slices.ContainsFunc(s.Views, func(v View) bool { return g.Distance(c, v.Area) == 0 })
}

// Takes reports whether an entity with some access, in a page of a cell and a class, is relevant and visible.
func (s *Sight) Takes(g Grid, id uint32, c Cell, class Class, a *Access) bool {
	return (s.Pins[id] || s.Covers(g, c, class)) && s.Viewer.Sees(a)
}

// Sees reports whether a published entity is relevant and visible.
func (s *Sight) Sees(store *Store, id uint32) bool {
	if int(id) >= len(store.Entities) {
		return false
	}
	p := store.PageOf(&store.Entities[id])
	return p != nil && s.Takes(store.Grid, id, p.Cell, p.Class, store.Access(id))
}

// BandIn returns the band that a view puts a cell in, and the cell's distance from its center.
func (s *Store) BandIn(v *View, c Cell) (band uint8, distance float64) {
	band, distance = uint8(max(v.Band, 0)), s.Grid.Distance(c, lod.Area{Center: v.Center})
	for v.Band == ByDistance && int(band)+1 < len(s.Bands) && distance >= s.Bands[band+1].From {
		band++
	}
	return band, distance
}

// BandOf returns the band that the sight puts an entity in, caps aside. Out of view, that is the last.
func (s *Sight) BandOf(store *Store, id uint32, c Cell, class Class) int {
	if s.Pins[id] || class == Global {
		return 0
	}
	nearest := len(store.Bands) - 1
	for i := range s.Views {
		if store.Grid.Distance(c, s.Views[i].Area) == 0 {
			band, _ := store.BandIn(&s.Views[i], c)
			nearest = min(nearest, int(band))
		}
	}
	return nearest
}
