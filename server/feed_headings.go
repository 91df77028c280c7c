package server

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// fedHeadings decides which fed entities have motion.FaceVelocity. The tag gives clients a heading
// for no bytes, but would have them turn a parked vehicle with each of its wandering positions.
type fedHeadings struct {
	world *ecs.World
	// doubtful have the tag and a wandering leg that is not yet due. The next position often shows that to be motion after all.
	doubtful []ecs.Entity
	listed   map[ecs.Entity]bool
}

// wanderNotice is how many seconds before a wandering leg the tag goes. Legs are sent a second ahead.
const wanderNotice = 1.5

// review follows a change of an entity's route, which it may move.
func (h *fedHeadings) review(e ecs.Entity, route *motion.Route, now float64) {
	if h.settle(e, route, now) || h.listed[e] {
		return
	}
	h.listed[e] = true
	h.doubtful = append(h.doubtful, e)
}

// reviewDoubtful has to be called well within wanderNotice.
func (h *fedHeadings) reviewDoubtful(now float64) {
	h.doubtful = slices.DeleteFunc(h.doubtful, func(e ecs.Entity) bool {
		route := ecs.Get[motion.Route](h.world, e)
		settled := route == nil || h.settle(e, route, now)
		if settled {
			delete(h.listed, e)
		}
		return settled
	})
}

// settle gives or takes the tag, and reports whether that holds until the route changes.
func (h *fedHeadings) settle(e ecs.Entity, route *motion.Route, now float64) bool {
	faces := ecs.Has[motion.FaceVelocity](h.world, e)
	ahead := route.Legs()[route.Index(now):]
	first := slices.IndexFunc(ahead, wanders)
	switch {
	case first < 0 && !faces:
		ecs.Set(h.world, e, motion.FaceVelocity{})
	case first < 0 || !faces:
	case ahead[first].Start > now+wanderNotice:
		return false
	default:
		ecs.Remove[motion.FaceVelocity](h.world, e)
	}
	return true
}

// wanders reports whether a leg moves another way than it faces.
func wanders(leg motion.Leg) bool {
	velocity := leg.Velocity.XY()
	return velocity != geom.Vec2{} && math.Abs(geom.WrapAngle(leg.Heading-velocity.Angle())) > 1e-6
}
