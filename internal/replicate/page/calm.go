package page

import "slices"

// A change of band costs a whole leg, which is more than a coarse band saves on an entity that is seldom corrected.
// So such a calm one is given the motion of band 0 wherever distance alone would put it in another.

// SetCalm says whether an entity that is in a page is calm.
func (s *Store) SetCalm(id uint32, calm bool) {
	e := &s.Entities[id]
	if p, bit := s.PageOf(e), uint64(1)<<e.Slot; calm != (p.Calm&bit != 0) {
		p.Calm ^= bit
		p.Regraded ^= bit
		s.Touch(id)
	}
}

// IsCalm takes an entity that is in a page.
func (s *Store) IsCalm(id uint32) bool {
	e := &s.Entities[id]
	return s.PageOf(e).Calm>>e.Slot&1 != 0
}

// LegBandOf is BandOf for the motion of an entity that is in a page.
func (s *Sight) LegBandOf(store *Store, id uint32) int {
	p := store.PageOf(&store.Entities[id])
	byDistance := func(v View) bool { return v.Band == ByDistance && store.Grid.Distance(p.Cell, v.Area) == 0 }
	if store.IsCalm(id) && slices.ContainsFunc(s.Views, byDistance) {
		return 0
	}
	return s.BandOf(store, id, p.Cell, p.Class)
}
