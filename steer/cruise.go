package steer

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// cruise is a component that stands in for the helm of a ship which goes straight on at a steady speed, or rests,
// with nothing due. Most ships do so for most of the time, and a tick then reads neither their helms nor their legs.
//
// It changes nothing in how a ship moves, and may be ended at any time. Until then the helm's at and round are out of date.
type cruise struct {
	// model is nil unless the ship is cruising.
	model *model
	order *order
	// until is when something is due.
	until float64
	// round is the last in which it was inspected, and moved is when its position was last written.
	round int64
	moved float64
	// The ship was at from at the time start, and goes in the direction ahead.
	from         geom.Vec3
	ahead        geom.Vec2
	start, speed float64
	heading      float64
}

// positionAt is the leg's PositionAt, to the last bit. The conversions keep Go from fusing a product with a sum.
func (c *cruise) positionAt(t float64) geom.Vec3 {
	way := c.speed * (t - c.start)
	return geom.Vec3{X: c.from.X + float64(way*c.ahead.X), Y: c.from.Y + float64(way*c.ahead.Y), Z: c.from.Z}
}

// steady reports whether a leg goes straight ahead at one speed, which may be zero.
func steady(leg *motion.Leg) bool {
	return leg.Accel == 0 && leg.TurnRate == 0 && leg.Velocity == geom.Vec3{} && leg.Acceleration == geom.Vec3{}
}

// begin has a ship that has just been moved cruise, if it can.
func (c *cruise) begin(h *helm, leg *motion.Leg, now float64) {
	if !steady(leg) {
		return
	}
	until := h.nextDue()
	if !(now < until) {
		return
	}
	*c = cruise{model: h.model, order: h.order, until: until, round: h.round, moved: now, from: h.position(), start: now, heading: h.heading}
	if leg.Speed != 0 && h.nextLeg < never {
		unit := motion.Leg{Heading: leg.Heading, Speed: 1}
		c.from.X, c.from.Y, c.ahead = leg.Position.X, leg.Position.Y, unit.PositionAt(1).XY()
		c.start, c.speed = leg.Start, leg.Speed
	}
}

// nextDue returns until when a ship without a driver needs only its present leg, if it is left alone.
func (h *helm) nextDue() float64 {
	busy := h.urgent || h.suspect || h.untidy || h.unplaced || h.adrift || h.restored || h.disabled || h.stun > 0
	o := h.order
	switch {
	case busy || h.onFloor || h.ground.Storeys() || h.needsDriver():
		return -never
	case o == nil:
		return h.nextLeg
	case h.plan != o.plan || h.jams != o.jams:
		return -never
	case h.finished || h.boarding:
		return min(h.nextLeg, h.rest)
	}
	// To be early does no harm, and covers the rounding.
	const early = 1e-3
	return min(h.nextLeg, h.brake-lookahead-early)
}

// end brings the helm up to date, if the ship is cruising.
func (c *cruise) end(h *helm) {
	if c.model == nil {
		return
	}
	if c.speed != 0 {
		h.at = nav.Point{Pos: c.positionAt(c.moved).XY()}
	}
	h.round = c.round
	c.model, c.order = nil, nil
}

// helms finds the helms of entities.
type helms struct {
	all     ecs.Access[helm]
	cruises ecs.Access[cruise]
}

// Get returns an entity's helm, or nil, and ends its cruise.
func (hs *helms) Get(e ecs.Entity) *helm {
	h := hs.all.Get(e)
	if c := hs.cruises.Get(e); c != nil && h != nil {
		c.end(h)
	}
	return h
}

// peek is Get for those who change nothing, and need neither at nor round.
func (hs *helms) peek(e ecs.Entity) *helm { return hs.all.Get(e) }

// cruisers is the columns of a chunk by which to tell that the game has left a cruising ship alone.
type cruisers struct {
	cruises   []cruise
	ships     []Ship
	positions []motion.Position
	headings  []motion.Heading
	routes    []motion.Route
	parts     parts
}

// inspectCruisers lets ships cruise on, from a row up to the first that needs a closer look, which it returns.
func (s *Steering) inspectCruisers(of *cruisers, row int) int {
	now, plain := s.time.Now, of.parts.classes == nil && of.parts.teams == nil && of.parts.bodies == nil
	// Neighbours are mostly of one model, which then needs to be looked at only once.
	var known *model
	for ; row < len(of.cruises); row++ {
		c := &of.cruises[row]
		m := c.model
		if m == nil || !(now < c.until) {
			break
		}
		if m != known || !plain {
			if len(m.ground.changes) > 0 || m.ground.varied || of.parts.agent(row, m.radius) != m.agent {
				break
			}
			known = m
		}
		displaced := of.positions[row].Vec3 != c.positionAt(c.moved) || of.headings[row].Angle != c.heading
		if displaced || !sameShip(&of.ships[row], &m.ship) || of.routes[row].Edition() == 0 {
			break
		}
		c.round = s.round
		if c.order != nil {
			s.keepLive(c.order)
		}
	}
	return row
}

// moveCruisers moves ships, from a row up to the first that its cruise does not cover, which it returns.
func (m *mover) moveCruisers(cruises []cruise, positions []motion.Position, headings []motion.Heading, row int) int {
	now, round := m.time.Now, m.s.round
	for ; row < len(cruises); row++ {
		c := &cruises[row]
		if c.model == nil || c.round != round || !(now < c.until) {
			break
		}
		at := c.positionAt(now)
		if mesh := c.model.ground.Mesh; mesh != nil && mesh.Height(at.XY()) != 0 {
			break
		}
		c.moved = now
		positions[row].Vec3, headings[row].Angle = at, c.heading
	}
	return row
}
