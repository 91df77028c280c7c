package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// Quarry is a component for entities that a horde chases. They need a motion.Position.
// It is a plain value.
type Quarry struct{ Horde uint8 }

// Chase is a component that sets a walker's Walk, on every tick, towards the Quarry of its
// horde that is nearest by path. It is a plain value.
type Chase struct {
	Horde uint8
	// Distance is how near it goes.
	Distance float64
}

// hordes holds a field for each horde and radius that has walkers.
type hordes struct {
	all      []*horde
	chasers  *ecs.Query2[helm, Chase]
	quarries *ecs.Query2[Quarry, motion.Position]
	// last is that of the last chaser.
	last *horde
	// linked is the last round in which a chaser was heading for a link.
	linked int64
}

type horde struct {
	number uint8
	ground *ground
	// round is the last in which it had walkers, and aimed the time at which its field was last aimed.
	round int64
	aimed float64
	// goals are where the quarries are now.
	goals []nav.Point
	// farthest is the longest way that any of its walkers has.
	farthest float64

	field   nav.Field
	working bool
	// shown are the quarries of the field's answers, and next those of the one in the making, with where they were.
	shown, next []ecs.Entity
	nextAt      []nav.Point
	// live is where those that are shown are now.
	live []nav.Point
}

func (hs *hordes) init(w *ecs.World) {
	hs.chasers, hs.quarries = ecs.NewQuery2[helm, Chase](w), ecs.NewQuery2[Quarry, motion.Position](w)
}

func (hs *hordes) find(number uint8, g *ground) *horde {
	for _, h := range hs.all {
		if h.number == number && h.ground == g {
			return h
		}
	}
	return nil
}

// enter returns a horde that has walkers in a round.
func (hs *hordes) enter(number uint8, g *ground, round int64) *horde {
	h := hs.find(number, g)
	if h == nil {
		h = &horde{number: number, ground: g, aimed: math.Inf(-1)}
		hs.all = append(hs.all, h)
	}
	if h.round != round {
		h.round, h.farthest = round, 0
	}
	return h
}

// enlist counts a chaser in.
func (hs *hordes) enlist(number uint8, h *helm, round int64) {
	if last := hs.last; last == nil || last.number != number || last.ground != h.ground || last.round != round {
		hs.last = hs.enter(number, h.ground, round)
	}
	if h.advice.Status == nav.OK {
		hs.last.farthest = max(hs.last.farthest, h.advice.Distance)
	} else {
		hs.last.farthest = never
	}
	if h.advice.Link != 0 {
		hs.linked = round
	}
}

// outdated reports whether the ground has changed, since the field was made, where the way of any walker could lead.
func (h *horde) outdated() bool {
	mesh := h.ground.Mesh
	if mesh == h.field.Mesh() {
		return false
	}
	_, top := mesh.Speeds()
	for change := range mesh.ChangesSince(h.field.Mesh()) {
		for _, goal := range h.nextAt {
			if mesh.Shortcuts() || change.Distance(goal.Pos, goal.Pos) <= top*h.farthest {
				return true
			}
		}
	}
	return h.field.Mesh() == nil
}

// refreshHordes spends up to a quarter of the budget on fields.
func (s *Steering) refreshHordes() {
	hs := &s.hordes
	hs.all = slices.DeleteFunc(hs.all, func(h *horde) bool { return h.round != s.round })
	for _, h := range hs.all {
		s.refresh(h, max(1, s.options.Budget/4/len(hs.all)))
	}
}

func (s *Steering) refresh(h *horde, steps int) {
	// Walkers that see their quarry head for where it is now, so the field need not be fresher than this.
	const interval = 0.25
	mesh := h.ground.Mesh
	idle := mesh != nil && !h.working && s.time.Now >= h.aimed+interval
	if h.goals = h.goals[:0]; idle {
		h.next = h.next[:0]
	}
	s.hordes.quarries.Each(func(e ecs.Entity, q *Quarry, at *motion.Position) {
		if q.Horde == h.number && finite(at.XY()) {
			if h.goals = append(h.goals, h.ground.place(at.Vec3)); idle {
				h.next = append(h.next, e)
			}
		}
	})
	if idle && (h.outdated() || !slices.Equal(h.goals, h.nextAt) || !slices.Equal(h.next, h.shown)) {
		h.nextAt, h.aimed, h.working = append(h.nextAt[:0], h.goals...), s.time.Now, true
		h.field.AimAt(mesh, h.goals...)
	}
	if h.working {
		used, done := h.field.Advance(steps)
		if s.spent += used; done {
			h.working, h.shown, h.live = false, append(h.shown[:0], h.next...), append(h.live[:0], h.nextAt...)
		}
	}
	for i, e := range h.shown {
		if at := s.positions.Get(e); at != nil && finite(at.XY()) {
			h.live[i] = nav.At(at.Vec3)
		}
	}
}

// advise returns the velocity for a walker of the horde, which may be nil, and how far it has to go. It is safe in parallel code.
func (h *horde) advise(g *helm, keep, dt float64) (_ geom.Vec2, left float64) {
	if h == nil || len(h.goals) == 0 {
		return geom.Vec2{}, never
	}
	var way geom.Vec2
	left = never
	if h.ground.Mesh == nil {
		for _, goal := range h.goals {
			if to := goal.Pos.Sub(g.at.Pos); to.Dot(to) < left {
				way, left = to, to.Dot(to)
			}
		}
		left = math.Sqrt(left)
	} else {
		// The way to a bend that is still far off holds until the next look.
		next := &g.advice
		if bend := next.Pos.Dist(g.at.Pos); g.look || next.Status != nav.OK || next.Goal >= len(h.live) || next.Link != 0 || bend < g.radius+2*g.ship.MaxSpeed*dt {
			*next = h.field.Next(g.at)
			g.beyond = next.Distance - next.Pos.Dist(g.at.Pos)
		} else {
			next.Distance = g.beyond + bend
		}
		if next.Status == nav.None {
			return geom.Vec2{}, never
		}
		way, left = next.Pos.Sub(g.at.Pos), next.Distance
		switch stride := g.ship.MaxSpeed * dt; {
		case next.Link != 0:
			left, keep = way.Len(), 0
		case next.Status == nav.OK && next.Last:
			way = h.live[next.Goal].Pos.Sub(g.at.Pos)
			left = way.Len()
		case way.Dot(way) < stride*stride:
			way = h.beyond(g.at.Pos, *next, stride).Sub(g.at.Pos)
		}
		left = max(left, way.Len())
	}
	length := way.Len()
	if left -= max(0, keep); !(left > 1e-3*g.radius) || length == 0 {
		return geom.Vec2{}, 0
	}
	speed := min(g.ship.MaxSpeed, left/dt, math.Sqrt(g.ship.Accel*left))
	return way.Scale(speed / length), max(left, g.advice.Distance-keep)
}

// nearsADoor reports whether a chaser's next bend is close, and in a gap for just a few.
func (h *helm) nearsADoor() bool {
	const near, room = 11, 10
	bend, mesh := &h.advice, h.ground.Mesh
	if mesh == nil || bend.Last || bend.Status != nav.OK || bend.Pos.Dist(h.at.Pos) > near*h.radius {
		return false
	}
	return isNarrow(mesh, mesh.Move(h.at, bend.Pos), room*h.radius)
}

// beyond returns the point a stride along the path, whose first bend is nearer than that.
// A walker that headed for the bend itself would overshoot, and miss a narrow turning.
func (h *horde) beyond(at geom.Vec2, bend nav.Waypoint, stride float64) geom.Vec2 {
	for range 8 {
		way := bend.Pos.Sub(at)
		if way.Len() >= stride || at == bend.Pos || bend.Link != 0 {
			return at.Add(shorten(way, stride))
		}
		stride, at, bend = stride-way.Len(), bend.Pos, h.field.Next(nav.Point{Pos: bend.Pos, Z: bend.Z})
	}
	return at
}
