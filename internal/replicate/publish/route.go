package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/motion"
)

// routeState is the component of every replicated entity that has had a route.
type routeState struct {
	edition uint64
	// recheckAt is the next tick that needs a look at the entity, even if nothing about it changes.
	recheckAt int64
	// planned is the tick up to which the route is published.
	planned int64
	// underWay is as in its last pose.
	underWay bool
	// watched says that another team had it in sight at the last look.
	watched bool
}

const (
	notPlanned = -1
	never      = math.MaxInt64 / 2
)

func (p *Publisher) addRouteStates() {
	p.newlyRouted.Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			ecs.Set(p.world, e, routeState{})
		}
	})
}

// detectRoutes is detectMotion for a chunk of entities with routes.
func (w *worker) detectRoutes(c *ecs.Chunk, rs []replica, shape shape) {
	routes, states := ecs.Column[motion.Route](c), ecs.Column[routeState](c)
	positions, headings, classes := ecs.Column[motion.Position](c), ecs.Column[motion.Heading](c), classesOf(c, shape)
	seen, teams := ecs.Column[audience.Seen](c), ecs.Column[audience.Team](c)
	w.toCheck = w.toCheck[:0]
	for i := range rs {
		r, f := &rs[i], &states[i]
		asleep := w.Store.Tick < f.recheckAt && f.edition == routes[i].Edition() && r.shape == shape && r.class == classes.of(i)
		if asleep && positions != nil {
			asleep = r.settled == allBands && !f.underWay && w.toQuanta(positions[i].Vec3) == r.last &&
				(headings == nil || quantisedAngle(headings[i].Angle) == r.heading)
		}
		if watched := seenByOthers(seen, teams, i); watched != f.watched {
			f.watched, asleep = watched, false
			w.endUnplanned(r)
		}
		if !asleep {
			w.toCheck = append(w.toCheck, int32(i))
		}
	}
	w.prefetch(rs, headings)
	w.prefetchRoutes(rs, routes)
	for _, i := range w.toCheck {
		r, now := &rs[i], pose{route: &routes[i], routeState: &states[i]}
		switch {
		case positions != nil:
			if now.position = positions[i].Vec3; headings != nil {
				now.heading = headings[i].Angle
			}
			w.updateMotion(r, &now, shape, classes.of(int(i)))
			now.routeState.underWay = now.underWay
		case len(routes[i].Legs()) > 0:
			w.updateFromRoute(r, &now, shape, classes.of(int(i)))
		case r.shape != shape&(published|guarded):
			w.updateMotion(r, &pose{}, shape&(published|guarded), page.Global)
		}
		if f := now.routeState; f.watched && r.shape&placed != 0 {
			ticks := w.updateUnplanned(r, now)
			if positions == nil {
				f.recheckAt = min(f.recheckAt, w.Store.Tick+ticks)
			}
		}
	}
}

func (w *worker) prefetchRoutes(rs []replica, routes []motion.Route) {
	for _, i := range w.toCheck {
		legs := routes[i].Legs()
		prefetch.Slice(legs[:min(len(legs), 4)])
		if x := w.Store.Extra(rs[i].id); x != nil {
			prefetch.Slice(x.Plans)
		}
	}
}

// updateFromRoute is follow for an entity whose route is the truth. Its legs are straight
// lines as a rule, so the tick at which one could first be too far off is known.
func (w *worker) updateFromRoute(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	time, dt := s.Format.Seconds(s.Tick), s.Format.Seconds(1)
	source, _ := now.route.At(time)
	now.position, now.heading = source.PositionAt(time), source.HeadingAt(time)
	steady := w.fitsWire(&source, time)
	if steady {
		now.step, now.turn = source.VelocityAt(time).Scale(dt), source.TurnRate*dt
	}
	w.updateMotion(r, now, shape, class)
	if f := now.routeState; steady && !source.Driven() && source.TurnRate == 0 {
		f.recheckAt = min(f.recheckAt, s.Tick+w.ticksUntilUpdate(r, now, 0, 0))
	} else {
		f.recheckAt = s.Tick + 1
	}
}
