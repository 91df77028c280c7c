package tactics

import (
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Turret is a component for a rider, which has a motion.Attached. It turns towards the foe of its parent, whose Weapon
// fires only once the turret points there, and back to the front when there is none. It is a plain value.
type Turret struct {
	// TurnRate is in radians a second. Zero means at once.
	TurnRate float64
}

// Mount is a component for entities that carry a turret. Each gets an entity of a template as its rider, which has its team
// and owner, is as secret as it is under the fog, and is despawned with it. It is a plain value.
type Mount struct {
	// Turret is a template that has a Turret. For clients to get it, make it with Server.Define.
	Turret *ecs.Template
	// Offset is the turret's place, where +X is ahead and +Z is up.
	Offset geom.Vec3
	rider  ecs.Entity
}

// Rider returns the turret's entity.
func (m *Mount) Rider() ecs.Entity { return m.rider }

func (t *Tactics) watchMounts() {
	w := t.world
	heirlooms := []func(ecs.Entity, *Mount){
		passOn[audience.Team](w), passOn[audience.Owner](w), passOn[audience.Secret](w), passOn[audience.Seen](w),
		passOn[fog.Covered](w), passOn[fog.Cloaked](w), passOn[fog.Remembered](w), passOn[fog.Flying](w),
	}
	ecs.OnAdd(w, func(e ecs.Entity, m *Mount) {
		at := t.positions.Get(e)
		if w.Restoring() || m.Turret == nil || at == nil {
			return
		}
		m.rider = w.Spawn(m.Turret, *at, motion.Attached{To: e, Offset: m.Offset})
		for _, pass := range heirlooms {
			pass(e, m)
		}
	})
	ecs.OnRemove(w, func(_ ecs.Entity, m *Mount) { w.Despawn(m.rider) })
}

// passOn has a turret gain and lose a component with its mount, or it would give the mount away.
// The function that it returns is for a turret that is new.
func passOn[T any](w *ecs.World) func(ecs.Entity, *Mount) {
	pass := func(e ecs.Entity, m *Mount) {
		if m != nil && !w.Restoring() && ecs.Has[T](w, e) {
			var value T
			if own := ecs.Get[T](w, e); own != nil {
				value = *own
			}
			ecs.Set(w, m.rider, value)
		}
	}
	ecs.OnAdd(w, func(e ecs.Entity, _ *T) { pass(e, ecs.Get[Mount](w, e)) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *T) {
		if m := ecs.Get[Mount](w, e); m != nil {
			ecs.Remove[T](w, m.rider)
		}
	})
	return pass
}

// followSides keeps turrets on the side of mounts that have changed it, which no observer hears of.
func followSides[T comparable](w *ecs.World, c *ecs.Chunk, seats []motion.Attached) {
	sides, of := ecs.Column[T](c), ecs.NewAccess[T](w)
	for i := range sides {
		if side := of.Get(seats[i].To); side != nil {
			sides[i] = *side
		}
	}
}

// aimTolerance is how far off a turret may point when it fires, in radians. It stays still within half of that, which saves bytes.
const aimTolerance = 0.1

func (t *Tactics) aim(c *ecs.Chunk, turrets []Turret, seats []motion.Attached) {
	followSides[audience.Team](t.world, c, seats)
	followSides[audience.Owner](t.world, c, seats)
	for i := range seats {
		seat := &seats[i]
		g := t.engagements.Get(seat.To)
		if g == nil || g.foe.IsZero() && seat.Heading == 0 {
			continue
		}
		wanted, engaged := t.bearing(seat, g.foe)
		turn := geom.WrapAngle(wanted - seat.Heading)
		most := turrets[i].TurnRate * t.time.Delta
		switch {
		case engaged && math.Abs(turn) < aimTolerance/2:
		case most > 0 && math.Abs(turn) > most:
			seat.Heading = geom.WrapAngle(seat.Heading + math.Copysign(most, turn))
		default:
			seat.Heading = wanted
		}
		g.aiming = math.Abs(geom.WrapAngle(wanted-seat.Heading)) > aimTolerance
	}
}

// bearing returns the heading of a seat that points at a foe, or 0 if there is none.
func (t *Tactics) bearing(seat *motion.Attached, foe ecs.Entity) (heading float64, there bool) {
	from, to := t.positions.Get(seat.To), t.positions.Get(foe)
	if from == nil || to == nil {
		return 0, false
	}
	parent := motion.Frame{Position: from.Vec3}
	if facing := t.headings.Get(seat.To); facing != nil {
		parent.Heading = facing.Angle
	}
	return parent.FromWorld(motion.Frame{Position: to.Vec3}).Position.Sub(seat.Offset).XY().Angle(), true
}
