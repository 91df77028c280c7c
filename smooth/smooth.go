// Package smooth turns the true motion of entities, which jumps whenever news
// arrives, into the motion to draw.
//
// An entity is drawn where its leg puts it now. When the leg is replaced, an offset
// keeps the drawn pose in its place and then decays exponentially, so the result
// does not depend on the frame rate.
package smooth

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// SystemName is the name of the system that writes the true and the drawn pose.
const SystemName = "smooth"

// decayTime is the time, in seconds, in which an offset shrinks to 1/e.
const decayTime = 0.12

// offset is the drawn pose less the true one, at a time.
type offset struct {
	position geom.Vec3
	heading  float64
	at       float64
}

// Pose is a trait with all that an entity needs to be smoothed.
type Pose struct{}

// Build implements ecs.Trait.
func (Pose) Build(b *ecs.Builder) {
	b.Add(motion.Position{}, motion.Heading{}, motion.Leg{}, motion.Drawn{}, offset{})
}

// Smoother smooths the entities of one world. It belongs to that world's goroutine.
type Smoother struct {
	// Horizon is the time beyond which legs are not trusted. Entities wait there until it moves on.
	Horizon float64

	world   *ecs.World
	legs    ecs.Access[motion.Leg]
	offsets ecs.Access[offset]
	query   *ecs.Query4[motion.Leg, offset, motion.Position, motion.Drawn]
	// last is the time of the last frame, and reached the time that its legs were evaluated at.
	last, reached float64
}

// New returns a smoother without a horizon.
func New(w *ecs.World) *Smoother {
	return &Smoother{
		Horizon: math.Inf(1), world: w, legs: ecs.NewAccess[motion.Leg](w), offsets: ecs.NewAccess[offset](w),
		query: ecs.NewQuery4[motion.Leg, offset, motion.Position, motion.Drawn](w, ecs.All[motion.Heading]()),
	}
}

// Place puts an entity on a leg with no smoothing, as for a first appearance or a
// teleport. It adds the components of Pose if need be.
func (s *Smoother) Place(e ecs.Entity, leg motion.Leg, at float64) {
	at = min(at, s.Horizon)
	position, heading := leg.PositionAt(at), leg.HeadingAt(at)
	ecs.Set(s.world, e, leg)
	ecs.Set(s.world, e, offset{at: math.Inf(1)})
	ecs.Set(s.world, e, motion.Position{Vec3: position})
	ecs.Set(s.world, e, motion.Heading{Angle: heading})
	ecs.Set(s.world, e, motion.Drawn{Position: position, Velocity: leg.Velocity, Heading: heading})
}

// Unplace takes the components of Pose away.
func (s *Smoother) Unplace(e ecs.Entity) {
	ecs.Remove[offset](s.world, e)
	ecs.Remove[motion.Leg](s.world, e)
	ecs.Remove[motion.Position](s.world, e)
	ecs.Remove[motion.Heading](s.world, e)
	ecs.Remove[motion.Drawn](s.world, e)
}

// Follow moves an entity onto a leg that became known at a time since the last frame.
func (s *Smoother) Follow(e ecs.Entity, leg motion.Leg, at float64) {
	old, o := s.legs.Get(e), s.offsets.Get(e)
	if old == nil || o == nil || math.IsInf(o.at, 1) {
		s.Place(e, leg, at) // it has not been drawn yet
		return
	}
	at = max(at, s.last, o.at)
	o.decay(math.Exp((o.at - at) / decayTime))
	o.at = at
	if s.reached < s.last {
		at = s.reached
	}
	o.add(old, at, &leg, at)
	*old = leg
}

func (o *offset) decay(k float64) {
	o.position, o.heading = o.position.Scale(k), o.heading*k
	// Otherwise it would sink into denormal numbers, which are slow.
	if o.position.Dot(o.position)+o.heading*o.heading < 1e-18 {
		o.position, o.heading = geom.Vec3{}, 0
	}
}

// add takes up the jump from one leg at one time to another at another.
func (o *offset) add(from *motion.Leg, fromTime float64, to *motion.Leg, toTime float64) {
	o.position = o.position.Add(from.PositionAt(fromTime).Sub(to.PositionAt(toTime)))
	o.heading = geom.WrapAngle(o.heading + from.HeadingAt(fromTime) - to.HeadingAt(toTime))
}

// System returns the system that writes each entity's Position, Heading and Drawn.
func (s *Smoother) System() ecs.System {
	return ecs.System{Name: SystemName, Side: ecs.Client, Uses: []ecs.Use{s.query}, Run: s.run}
}

func (s *Smoother) run(t ecs.Time) {
	reach := min(t.Now, s.Horizon)
	waited := s.reached < s.last && reach != s.reached
	usual := math.Exp((s.last - t.Now) / decayTime)
	s.query.Chunks(func(c *ecs.Chunk, legs []motion.Leg, offsets []offset, positions []motion.Position, drawn []motion.Drawn) {
		headings := ecs.Column[motion.Heading](c)
		for i := range legs {
			leg, o := &legs[i], &offsets[i]
			if waited && o.at <= t.Now {
				o.add(leg, s.reached, leg, reach)
			}
			if o.at == s.last {
				o.decay(usual)
			} else {
				o.decay(math.Exp(min(o.at-t.Now, 0) / decayTime))
			}
			o.at = t.Now
			position, heading, velocity := leg.PositionAt(reach), leg.HeadingAt(reach), leg.Velocity
			if reach < t.Now {
				velocity = geom.Vec3{}
			}
			positions[i].Vec3, headings[i].Angle = position, heading
			drawn[i] = motion.Drawn{
				Position: position.Add(o.position),
				Velocity: velocity.Sub(o.position.Scale(1 / decayTime)),
				Heading:  geom.WrapAngle(heading + o.heading),
			}
		}
	})
	s.last, s.reached = t.Now, reach
}
