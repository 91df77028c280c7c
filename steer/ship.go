package steer

import (
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/motion"
)

// Ship is a trait for units that go the way that they face: ships and vehicles. It brings a motion.Position, Heading, Route and Leg.
//
// It is also a component, which the game may change at any time. While its numbers are
// not valid, as with a MaxSpeed of zero, the ship is stunned. It is a plain value.
type Ship struct {
	// MaxSpeed is in units per second, Accel in units per second² and TurnRate in radians
	// per second. All are positive. Accel is for braking too, and TurnRate holds at any speed.
	MaxSpeed, Accel, TurnRate float64
	// Radius is how far its centre keeps from walls. Zero means 0.5.
	Radius float64
	// TurnRadius is that of its least turning circle. Zero means that it can turn on the spot.
	TurnRadius float64
	// ReverseSpeed is how fast it backs up, to a goal that is just behind it or to make a turn.
	// Zero means that it cannot.
	ReverseSpeed float64
}

// Build implements ecs.Trait.
func (s Ship) Build(b *ecs.Builder) {
	b.Fail(s.check())
	b.Add(s, motion.Position{}, motion.Heading{}, motion.Route{}, motion.Leg{}, helm{model: noModel}, cruise{})
	keep.Of(b).Omit(reflect.TypeFor[helm](), reflect.TypeFor[cruise]())
}

// sameShip is ==, which for so many floats would be a call.
func sameShip(s, o *Ship) bool {
	return s.MaxSpeed == o.MaxSpeed && s.Accel == o.Accel && s.TurnRate == o.TurnRate &&
		s.Radius == o.Radius && s.TurnRadius == o.TurnRadius && s.ReverseSpeed == o.ReverseSpeed
}

func (s Ship) check() error {
	return check(setting{"MaxSpeed", s.MaxSpeed, false}, setting{"Accel", s.Accel, false},
		setting{"TurnRate", s.TurnRate, false}, setting{"Radius", s.Radius, true},
		setting{"TurnRadius", s.TurnRadius, true}, setting{"ReverseSpeed", s.ReverseSpeed, true})
}
