package tactics

import (
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

// Carrier is a component for a transport or a bunker. Its passengers ride on it, where they still fire but are not fired at.
// If it is despawned, they stand where they sat.
type Carrier struct {
	// Seats are the passengers' places, where +X is ahead and +Z is up.
	Seats []geom.Vec3
	// taken has who last got each seat.
	taken []ecs.Entity
}

// boardingGap is how near to a carrier a unit has to get.
const boardingGap = 1

// Board has units go to a carrier, and take its free seats. Those who find none go on with their next order.
func (t *Tactics) Board(units []ecs.Entity, carrier ecs.Entity, how *steer.Order) (steer.OrderID, error) {
	if !ecs.Has[Carrier](t.world, carrier) {
		return 0, errors.New("tactics: that is no carrier")
	}
	return t.steering.Approach(units, carrier, boardingGap, withPurpose(how, Boarding))
}

// Passengers returns those who sit on a carrier, in a new slice.
func (t *Tactics) Passengers(carrier ecs.Entity) []ecs.Entity {
	c := ecs.Get[Carrier](t.world, carrier)
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.taken), func(e ecs.Entity) bool { return !t.rides(e, carrier) })
}

// Unload has all the passengers of a carrier get off, and walk to behind it. It returns them.
func (t *Tactics) Unload(carrier ecs.Entity) []ecs.Entity {
	passengers, at := t.Passengers(carrier), t.positions.Get(carrier)
	if len(passengers) == 0 || at == nil {
		return nil
	}
	from, ahead := at.Vec3, geom.XY(1, 0)
	if facing := t.headings.Get(carrier); facing != nil {
		ahead = geom.Direction(facing.Angle)
	}
	room := 0.0
	for _, e := range passengers {
		room = max(room, t.positions.Get(e).XY().Dist(from.XY())-t.steering.Gap(e, carrier))
		t.positions.Get(e).Z = from.Z // or it could land on a bridge above
		ecs.Remove[motion.Attached](t.world, e)
	}
	_, err := t.steering.Move(passengers, from.XY().Sub(ahead.Scale(2*room)), &steer.Order{Heights: []float64{from.Z}})
	t.note(err)
	return passengers
}

func (t *Tactics) rides(e, carrier ecs.Entity) bool {
	seat := ecs.Get[motion.Attached](t.world, e)
	return seat != nil && seat.To == carrier
}

// seatArrivals follows the steering's step.
func (t *Tactics) seatArrivals() {
	for _, outcome := range t.steering.Outcomes() {
		task := t.steering.Task(outcome.Ship)
		if task.Purpose == Boarding && task.Order == outcome.Order && outcome.Result == steer.Arrived {
			t.seat(outcome.Ship, task.Target)
		}
	}
}

func (t *Tactics) seat(unit, carrier ecs.Entity) {
	c := ecs.Get[Carrier](t.world, carrier)
	for i := 0; c != nil && i < len(c.Seats); i++ {
		if i == len(c.taken) {
			c.taken = append(c.taken, ecs.Entity{})
		}
		if !t.rides(c.taken[i], carrier) {
			c.taken[i] = unit
			t.steering.Stop(unit)
			ecs.Set(t.world, unit, motion.Attached{To: carrier, Offset: c.Seats[i]})
			return
		}
	}
	t.steering.Skip(unit)
}
