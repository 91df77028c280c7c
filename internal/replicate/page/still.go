package page

import "github.com/dunlin-net/dunlin/geom"

// HasNews reports whether the present tick has anything for a bubble to look at.
func (s *Store) HasNews() bool {
	return len(s.changed)+len(s.Records)+len(s.Departures)+len(s.Events) > 0
}

// Moves reports whether any entity's published pose changes with time, or is planned to. It looks at them all.
func (s *Store) Moves() bool {
	for _, p := range s.Pages {
		for slot := range Slots(p.Used) {
			if s.entityMoves(p.IDs[slot]) {
				return true
			}
		}
	}
	return false
}

func (s *Store) entityMoves(id uint32) bool {
	if x := s.Extra(id); x != nil && (len(x.Plans) > 0 || x.HasUnplanned && !x.Unplanned.Resting()) {
		return true
	}
	for band := range uint16(len(s.Bands)) {
		if s.motionMoves(id, band) || s.Seat(id) != nil && s.motionMoves(id, SeatKey+band) {
			return true
		}
	}
	return false
}

func (s *Store) motionMoves(id uint32, key uint16) bool {
	leg, spin := s.Motion(id, key)
	return !leg.Resting() || spin != nil && spin.Velocity != geom.Vec3{}
}

// Skip moves on to a tick without changes, however far off, as if each tick until then had been published.
func (s *Store) Skip(tick int64) {
	s.Tick = tick
	s.GameTick = s.Tempo.TickAt(tick)
}
