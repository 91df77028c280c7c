package bubble

import (
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// NewRemote returns the stand-in for a bubble on a gateway. It is never updated, and costs
// nothing while its sight stays the same. It knows nothing of caps and overload.
func NewRemote(s *page.Store) *Bubble { return &Bubble{store: s, remote: true, rescan: true} }

// Sight returns the bubble's sight, for reading.
func (b *Bubble) Sight() *page.Sight { return &b.sight }

// Changed reports whether a stand-in's sight may have changed since the last call.
func (b *Bubble) Changed() bool {
	changed := b.rescan
	b.rescan = false
	return changed
}

// addRemoteNearness is AddNearness without holds.
func (b *Bubble) addRemoteNearness(pages []Nearness) {
	s := b.store
	for _, v := range b.sight.Views {
		b.near = s.Near(b.near[:0], v.Area)
		for _, p := range b.near {
			band, _ := s.BandIn(&v, p.Cell)
			pages[p.Index].closeness = max(pages[p.Index].closeness, ^band)
		}
	}
	b.near = s.Everywhere(b.near[:0])
	for _, p := range b.near {
		pages[p.Index].closeness = ^uint8(0)
	}
	for id := range b.sight.Pins {
		if e := &s.Entities[id]; e.Live() {
			pages[s.PageOf(e).Index].pinned |= 1 << e.Slot
		}
	}
}
