// Package smooth turns the true motion of entities, which jumps whenever news
// arrives, into the motion to draw.
//
// When an entity's leg is replaced, an offset keeps the drawn pose in its place, and
// then shrinks as the entity's [Style] says. Each change counts from the moment that it
// arrived, so the result does not depend on the frame rate. A client has a [Smoother]
// built in; a world without a network makes its own.
package smooth

import (
	"cmp"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/motion"
)

// SystemName is the name of the system that writes the drawn pose.
const SystemName = "smooth"

// Pose is a trait for entities that move by the legs that a Smoother is given. The
// smoother writes their Position and Heading too.
type Pose struct{}

// Build implements ecs.Trait.
func (Pose) Build(b *ecs.Builder) {
	b.Add(motion.Position{}, motion.Heading{}, motion.Leg{}, motion.Drawn{}, offset{fade: undrawn})
}

// Local is a trait for entities whose Position and Heading the game writes, as in a world
// that steps less often than it is drawn. Each change counts as an update. Put it before a Position.
type Local struct{}

// Build implements ecs.Trait.
func (l Local) Build(b *ecs.Builder) { b.Add(Pose{}, l) }

// Gone is a component of an entity that has been destroyed, and lingers.
type Gone struct {
	// At is the time of its end.
	At float64
}

// Smoother smooths the entities of one world. It belongs to that world's goroutine.
type Smoother struct {
	sealedRemote
	horizon   float64
	world     *ecs.World
	fallback  Style
	legs      ecs.Access[motion.Leg]
	offsets   ecs.Access[offset]
	histories ecs.Access[history]
	bodies    ecs.Access[body]
	leds      ecs.Access[led]
	query     *ecs.Query4[motion.Leg, offset, motion.Position, motion.Drawn]
	present   timeline
	lag       lag
	// unbuffered is where inPresent keeps its result.
	unbuffered Style
}

// New returns the smoother of a world. It draws nothing until its System is added to a schedule.
func New(w *ecs.World) *Smoother {
	s := &Smoother{
		horizon: math.Inf(1), world: w, fallback: Extrapolated(), leds: ecs.NewAccess[led](w),
		legs: ecs.NewAccess[motion.Leg](w), offsets: ecs.NewAccess[offset](w), histories: ecs.NewAccess[history](w), bodies: ecs.NewAccess[body](w),
		query: ecs.NewQuery4[motion.Leg, offset, motion.Position, motion.Drawn](w, ecs.All[motion.Heading]()),
	}
	*sealed.Open(&s.sealedRemote) = remote{s}
	return s
}

// SetDefault sets the style of the entities that have none of their own.
func (s *Smoother) SetDefault(style Style) error {
	err := style.Validate()
	if err == nil {
		s.fallback = style
	}
	return err
}

func (s *Smoother) styleOf(e ecs.Entity) *Style {
	style := cmp.Or(ecs.Shared[Style](s.world, e), &s.fallback)
	if s.leds.Get(e) != nil {
		return s.inPresent(style)
	}
	return style
}

// Place puts an entity on a leg with no smoothing, as for a first appearance or a
// teleport, at a time since the last frame. It adds the components of Pose if need be.
func (s *Smoother) Place(e ecs.Entity, leg motion.Leg, at float64) {
	if !s.setAside(e, &leg, true) {
		s.place(e, leg, at)
	}
}

func (s *Smoother) place(e ecs.Entity, leg motion.Leg, at float64) {
	if b := s.bodies.Get(e); b != nil {
		b.fade = undrawn
	}
	now := pose(&leg, min(at, s.horizon), true)
	ecs.Set(s.world, e, leg)
	ecs.Set(s.world, e, motion.Position{Vec3: now.Position})
	ecs.Set(s.world, e, motion.Heading{Angle: now.Heading})
	if h := s.histories.Get(e); h != nil {
		h.queue = append(h.queue, Update{Leg: leg, Arrived: at, Snap: true})
		return
	}
	ecs.Set(s.world, e, offset{fade: undrawn})
	ecs.Set(s.world, e, now)
}

func (s remote) Unplace(e ecs.Entity) {
	w := s.world
	for _, id := range [...]ecs.ID{
		ecs.IDOf[led](w), ecs.IDOf[offset](w), ecs.IDOf[history](w), ecs.IDOf[body](w), ecs.IDOf[motion.Leg](w), ecs.IDOf[motion.Position](w),
		ecs.IDOf[motion.Heading](w), ecs.IDOf[motion.Drawn](w), ecs.IDOf[motion.DrawnRotation](w), ecs.IDOf[motion.DrawnScale](w),
	} {
		w.RemoveID(e, id)
	}
}

// Follow moves an entity onto a leg that became known at a time since the last frame.
func (s *Smoother) Follow(e ecs.Entity, leg motion.Leg, at float64) {
	if !s.setAside(e, &leg, false) {
		s.follow(e, leg, at)
	}
}

func (s *Smoother) follow(e ecs.Entity, leg motion.Leg, at float64) {
	old, o := s.legs.Get(e), s.offsets.Get(e)
	if old == nil || o == nil {
		s.place(e, leg, at)
		return
	}
	if *old == leg {
		return
	}
	if h := s.histories.Get(e); h != nil {
		*old, h.queue = leg, append(h.queue, Update{Leg: leg, Arrived: at})
		return
	}
	o.follow(s.styleOf(e), s.present.now, s.present.reach, old, &leg, at)
}

// Retire despawns an entity at a time or, if its style lingers, stops it and gives it Gone.
func (s *Smoother) Retire(e ecs.Entity, at float64) {
	style := s.styleOf(e)
	if style.Linger == 0 || s.legs.Get(e) == nil {
		s.world.Despawn(e)
		return
	}
	leg, end := s.legs.Get(e), min(at, s.horizon)
	if h := s.histories.Get(e); h != nil {
		leg, end, h.queue = &h.leg, s.past(style).reach, h.queue[:0]
	}
	*leg = motion.Leg{Start: end, Position: leg.PositionAt(end), Heading: leg.HeadingAt(end)}
	*s.legs.Get(e) = *leg
	ecs.Remove[led](s.world, e)
	ecs.Set(s.world, e, Gone{at})
}
