package page

import (
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// UnplannedKey is the Key of the records that change an entity's Unplanned leg. No band or part has it.
const UnplannedKey = math.MaxUint16

// SetUnplanned gives the entity an Unplanned leg.
func (x *Extra) SetUnplanned(leg wire.Leg) {
	if x.Unplanned == nil {
		x.Unplanned = new(wire.Leg)
	}
	*x.Unplanned = leg
	x.HasUnplanned = true
}

// MaySeePlans reports whether a viewer sees an entity wherever it goes, and so may be told of its route ahead.
func (v *Viewer) MaySeePlans(a *Access) bool {
	if !a.Guards() {
		return true
	}
	outOfSight := *a
	clear(outOfSight.Seen[:])
	return v.Sees(&outOfSight)
}

// Unplanned returns those of a page's visible slots whose Unplanned legs a viewer gets in band 0.
func (s *Store) Unplanned(p *Page, visible uint64, v *Viewer) (slots uint64) {
	for slot := range Slots(visible & p.Guarded) {
		if x := s.Extra(p.IDs[slot]); x.HasUnplanned && !v.MaySeePlans(&x.Access) {
			slots |= 1 << slot
		}
	}
	return slots
}
