package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/motion"
)

// follower is the component of every replicated entity that has had a route.
type follower struct {
	edition uint64
	// wake is the next tick that needs a look at the entity, even if nothing about it changes.
	wake int64
	// planned is the tick up to which the route is published.
	planned int64
}

const (
	unplanned = -1
	never     = math.MaxInt64 / 2
)

func (p *Publisher) addFollowers() {
	p.unfollowed.Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			ecs.Set(p.world, e, follower{})
		}
	})
}

// detectRoutes is detectMotion for a chunk of entities with routes.
func (w *worker) detectRoutes(c *ecs.Chunk, rs []replica, shape shape) {
	routes, followers := ecs.Column[motion.Route](c), ecs.Column[follower](c)
	positions, headings, classes := ecs.Column[motion.Position](c), ecs.Column[motion.Heading](c), classesOf(c, shape)
	for i := range rs {
		r, f, shape, class := &rs[i], &followers[i], shape, classes.of(i)
		if positions == nil && len(routes[i].Legs()) == 0 {
			if shape, class = shape&(published|guarded), page.Global; r.shape != shape {
				w.follow(r, &pose{}, shape, class)
			}
			continue
		}
		asleep := w.Store.Tick < f.wake && f.edition == routes[i].Edition() && r.shape == shape && r.class == class
		if asleep && positions == nil {
			continue
		}
		now := pose{route: &routes[i], follower: f}
		if positions == nil {
			w.followRoute(r, &now, shape, class)
			continue
		}
		if now.position = positions[i].Vec3; headings != nil {
			now.heading = float32(headings[i].Angle)
		}
		if !asleep || now.position != r.position || now.heading != r.heading || r.settled != allBands || !w.Store.Legs[0][r.id].Resting() {
			w.follow(r, &now, shape, class)
		}
	}
}

// followRoute is follow for an entity whose route is the truth. Its legs are straight
// lines as a rule, so the tick at which one could first be too far off is known.
func (w *worker) followRoute(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	time, dt := s.Format.Seconds(s.Tick), s.Format.Seconds(1)
	source, _ := now.route.At(time)
	now.position, now.heading = source.PositionAt(time), float32(source.HeadingAt(time))
	steady := w.fits(&source, time)
	if steady {
		now.step, now.turn = source.VelocityAt(time).Scale(dt), float32(source.TurnRate*dt)
	}
	w.follow(r, now, shape, class)

	f := now.follower
	if !steady || source.Driven() || source.TurnRate != 0 {
		f.wake = s.Tick + 1
		return
	}
	for band := range s.Bands {
		tick, every := s.Tick+w.ticksToMiss(r, now, band), s.Bands[band].Every
		f.wake = min(f.wake, tick+(every-(tick+int64(r.phase))%every)%every)
	}
	if class != page.Global {
		half, way := s.Grid.Size/2+s.Grid.Slack, now.position.XY().Sub(r.center)
		f.wake = min(f.wake,
			s.Tick+ticksToCover(half-way.X*math.Copysign(1, now.step.X), math.Abs(now.step.X)),
			s.Tick+ticksToCover(half-way.Y*math.Copysign(1, now.step.Y), math.Abs(now.step.Y)))
	}
}

// ticksToMiss returns how soon a band's leg could need a correction, if the entity keeps its velocity.
func (w *worker) ticksToMiss(r *replica, now *pose, band int) int64 {
	s := w.Store
	leg := &s.Legs[band][r.id]
	unsettled := r.still == restTicks && r.settled&(1<<band) == 0
	if unsettled || leg.Driven() || needsHeading(r, leg) && (leg.Turn != 0 || w.headingMiss(leg, now, band) > 1) {
		return 1
	}
	drift := now.step.Scale(s.Format.Scale).Sub(geom.Vec3{X: float64(leg.Vel[0]), Y: float64(leg.Vel[1]), Z: float64(leg.Vel[2])})
	return ticksToCover(math.Sqrt(w.limit(r, band))-math.Sqrt(miss(leg, now.position, s.Format.Scale, s.Tick)), drift.Len())
}

// ticksToCover returns the first tick on which steps have gone beyond a distance.
func ticksToCover(distance, step float64) int64 {
	if distance <= 0 {
		return 1
	}
	return 1 + int64(min(distance/step, 1<<40))
}

// measureRoute is measure for an entity whose step is known.
func (w *worker) measureRoute(r *replica, now *pose) {
	last := geom.Vec3{X: float64(r.step[0]), Y: float64(r.step[1]), Z: float64(r.step[2])}
	r.step = [3]float32{float32(now.step.X), float32(now.step.Y), float32(now.step.Z)}
	// The change came at once, but the next like it is likely seconds away.
	now.swerve = now.step.Sub(last).Len() / float64(2*w.Store.Format.TickRate)
	if r.still != restTicks || now.position != r.position || now.heading != r.heading {
		r.settled = 0
	}
	if r.still = restTicks; now.step != (geom.Vec3{}) || now.turn != 0 {
		r.still, r.settled = 0, 0
	}
}
