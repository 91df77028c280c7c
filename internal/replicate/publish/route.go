package publish

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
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

// Extended says that a route of one edition has become another, and is the same up to a time at which a leg began and
// still does. If that is beyond what has been published, the entity needs no look before it would have had one anyway.
func (p *Publisher) Extended(e ecs.Entity, before, after uint64, from float64) {
	state := p.routeStates.Get(e)
	if state != nil && state.edition == before && state.planned != notPlanned && from > p.Store.Format.Seconds(state.planned) {
		state.edition = after
	}
}

// detectRoutes is detectMotion for a chunk of entities with routes.
func (w *worker) detectRoutes(c *ecs.Chunk, rs []replica, shape shape) {
	routes := ecs.Column[motion.Route](c)
	states := ecs.Column[routeState](c)
	positions := ecs.Column[motion.Position](c)
	headings := ecs.Column[motion.Heading](c)
	drifts := ecs.Column[drift](c)
	classes := classesOf(c, shape)
	w.filterRoutes(c, rs, shape)
	// An entity with neither a position nor any legs is nowhere.
	unplaced := shape & (published | guarded)
	for n := -routeLead; n < len(w.toCheck); n++ {
		w.prefetchRoutes(n, rs, routes, headings)
		if n < 0 {
			continue
		}
		i := w.toCheck[n]
		r := &rs[i]
		state := &states[i]
		if r.shape&routeOnly == 0 {
			drifts[i].foldInto(r)
		}
		now := pose{route: &routes[i], routeState: state}
		switch {
		case positions != nil:
			now.position = positions[i].Vec3
			if headings != nil {
				now.heading = headings[i].Angle
			}
			w.updateMotion(r, &now, shape, classes.of(int(i)))
			state.underWay = now.underWay
		case routes[i].Len() > 0:
			w.updateFromRoute(r, &now, shape, classes.of(int(i)))
		case r.shape != unplaced:
			w.updateMotion(r, &pose{}, unplaced, page.Global)
		}
		ticks := int64(never)
		if state.watched && r.shape&placed != 0 {
			ticks = w.updateUnplanned(r, now)
		}
		switch {
		case positions == nil:
			state.recheckAt = min(state.recheckAt, w.Store.GameTick+ticks)
		case state.free():
			w.scheduleRecheck(r, &drifts[i], &now)
		default:
			w.scheduleLine(r, &drifts[i], &now, ticks)
		}
	}
}

// free reports whether the entity is as one without a route: that is empty, and it has no second leg.
func (s *routeState) free() bool { return s.edition == 0 && !s.watched }

// filterRoutes lists in toCheck the rows of a chunk with routes that need a look in this tick.
func (w *worker) filterRoutes(c *ecs.Chunk, rs []replica, shape shape) {
	routes := ecs.Column[motion.Route](c)
	states := ecs.Column[routeState](c)
	positions := ecs.Column[motion.Position](c)
	headings := ecs.Column[motion.Heading](c)
	seen := ecs.Column[audience.Seen](c)
	teams := ecs.Column[audience.Team](c)
	drifts := ecs.Column[drift](c)
	classes := classesOf(c, shape)
	w.toCheck = w.toCheck[:0]
	for i := range rs {
		r := &rs[i]
		state := &states[i]
		onSchedule := w.Store.GameTick < state.recheckAt && !w.pausing && state.edition == routes[i].Edition()
		skip := onSchedule && r.shape == shape && r.class == classes.of(i)
		if watched := seenByOthers(seen, teams, i); watched != state.watched {
			state.watched = watched
			w.endUnplanned(r)
			skip = false
		}
		switch {
		case skip:
		case positions == nil:
			w.toCheck = append(w.toCheck, int32(i))
		default:
			drifts[i].ticksUntilRecheck = 0
		}
	}
	if positions == nil {
		return
	}
	// One that is free has a leg in place of a line, so it may pass the looser check.
	legCheck, lineCheck := w.fastCheckFor(shape), w.lineCheckFor(shape)
	w.toCheck = slices.DeleteFunc(lineCheck.filter(w.toCheck, 0, len(rs), rs, drifts, positions, headings), func(i int32) bool {
		return states[i].free() && legCheck.passes(&rs[i], &drifts[i], positions, headings, int(i))
	})
}

// routeLead is how many rows ahead memory is asked for. Each takes some twenty lines of the cache, so to ask for all at once would only wait.
const routeLead = 4

// prefetchRoutes asks for what the rows after the nth in toCheck will need, one pointer deeper the nearer they are.
func (w *worker) prefetchRoutes(n int, rs []replica, routes []motion.Route, headings []motion.Heading) {
	if far := n + routeLead; far < len(w.toCheck) {
		w.prefetch(w.toCheck[far:far+1], rs, headings)
		routes[w.toCheck[far]].Prefetch()
		prefetch.Value(w.Store.Extra(rs[w.toCheck[far]].id))
	}
	if near := n + routeLead/2; near >= 0 && near < len(w.toCheck) {
		id := rs[w.toCheck[near]].id
		w.Store.PrefetchPage(id)
		if x := w.Store.Extra(id); x != nil {
			prefetch.Slice(x.Plans[:cap(x.Plans)])
		}
	}
}

// updateFromRoute is updateMotion for an entity whose route is the truth. Its legs are straight
// lines as a rule, so the tick at which one could first be too far off is known.
func (w *worker) updateFromRoute(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	time := s.Now()
	source, _ := now.route.At(time)
	now.position = source.PositionAt(time)
	now.heading = source.HeadingAt(time)
	fits := w.fitsWire(&source, time)
	if fits {
		dt := s.Format.Seconds(1)
		now.step = source.VelocityAt(time).Scale(dt)
		now.turn = source.TurnRate * dt
		now.acceleration = source.Acceleration.Scale(dt * dt)
		if swerves := source.Acceleration.XY() != (geom.Vec2{}); swerves && shape&faces != 0 && !source.Driven() {
			// No leg's velocity gives the heading of this arc, so it is sent as any other heading is.
			now.heading = now.step.XY().Angle()
			now.turn = geom.WrapAngle(now.step.Add(now.acceleration).XY().Angle() - now.heading)
		}
	}
	w.updateMotion(r, now, shape, class)
	state := now.routeState
	straight := !source.Curved() && source.TurnRate == 0
	if fits && straight {
		state.recheckAt = min(state.recheckAt, s.GameTick+w.ticksUntilUpdate(r, now, 0, 0))
	} else {
		state.recheckAt = s.GameTick + 1
	}
}
