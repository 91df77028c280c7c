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
	chasers  *ecs.Query2[gait, Chase]
	quarries *ecs.Query2[Quarry, motion.Position]
}

type horde struct {
	number uint8
	ground *ground
	// round is the last in which it had walkers, and aimed the time at which its field was last aimed.
	round int64
	aimed float64
	// goals are where the quarries are now.
	goals []geom.Vec2

	field   nav.Field
	working bool
	// shown are the quarries of the field's answers, and next those of the one in the making, with where they were.
	shown, next []ecs.Entity
	nextAt      []geom.Vec2
	// live is where those that are shown are now.
	live []geom.Vec2
}

func (hs *hordes) init(w *ecs.World) {
	hs.chasers, hs.quarries = ecs.NewQuery2[gait, Chase](w), ecs.NewQuery2[Quarry, motion.Position](w)
}

func (hs *hordes) find(number uint8, g *ground) *horde {
	for _, h := range hs.all {
		if h.number == number && h.ground == g {
			return h
		}
	}
	return nil
}

// refreshHordes spends up to a quarter of the budget on fields.
func (s *Steering) refreshHordes() {
	hs := &s.hordes
	var last *horde
	hs.chasers.Chunks(func(_ *ecs.Chunk, gaits []gait, chases []Chase) {
		for i := range gaits {
			g, number := gaits[i].ground, chases[i].Horde
			if g == nil || last != nil && last.number == number && last.ground == g {
				continue
			}
			if last = hs.find(number, g); last == nil {
				last = &horde{number: number, ground: g, aimed: math.Inf(-1)}
				hs.all = append(hs.all, last)
			}
			last.round = s.round
		}
	})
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
			if h.goals = append(h.goals, at.XY()); idle {
				h.next = append(h.next, e)
			}
		}
	})
	if idle && (mesh != h.field.Mesh() || !slices.Equal(h.goals, h.nextAt) || !slices.Equal(h.next, h.shown)) {
		h.nextAt, h.aimed, h.working = append(h.nextAt[:0], h.goals...), s.time.Now, true
		h.field.Aim(mesh, h.goals...)
	}
	if h.working {
		used, done := h.field.Advance(steps)
		if s.spent += used; done {
			h.working, h.shown, h.live = false, append(h.shown[:0], h.next...), append(h.live[:0], h.nextAt...)
		}
	}
	for i, e := range h.shown {
		if at := s.positions.Get(e); at != nil && finite(at.XY()) {
			h.live[i] = at.XY()
		}
	}
}

// advise returns the velocity for a walker of the horde, which may be nil. It is safe in parallel code.
func (h *horde) advise(g *gait, keep, dt float64) geom.Vec2 {
	if h == nil || len(h.goals) == 0 {
		return geom.Vec2{}
	}
	var way geom.Vec2
	left := math.Inf(1)
	if h.ground.Mesh == nil {
		for _, goal := range h.goals {
			if to := goal.Sub(g.at.Pos); to.Dot(to) < left {
				way, left = to, to.Dot(to)
			}
		}
		left = math.Sqrt(left)
	} else {
		next := h.field.Next(g.at)
		if next.Status == nav.None {
			return geom.Vec2{}
		}
		way, left = next.Pos.Sub(g.at.Pos), next.Distance
		if next.Status == nav.OK && left*left <= way.Dot(way)*(1+1e-6) {
			way = h.live[next.Goal].Sub(g.at.Pos)
			left = way.Len()
		} else if stride := g.walker.MaxSpeed * dt; way.Dot(way) < stride*stride {
			way = h.beyond(g.at.Pos, next.Pos, stride).Sub(g.at.Pos)
		}
	}
	length := way.Len()
	if left -= max(0, keep); !(left > 1e-3*g.radius) || length == 0 {
		return geom.Vec2{}
	}
	speed := min(g.walker.MaxSpeed, left/max(dt, 1e-9))
	if g.walker.Accel > 0 {
		speed = min(speed, math.Sqrt(g.walker.Accel*left))
	}
	return way.Scale(speed / length)
}

// beyond returns the point a stride along the path, whose first bend is nearer than that.
// A walker that headed for the bend itself would overshoot, and miss a narrow turning.
func (h *horde) beyond(at, bend geom.Vec2, stride float64) geom.Vec2 {
	for range 8 {
		way := bend.Sub(at)
		if way.Len() >= stride || at == bend {
			return at.Add(shorten(way, stride))
		}
		stride, at, bend = stride-way.Len(), bend, h.field.Next(nav.Point{Pos: bend}).Pos
	}
	return at
}
