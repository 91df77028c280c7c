package steer

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/pilot"
)

// helm is what steering knows of a unit. A ship in free space is on a route, which its pilot writes. Otherwise a unit
// is loose: it has no route, and is driven from tick to tick. A walker is always loose.
//
// It is kept small, since there is one for each unit. While a ship's [cruise] stands in for it, ticks do not read it.
type helm struct {
	// at and z are the position as it was last written.
	at nav.Point
	z  float64
	*model
	// driver is nil unless the unit needs one, or is being planned for. See needsDriver.
	*driver
	// transit is nil unless it is on a link.
	transit *transit
	// round is the last in which the unit was inspected. One that has lost a component is not.
	round int64
	// order is the one that it is carrying out.
	order *order
	// stun is the length of one that is yet to begin, and stunned when the last ends.
	stun, stunned float64
	heading       float64
	// nextLeg is when the motion.Leg has to be looked up again.
	nextLeg float64
	// brake is when the route's last braking begins, and rest when it ends.
	brake, rest float64
	// first is, in the first helm of a chunk, the number of solid units in the chunks before.
	first int32
	// planned is how many waypoints the route leads past.
	planned int32

	walks, loose, solid bool
	// onFloor says that the level has heights.
	onFloor bool
	// disabled says that the motor is not valid.
	disabled bool
	// restored says that the pose and the route come from a save, and have yet to be taken up.
	restored bool
	// unplaced says that its position has yet to be put on its ground, and adrift that it may be far from its waypoints.
	unplaced, adrift bool
	// held says that it gives way to nobody, and paused that its orders have to wait.
	held, paused bool
	// suspect says that the ground has changed on the route, which has yet to be checked.
	suspect bool
	// urgent says that the route is to be replaced from now on, and not only added to.
	urgent bool
	// lost says that the next waypoint is out of sight, and finished that the route leads to the last.
	lost, finished bool
	// boarding says that the route leads to the entrance of a link.
	boarding bool
	// untidy says that it may hold room for legs and waypoints that are behind it.
	untidy bool

	journey
	tickets []ticket
	// shelved is for the order that has been broken off, if any.
	shelved *shelf
}

// journey is how far a unit has got with an order.
type journey struct {
	// plan is the edition of the order's plan that it has taken up, and jams counts the order's that it has heard of.
	plan, jams int32
	// led says that the unit was sent on its way before its order was planned, or was restored on its way.
	led    bool
	result Result
	pursuit
	// way holds the next waypoints.
	way []waypoint
	// gate is the next one of the course to add to way, or 0 if the place has been added. It lies beyond so many links.
	gate, stage int32
}

// tactics is the part of a journey that the driver has.
type tactics struct {
	// view is the mesh, with those who are in the way on it, of a way round a jam.
	view *nav.Mesh
	station
}

// shelf is a whole journey.
type shelf struct {
	journey
	tactics
}

// fetch returns one of a chunk's helms, and has the cache fetch what will be needed soon, with so many bytes of its driver.
func fetch(helms []helm, i int, driverBytes uintptr) *helm {
	const ahead = 4
	if i+2*ahead < len(helms) {
		prefetch.Value(&helms[i+2*ahead])
		prefetch.Start(helms[i+ahead].driver, driverBytes)
	}
	return &helms[i]
}

// takeHelm is fetch for a chunk that may have cruises. It ends that of the ship.
func takeHelm(helms []helm, cruises []cruise, i int, driverBytes uintptr) *helm {
	if cruises == nil {
		return fetch(helms, i, driverBytes)
	}
	cruises[i].end(&helms[i])
	if next := i + 1; next < len(cruises) && cruises[next].model == nil {
		return fetch(helms, i, driverBytes)
	}
	return &helms[i]
}

// leftAlone reports whether it is a walker that is not valid.
func (h *helm) leftAlone() bool { return h.walks && h.disabled }

// top returns the speed to go at.
func (h *helm) top() float64 {
	if h.driver != nil && h.pace > 0 {
		return min(h.pace, h.ship.MaxSpeed)
	}
	return h.ship.MaxSpeed
}

func (h *helm) limits() pilot.Limits {
	return pilot.Limits{Speed: h.top(), Accel: h.ship.Accel, TurnRate: h.ship.TurnRate}
}

// margin returns how far the unit likes to keep from corners.
func (h *helm) margin() float64 {
	return min(max(3*h.radius, h.ship.MaxSpeed/h.ship.TurnRate/2, h.ship.TurnRadius/2), 8*h.radius)
}

// lookahead is how long before its braking begins a route is extended. Legs go out a second
// before they start, and the rest is for a busy budget.
const lookahead = 2

// inspect takes in what the game and the last tick did to units, and notes which need planning.
func (s *Steering) inspect(c *ecs.Chunk, helms []helm, positions []motion.Position) {
	ships, walkers, parts := ecs.Column[Ship](c), ecs.Column[Walker](c), partsOf(c)
	routes, headings := ecs.Column[motion.Route](c), ecs.Column[motion.Heading](c)
	walks := ships == nil
	if walks && (walkers == nil || !ecs.ChunkHas[Walk](c)) || !walks && (routes == nil || headings == nil || !ecs.ChunkHas[motion.Leg](c)) {
		return
	}
	chases, solid := ecs.Column[Chase](c), ecs.ChunkHas[Separate](c)
	cruises, entities := ecs.Column[cruise](c), c.Entities()
	cruising := cruisers{cruises, ships, positions, headings, routes, parts}
	for i := 0; i < len(entities); i++ {
		if cruises != nil && !walks && !solid {
			if i = s.inspectCruisers(&cruising, i); i == len(entities) {
				break
			}
		}
		e, h, heading := entities[i], takeHelm(helms, cruises, i, toPlace), 0.0
		var route *motion.Route
		var motor Ship
		if walks {
			motor = walkers[i].motor()
		} else {
			motor, route, heading = ships[i], &routes[i], headings[i].Angle
		}
		layer := h.agent.layer
		switch a := parts.agent(i, motor.Radius); {
		case h.restored:
			s.resume(h, route, motor, a)
		case h.transit != nil && h.ground != nil:
		case motor != h.ship || h.disabled || h.ground == nil || walks != h.walks || a != h.agent:
			if walks && !finite(positions[i].XY()) {
				continue
			}
			s.refit(h, route, motor, a)
		}
		if h.ground == nil {
			continue
		}
		if layer != h.agent.layer {
			showLayer(s.world, e, layer, h.agent.layer)
		}
		h.round, h.solid = s.round, solid
		if !h.leftAlone() {
			s.observe(e, h, route, &positions[i], heading)
		}
		if h.order != nil || h.urgent || h.suspect {
			s.attend(e, h, route)
		}
		s.tidy(h, route)
		if solid {
			h.mass = parts.mass(i, h.radius)
		}
		if walks && chases != nil && !h.disabled {
			s.hordes.enlist(chases[i].Horde, h, s.round)
		}
	}
}

// observe brings the helm up to date with the unit's pose and ground.
func (s *Steering) observe(e ecs.Entity, h *helm, route *motion.Route, at *motion.Position, heading float64) {
	if len(h.ground.changes) > 0 {
		h.notice(route, s.time.Now)
		if h.driver != nil {
			h.leeway = 0
		}
		if _, on := h.ground.Mesh.Find(h.at); !on && h.transit == nil {
			h.unplaced = true
		}
	}
	if h.transit != nil {
		if !s.carry(e, h, at) {
			return
		}
		h.unplaced = true
	}
	if !h.ground.Storeys() && sound(math.Abs(at.Z)) {
		h.z = at.Z
	}
	if h.unplaced || at.XY() != h.at.Pos || at.Z != h.z || heading != h.heading || !h.loose && route.Edition() == 0 {
		s.displace(h, route, at.Vec3, heading)
	}
	if h.adrift {
		s.loosen(h, route)
		h.adrift, h.calm = false, peace/2
	}
	if h.stun > 0 {
		h.stunned, h.stun = s.time.Now+h.stun, 0
		s.halt(h, route)
	}
	if h.loose && !h.walks && h.velocity == (geom.Vec2{}) && h.free() {
		s.embark(h, route)
	}
}

// attend sees to a unit's order.
func (s *Steering) attend(e ecs.Entity, h *helm, route *motion.Route) {
	now := s.time.Now
	if o := h.order; o != nil && h.transit == nil {
		switch {
		case h.driver != nil && h.settled || h.finished && now >= h.rest:
			s.arrive(e, h)
		case h.stunned <= now && o.ready && h.plan == o.plan && h.atEntrance(now):
			s.board(e, h, route)
		}
	}
	if o := h.order; o != nil {
		s.keepLive(o)
		s.report(e, h)
		s.hearOfJams(h, route)
		o.blind = o.blind || h.blind
	}
	if h.urgent = h.urgent && !h.loose; s.needsPlanning(h) {
		s.call(e)
	}
}

// keepLive notes that a unit is carrying out an order.
func (s *Steering) keepLive(o *order) {
	if o.round != s.round {
		o.round, s.live = s.round, append(s.live, o)
	}
}

// refit takes in a new motor. A walker has no route.
func (s *Steering) refit(h *helm, route *motion.Route, motor Ship, a agent) {
	if motor.check() != nil || s.groundFor(a).err != nil {
		if !h.disabled && h.ground != nil {
			s.halt(h, route)
		}
		h.disabled = true
		return
	}
	s.room.lendDriver(h)
	if h.ground == nil {
		h.stunned, h.loose, h.room = math.Inf(-1), true, never
	}
	if walks := route == nil; a != h.agent || walks != h.walks {
		h.walks, h.unplaced = walks, true
		if h.order != nil {
			h.order.stale = true
		}
	}
	s.remodel(h, model{ship: motor, agent: a, radius: a.radius, ground: s.groundFor(a)})
	h.disabled, h.urgent = false, true
	if route == nil || motor.TurnRadius > 0 {
		s.loosen(h, route)
	}
}

// displace takes in a pose that is not the one that was written.
func (s *Steering) displace(h *helm, route *motion.Route, at geom.Vec3, heading float64) {
	if !finite(at.XY()) || !sound(math.Abs(at.Z)) {
		at = h.position()
	}
	if !sound(math.Abs(heading)) {
		heading = h.heading
	}
	// A nudge may be the first of many, each of which would cost a route.
	nudged := !h.unplaced && at.XY().Dist(h.at.Pos) < h.radius && h.order != nil
	s.loosen(h, route)
	if heading != h.heading && !h.walks && !h.unplaced {
		h.velocity = geom.Direction(heading).Scale(h.velocity.Len())
	}
	h.away = h.away && h.unplaced
	h.at, h.z, h.heading, h.unplaced = h.ground.Nearest(nav.At(at)), at.Z, heading, false
	h.goal, h.calm, h.look, h.leeway = h.at.Pos, peace, true, 0
	if nudged {
		h.calm = 0
	}
	h.distrust()
}

func reserve[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s
	}
	return append(make([]T, 0, n), s...)
}

// arrive reports that a unit has got as far as it can.
func (s *Steering) arrive(e ecs.Entity, h *helm) {
	s.room.lendDriver(h)
	switch o := h.order; {
	case o.target.IsZero():
		s.conclude(e, h, h.result)
	case o.approach && !h.told && !h.direct && h.result != Arrived:
		h.told, s.outcomes = true, append(s.outcomes, Outcome{e, o.id, h.result})
	}
	h.settled, h.parked = false, h.order != nil && !h.order.target.IsZero() && len(h.way) > 0
}
