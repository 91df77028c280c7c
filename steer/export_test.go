package steer

import "github.com/dunlin-net/dunlin/ecs"

// EndCruises has every ship inspected and moved in full by the next system.
func (s *Steering) EndCruises() {
	s.everyHelm.Each(func(e ecs.Entity, _ *helm) { s.helms.Get(e) })
}

// Cruises reports whether a ship does.
func (s *Steering) Cruises(e ecs.Entity) bool {
	c := s.helms.cruises.Get(e)
	return c != nil && c.model != nil
}

// HasDriver reports whether a unit has been lent one.
func (s *Steering) HasDriver(e ecs.Entity) bool { return s.helms.peek(e).driver != nil }
