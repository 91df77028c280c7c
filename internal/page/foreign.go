package page

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/wire"
)

// Reach makes room for an id that was given out elsewhere.
func (s *Store) Reach(id uint32) {
	if more := int(id) + 1 - len(s.Entities); more > 0 {
		s.Entities = slices.Grow(s.Entities, more)
		for b := range s.Legs {
			s.Legs[b] = slices.Grow(s.Legs[b], more)
		}
		for range more {
			s.Grow()
		}
	}
}

// Dismiss is Destroy for a live entity, with another reason for clients than its death.
func (s *Store) Dismiss(id uint32, why wire.Reason) {
	s.Destroy(id)
	s.Departures[len(s.Departures)-1].Why = why
}
