package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// mover is the system that moves units: each says where it would go, the solid ones make room for each other, and what is left becomes the position.
type mover struct {
	s    *Steering
	time ecs.Time
	// A loose unit looks round once in so many ticks. All look ahead together, when foresees is set.
	period   int64
	foresees bool
	// foreseen says that the sights have answers.
	foreseen bool

	crowd crowd.Crowd
	// solids counts the solid units, and seats has their indices in the rest, in the order of the chunks.
	solids int
	seats  []int32
	// The helms are valid only during a run.
	bodies []crowd.Body
	sights []crowd.Sight
	helms  []*helm
	// contacts are pairs of a body and its blocker.
	contacts [][2]int32
	// These are kept because a method value that goes to other goroutines is allocated.
	intendAll, settleAll func(*ecs.Chunk, []helm, []motion.Position)
}

func (m *mover) init(s *Steering) { m.s, m.intendAll, m.settleAll = s, m.intend, m.settle }

func (m *mover) run(t ecs.Time) {
	if !(t.Delta > 0) {
		return
	}
	const interval = 0.25
	m.time, m.period, m.solids = t, max(1, int64(interval/t.Delta+0.5)), 0
	m.foresees = m.s.round%m.period == 0
	m.s.units.Chunks(m.gather)
	m.seats = m.crowd.Seats(m.solids)
	m.helms = slices.Grow(m.helms[:0], m.solids)[:m.solids]
	m.bodies = slices.Grow(m.bodies[:0], m.solids)[:m.solids]
	m.sights = slices.Grow(m.sights[:0], m.solids)[:m.solids]
	m.s.units.ParallelChunks(m.intendAll)
	if len(m.helms) > 0 {
		m.crowd.Step(m.bodies)
		m.foreseen = m.foresees && m.crowd.Foresee(m.sights)
		m.s.units.ParallelChunks(m.settleAll)
	}
	m.negotiateAll()
	if m.solids > 0 && m.s.waiting > 0 {
		m.passTheWord()
	}
	m.s.hordes.chasers.Chunks(m.boardChasers)
}

func (m *mover) gather(c *ecs.Chunk, helms []helm, _ []motion.Position) {
	if ecs.ChunkHas[Separate](c) && len(helms) > 0 {
		helms[0].first = int32(m.solids)
		m.solids += len(helms)
	}
}

// seat returns the index of a solid unit's body, and has the cache fetch one that will be needed soon.
func (m *mover) seat(helms []helm, i int) int32 {
	i += int(helms[0].first)
	if soon := i + prefetch.Lead; soon < len(m.seats) {
		prefetch.Value(&m.bodies[m.seats[soon]])
	}
	return m.seats[i]
}

// helmsman is the columns of a chunk that a unit may need, any of which may be nil.
type helmsman struct {
	routes   []motion.Route
	legs     []motion.Leg
	headings []motion.Heading
	cruises  []cruise
	walks    []Walk
	chases   []Chase
	seen     []audience.Seen
	solid    bool
	// horde is that of the last chaser.
	horde *horde
}

func helmsmanOf(c *ecs.Chunk) helmsman {
	return helmsman{
		routes: ecs.Column[motion.Route](c), legs: ecs.Column[motion.Leg](c), headings: ecs.Column[motion.Heading](c),
		walks: ecs.Column[Walk](c), chases: ecs.Column[Chase](c), seen: ecs.Column[audience.Seen](c), solid: ecs.ChunkHas[Separate](c),
		cruises: ecs.Column[cruise](c),
	}
}

// needs returns how many bytes of a driver the chunk's units need, where those that do not chase need so many.
func (c *helmsman) needs(usual uintptr) uintptr {
	if c.chases != nil {
		return toChase
	}
	return usual
}

// moves reports whether the mover has to do with a unit. The game may have taken a component since it was inspected.
func (m *mover) moves(h *helm, c *helmsman) bool {
	whole := h.walks && c.walks != nil || !h.walks && c.routes != nil && c.legs != nil && c.headings != nil
	return whole && h.round == m.s.round && h.transit == nil && !h.leftAlone()
}

// intend finds where each unit would go if it were alone. Those that are not solid go there.
func (m *mover) intend(chunk *ecs.Chunk, helms []helm, positions []motion.Position) {
	c := helmsmanOf(chunk)
	mayCruise := c.cruises != nil && c.routes != nil && c.legs != nil && c.headings != nil && !c.solid
	for i := 0; i < len(helms); i++ {
		if mayCruise {
			if i = m.moveCruisers(c.cruises, positions, c.headings, i); i == len(helms) {
				break
			}
		}
		h := takeHelm(helms, c.cruises, i, c.needs(toTravel))
		if h.driver == nil && !c.solid {
			m.sail(h, &c, i, &positions[i])
			continue
		}
		if next := &helms[min(i+1, len(helms)-1)]; next.order != nil && next.loose {
			prefetch.Slice(next.way[:min(2, len(next.way))])
		}
		if c.solid {
			h.ensureDriver() // the game may have made it solid since it was inspected
			h.index = m.seat(helms, i)
			m.helms[h.index] = h
		}
		if !m.moves(h, &c) {
			if c.solid {
				m.bodies[h.index], m.sights[h.index] = crowd.Body{}, crowd.Sight{}
			}
			continue
		}
		if positions[i].XY() != h.at.Pos && h.walks { // by a system between the two of steering
			m.s.displace(h, nil, positions[i].Vec3, 0)
		}
		h.look = h.look || (m.s.round+int64(i))%m.period == 0
		var w wish
		to := m.next(h, &c, i, &w)
		if c.solid {
			m.enter(h, to, &w)
			if m.foresees && c.seen != nil {
				m.sights[h.index].SeenBy = &c.seen[i].By
			}
		} else {
			h.calm, h.room, h.dodge, h.crowded = h.calm+m.time.Delta, never, geom.Vec2{}, false
			m.place(h, &c, i, to, &positions[i])
		}
	}
}

// sail moves a ship for which only its route matters.
func (m *mover) sail(h *helm, c *helmsman, i int, at *motion.Position) {
	if !m.moves(h, c) {
		return
	}
	h.at = h.followRoute(&c.routes[i], &c.legs[i], m.time.Now)
	h.write(at)
	c.headings[i].Angle = h.heading
	if c.cruises != nil {
		c.cruises[i].begin(h, &c.legs[i], m.time.Now)
	}
}

// next returns where a unit would be after this tick, and fills in what it is after.
func (m *mover) next(h *helm, c *helmsman, i int, w *wish) nav.Point {
	now := m.time.Now
	able := !h.disabled && h.stunned <= now
	if h.look && able && h.order != nil && !h.order.target.IsZero() {
		if h.watchTarget(); h.direct && !h.walks {
			m.s.loosen(h, &c.routes[i])
		}
	}
	if !h.loose {
		to := h.followRoute(&c.routes[i], &c.legs[i], now)
		h.look = false
		w.stance = crowd.Idle
		if h.order != nil || now < h.rest {
			w.stance, w.velocity, w.left = crowd.Moving, to.Pos.Sub(h.at.Pos).Scale(1/m.time.Delta), h.left
			w.horizon = max(0, h.rest-now)
			h.left -= to.Pos.Dist(h.at.Pos)
		}
		if !able || h.held {
			w.stance = crowd.Fixed
		}
		return to
	}
	dt := m.time.Delta * h.share()
	switch {
	case !able || h.held:
		w.stance = crowd.Fixed
	case h.order != nil && h.direct:
		*w = h.pursue(dt)
	case h.order != nil && h.parked:
		w.stance = crowd.Idle
	case h.order != nil:
		*w = h.travel(dt)
	case h.walks && !h.paused:
		m.walk(h, c, i, w, dt)
	default:
		*w = h.linger(dt)
	}
	if h.look && h.ground.Mesh != nil {
		h.narrow = h.stalled > jamAfter/2.0 && w.stance != crowd.Idle && w.stance < crowd.Planted && h.inSingleFile()
	}
	// One that is dead in line behind another would never slide past it.
	if h.snagged && !h.crowded && !h.direct && !h.narrow && w.stance == crowd.Moving && !w.sidles && h.order == nil {
		w.velocity = shorten(w.velocity.Sub(leftOf(w.velocity)), h.ship.MaxSpeed)
	}
	// Those at the back of a queue would only shake it if they pressed on at full speed.
	if h.stalled > jamAfter && h.crowded && !h.direct {
		w.velocity = shorten(w.velocity, h.ship.MaxSpeed/1.75)
	}
	// A client would draw a unit that stops dead as going on for a while.
	if h.room < never && w.stance == crowd.Moving {
		h.room = max(0, h.room-h.velocity.Len()*dt)
		w.velocity = shorten(w.velocity, max(h.ship.MaxSpeed/2, h.stopping(h.room, dt)))
	}
	if h.look = false; h.retreat > 0 && w.stance == crowd.Moving {
		w.velocity, w.sidles, w.stops, w.face = w.velocity.Unit().Scale(-h.ship.MaxSpeed/2), true, false, geom.Vec2{}
	}
	h.retreat -= dt
	return h.drive(w, dt)
}

// walk fills in what a walker without an order is after.
func (m *mover) walk(h *helm, c *helmsman, i int, w *wish, dt float64) {
	w.stance, w.horizon, w.aim = crowd.Moving, never, never
	if c.chases != nil && !m.chase(h, c, i, w, dt) {
		return
	}
	if v := c.walks[i].Velocity; finite(v) && v != (geom.Vec2{}) {
		w.velocity, h.away = shorten(v, h.ship.MaxSpeed), false
		return
	}
	*w = h.linger(dt)
}

// chase sets a chaser's Walk, and reports whether it is to follow that.
func (m *mover) chase(h *helm, c *helmsman, i int, w *wish, dt float64) bool {
	// A horde goes by touch. Pushing would only keep one that has arrived from coming to rest.
	w.horizon = 0
	h.queued -= m.time.Delta
	if h.queued > 0 {
		w.stance = crowd.Queued
	}
	if h.look {
		h.atDoor = h.crowded && h.nearsADoor()
	}
	// Only pressure keeps a door full, and those who are through have to get clear of it.
	const throughDoor = 6
	if h.eager -= m.time.Delta; h.atDoor {
		h.eager = throughDoor
	}
	w.gentle, w.horde = h.eager <= 0, 1+uint16(c.chases[i].Horde)
	w.patient = !h.presses && !h.atDoor || h.queued > 0
	h.presses = false
	// One that could not move at all tries again when it next looks round.
	h.stuck = h.stuck && w.patient && !h.look
	if h.stuck {
		w.left, h.stalled, h.calm = h.left, h.stalled+dt, 0
		return false
	}
	if c.horde == nil || c.horde.number != c.chases[i].Horde || c.horde.ground != h.ground {
		c.horde = m.s.hordes.find(c.chases[i].Horde, h.ground)
	}
	velocity, left := c.horde.advise(h, c.chases[i].Distance, dt)
	c.walks[i].Velocity = velocity
	if velocity == (geom.Vec2{}) && left < never {
		*w = wish{stance: crowd.Planted}
		return false
	}
	if left > h.nearest+4*h.radius {
		h.nearest, h.stalled = never, 0
	}
	h.progressTo(left, dt)
	w.left, h.left = left, left
	return true
}

// foresight is how many seconds ahead units look for each other.
const foresight = 1

// enter makes a unit a body of the crowd.
func (m *mover) enter(h *helm, to nav.Point, w *wish) {
	b := &m.bodies[h.index]
	b.At, b.To, b.Mesh = h.at, to, h.ground.Mesh
	b.Radius, b.Mass, b.Rank = h.radius, h.mass, 0
	b.Side, b.Layer = int16(h.agent.team), uint8(h.agent.layer)
	b.Stance, b.Patient, b.Gentle, b.Horde = w.stance, w.patient, w.gentle, w.horde
	b.Watched = h.narrow || h.away || h.loose && h.order != nil
	b.Leeway = h.leeway
	if h.barges > m.time.Now {
		b.Mass = farthest
	}
	b.Reach = min(h.radius, h.ship.MaxSpeed*h.share()*m.time.Delta)
	if step := to.Pos.Sub(h.at.Pos); step.Dot(step) > b.Reach*b.Reach {
		b.Reach = step.Len()
	}
	if h.next = to.Pos; w.stance != crowd.Idle {
		// Of two orders, the older has the right of way, so that one army gets through a gap and then the other.
		seniority := uint16(0)
		if h.order != nil {
			seniority = ^uint16(h.order.id << 6)
		}
		insistence := uint8(1)
		if h.insists > m.time.Now {
			insistence += h.insistence
		}
		b.Rank = crowd.RankOf(insistence, h.mass, seniority, w.left)
	} else if w.left > 0 {
		b.Rank = crowd.RankOf(0, 0, 0, 1/w.left) // one that is far from home may move those who are near
	}
	if m.foresees {
		sight := crowd.Sight{Course: w.velocity, Velocity: to.Pos.Sub(h.at.Pos).Scale(1 / m.time.Delta)}
		if w.stance == crowd.Idle {
			sight.Course = geom.Vec2{} // nobody steps aside for one that is only going back
		}
		if w.velocity != (geom.Vec2{}) && !h.crowded && w.stance == crowd.Moving {
			sight.Horizon = min(w.horizon, foresight)
		}
		m.sights[h.index] = sight
	}
}

// settle puts the solid units where the crowd has left them.
func (m *mover) settle(chunk *ecs.Chunk, helms []helm, positions []motion.Position) {
	c := helmsmanOf(chunk)
	if !c.solid {
		return
	}
	for i := range helms {
		h, b := fetch(helms, i, c.needs(toPlace)), &m.bodies[m.seat(helms, i)]
		if b.Stance == crowd.Absent {
			continue
		}
		h.crowded = b.Crowded
		if m.foresees {
			h.room, h.dodge = never, geom.Vec2{}
		}
		if m.foreseen {
			h.room = m.sights[h.index].Room
			const worth = 0.1
			if h.dodge = m.sights[h.index].Dodge; h.dodge.Dot(h.dodge) < worth*worth*h.ship.MaxSpeed*h.ship.MaxSpeed {
				h.dodge = geom.Vec2{}
			}
		}
		if b.Blocker >= 0 && c.chases != nil {
			h.queueBehind(b, &m.bodies[b.Blocker], m.time.Delta)
			h.stuck = b.Patient && b.To.Pos == h.at.Pos && b.BlockerStance != crowd.Fixed
		}
		h.snagged = b.Blocker >= 0 && (h.direct || !b.Crowded) && b.To.Pos.Dist(h.at.Pos) < h.next.Dist(h.at.Pos)/3
		if !h.loose && h.room < h.limits().Braking(h.ship.MaxSpeed) && b.Stance == crowd.Moving {
			m.s.loosen(h, &c.routes[i])
			h.calm = 0
		}
		if h.calm += m.time.Delta; (b.To.Pos != h.next || h.dodge != geom.Vec2{}) && (h.loose || !h.glance(b.To.Pos, m.time.Delta)) {
			if !h.loose {
				m.s.loosen(h, &c.routes[i])
			}
			h.jostle(b, b.Blocker < 0 && h.dodge != geom.Vec2{} || b.Blocker >= 0 && b.BlockerStance == crowd.Moving, m.time.Delta)
		}
		if b.Gentle && b.Crowded {
			h.keepInStep(m.crowd.Flow(h.index), m.time.Delta)
		}
		m.place(h, &c, i, b.To, &positions[i])
	}
}

// place writes a unit's pose.
func (m *mover) place(h *helm, c *helmsman, i int, to nav.Point, at *motion.Position) {
	h.leeway -= math.Abs(to.Pos.X-h.at.Pos.X) + math.Abs(to.Pos.Y-h.at.Pos.Y)
	h.at = to
	if h.write(at); h.walks {
		return
	}
	if c.headings[i].Angle = h.heading; h.loose {
		h.describe(&c.legs[i], m.time)
	}
}

// boardChasers sends the chasers that have come to a link over it.
func (m *mover) boardChasers(c *ecs.Chunk, helms []helm, _ []Chase) {
	if m.s.hordes.linked != m.s.round {
		return
	}
	for i := range helms {
		h := &helms[i]
		if h.driver == nil {
			continue
		}
		if w := &h.advice; w.Link != 0 && h.transit == nil && h.order == nil && h.round == m.s.round && h.at.Pos.Dist(w.Pos) <= h.radius {
			m.s.cross(c.Entities()[i], h, w.Link, nav.At(w.Exit))
			w.Link = 0
		}
	}
}

func shorten(v geom.Vec2, most float64) geom.Vec2 {
	if square := v.Dot(v); square > most*most {
		return v.Scale(most / math.Sqrt(square))
	}
	return v
}
