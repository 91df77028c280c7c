package steer

import (
	"cmp"
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/motion"
)

// Walker is a trait for units that turn freely, and slide along walls. It brings a motion.Position
// and a Walk.
//
// It is also a component, which the game may change at any time. While its numbers are not
// valid, as with a MaxSpeed of zero, the walker is left alone. It is a plain value.
type Walker struct {
	// MaxSpeed is positive, in units per second.
	MaxSpeed float64
	// Accel is how quickly its velocity changes, in units per second². Zero means at once.
	Accel float64
	// Radius is how far its centre keeps from walls. Zero means 0.5.
	Radius float64
}

// Build implements ecs.Trait.
func (w Walker) Build(b *ecs.Builder) {
	b.Fail(w.check())
	b.Add(w, motion.Position{}, Walk{}, helm{model: noModel})
	keep.Of(b).Omit(reflect.TypeFor[helm]())
}

func (w Walker) check() error {
	return check(setting{"MaxSpeed", w.MaxSpeed, false}, setting{"Accel", w.Accel, true}, setting{"Radius", w.Radius, true})
}

// Walk is a component with the velocity that a walker should have while it has no order. It is a plain value.
type Walk struct{ Velocity geom.Vec2 }

// motor returns the ship that goes as the walker does, but for its heading.
func (w Walker) motor() Ship {
	const atOnce = 1e9
	return Ship{MaxSpeed: w.MaxSpeed, Accel: cmp.Or(w.Accel, atOnce), TurnRate: atOnce, Radius: w.Radius}
}
