package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Facing is the way that an entity last moved, if it faces that way and has no heading. Only its leg knows that,
// so a save has to ask. The names of the fields are in files.
type Facing struct {
	Entity ecs.Entity
	Angle  float32
}

// Facings returns those that are not zero, in a new slice.
func (p *Publisher) Facings() (all []Facing) {
	s := p.Store
	p.query.Each(func(e ecs.Entity, r *replica) {
		angle := p.restoredFacings[e]
		if r.shape&(published|faces|headed) == published|faces {
			leg := &s.Legs[0][r.id]
			angle = leg.HeadingFor(&wire.Leg{Tick: s.GameTick}, true)
		}
		if angle != 0 {
			all = append(all, Facing{e, float32(float64(int16(angle)) / wire.AnglesPerRadian)})
		}
	})
	return all
}

// RestoreFacings gives them to the entities when those are first published.
func (p *Publisher) RestoreFacings(all []Facing) {
	p.restoredFacings = make(map[ecs.Entity]uint16, len(all))
	for _, f := range all {
		if angle := float64(f.Angle); math.Abs(angle) <= 2*math.Pi {
			p.restoredFacings[f.Entity] = wire.AngleOf(angle)
		}
	}
}
