package steer

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// planner works for one owner, on one order at a time, in stages that go on from tick to tick.
type planner struct {
	owner audience.Owner
	// due are the units that need planning in this tick, of which so many have been served. used is the last round in which there were any.
	due    []ecs.Entity
	served int
	used   int64
	// yielded says that it has done all that it will in this tick.
	yielded bool
	// queue has the orders to work on, from head on.
	queue []*order
	head  int
	stage stage
	// next is how far the stage has got, in members or clusters.
	next int
	// fields go with the grounds for which they have been aimed at the goal.
	fields []*nav.Field
	aimed  []*course.Ground
	// search is nil unless one is under way.
	search *nav.Search
	// remaining is the cost of the course that the search is trying to beat, and points is room for its path.
	remaining float64
	points    []geom.Vec2
	// waited says that the next piece of work has been put off once.
	waited bool
	// changes is Steering.changes as the order's planning began, and margin the largest of its ships'.
	changes int
	margin  float64
	scratch course.Scratch
	// worked is the last round in which it worked on an order.
	worked int64
	// recurs says that that order will need planning again and again, as a patrol does.
	recurs bool
}

type stage uint8

const (
	checking  stage = iota // whether the plan still holds on a changed mesh
	gathering              // where the ships start
	leading                // a first stretch for each ship of a very large order
	splitting              // into clusters
	tracing                // a path for each cluster
	placing                // the formation
	planned
)

const (
	// manyShips is more than can be planned for in a tick or two.
	manyShips = 1000
	// manyClusters is how many searches cost about as much as a field.
	manyClusters = 32
)

// rest lets go of the memory that a large order took, once there has been no other for a while.
func (p *planner) rest(round int64) {
	const idleRounds, keptShips = 40, 256
	if p.head == len(p.queue) && !p.recurs && round > p.worked+idleRounds && cap(p.scratch.Starts) > keptShips {
		p.scratch, p.fields, p.aimed, p.due = course.Scratch{}, nil, nil, nil
	}
}

// review queues an order that ships are carrying out, if it needs planning.
func (s *Steering) review(o *order) {
	if !o.target.IsZero() && !s.track(o) {
		return
	}
	if o.stale {
		o.ready = false
	}
	if !o.queued && (o.stale || o.checked != s.changes) {
		p := s.plannerFor(o.ships[0].ship)
		o.queued, p.queue = true, append(p.queue, o)
	}
	s.keepTogether(o)
}

// track notes when what is followed has moved enough to plan again, and reports whether it is still there.
func (s *Steering) track(o *order) bool {
	at, there := motion.Locate(s.world, o.target, s.time.Now)
	if !there {
		for _, m := range o.ships {
			if h := s.helms.Get(m.ship); h != nil && h.order == o {
				s.conclude(m.ship, h, Blocked)
			}
		}
		return false
	}
	if finite(at.XY()) {
		if s.sight(o, at.XY()); o.approach {
			s.takeRanges(o)
		}
	}
	if !o.ready || !finite(at.XY()) || s.time.Now < o.planned+1 || len(o.group.Clusters) == 0 {
		return true
	}
	// From afar, a small move makes no difference yet. Each new plan costs bytes.
	nearest := math.Inf(1)
	for h := range s.carriers(o) {
		if !h.direct {
			nearest = min(nearest, h.at.Pos.Dist(o.to.Pos))
		}
	}
	o.planned = s.time.Now
	o.stale = o.stale || o.blind || at.XY().Dist(o.to.Pos) > max(o.group.Spacing/2, nearest/4)
	return true
}

func (s *Steering) planQueue() {
	p := s.planner
	for p.head < len(p.queue) && s.left() > 0 {
		o := p.queue[p.head]
		switch {
		case o.round != s.round: // no ship is left on it
			o.stale = o.stale || !o.ready
		case s.bulky(o) && !p.waited:
			p.waited, p.yielded = true, true
			return
		case !s.work(o):
			continue
		case p.stage != planned:
			p.stage, p.next = p.stage+1, 0
			continue
		}
		if o.queued, p.head = false, p.head+1; 2*p.head >= len(p.queue) {
			p.queue, p.head = slices.Delete(p.queue, 0, p.head), 0
		}
		p.stage, p.next = checking, 0
		s.room.endSearch(&p.search)
	}
}

// bulky reports whether the next piece of work may not fit in what is left of the tick.
// Such a piece waits for the next tick, but only once.
func (s *Steering) bulky(o *order) bool {
	p := s.planner
	whole := p.stage == gathering || p.stage == placing || p.stage == splitting && p.next == 0
	return whole && s.options.Budget-s.spent < min(2*len(o.ships), s.options.Budget/2)
}

// work does a piece of the present stage, and reports whether that is over.
func (s *Steering) work(o *order) bool {
	p := s.planner
	p.waited, p.worked = false, s.round
	p.recurs = o.after != nil || !o.target.IsZero()
	switch p.stage {
	case checking:
		return s.recheck(o)
	case gathering:
		s.gather(o)
	case leading:
		return len(o.ships) <= manyShips || len(o.Via) > 0 || !o.target.IsZero() || s.lead(o)
	case splitting:
		if p.next == 0 {
			o.group.Begin(&p.scratch)
			s.spent += len(o.ships) / 2
		}
		p.next = o.group.Split(&p.scratch, p.next)
		return p.next == len(o.ships)
	case tracing:
		return s.trace(o)
	case placing:
		if p.next++; !o.group.Place(&p.scratch, o.Face, p.next-1) {
			return false
		}
		s.keepPlaces(o)
		s.adapt(o)
		o.plan, o.ready, o.planned = o.plan+1, !o.stale, s.time.Now
		for _, m := range o.ships {
			if h := s.helms.Get(m.ship); h != nil && h.order == o && h.round == s.round {
				s.call(m.ship)
			}
		}
	case planned:
		o.checked = p.changes
	}
	return true
}

// gather finds where each ship will begin the order.
func (s *Steering) gather(o *order) {
	p, g := s.planner, &o.group
	o.stale, o.ready, p.changes, p.margin, p.aimed = false, false, s.changes, 0, p.aimed[:0]
	o.blind = false
	if at, there := motion.Locate(s.world, o.target, s.time.Now); there && finite(at.XY()) {
		o.to = nav.At(at)
	}
	g.Members = reserve(g.Members[:0], len(o.ships))[:len(o.ships)]
	p.scratch.Starts = slices.Grow(p.scratch.Starts[:0], len(o.ships))[:len(o.ships)]
	radius := 0.0
	for i := range o.ships {
		m, h := &g.Members[i], s.helms.Get(o.ships[i].ship)
		*m, o.ships[i].done = course.Member{}, false
		if h == nil || h.ground == nil {
			continue
		}
		if start, ok := h.startOf(o); ok {
			if h.led && h.order == o && !h.loose {
				start = s.onward(h, s.routes.Get(o.ships[i].ship))
			}
			m.Ground, p.scratch.Starts[i] = &h.ground.Ground, course.Start{At: start, Radius: h.radius}
			if role := s.roles.Get(o.ships[i].ship); role != nil {
				m.Role = role.Rank
			}
			radius, p.margin = max(radius, h.radius), max(p.margin, h.margin())
		}
	}
	g.Spacing, o.Leeway = max(cmp.Or(o.Spacing, 4*radius), 2*radius), cmp.Or(o.Leeway, radius)
	g.Shape, g.Abreast, g.Places = course.Shape(o.Shape), o.Abreast, o.Places
	if s.spent += len(o.ships) / 2; o.Together {
		s.shareGround(o)
	}
}

// shareGround has those who differ only in size take the way of the widest.
func (s *Steering) shareGround(o *order) {
	widest := map[agent]*helm{}
	kind := func(h *helm) agent { return agent{class: h.agent.class, team: h.agent.team, layer: h.agent.layer} }
	for h := range s.carriers(o) {
		if w := widest[kind(h)]; w == nil || h.radius > w.radius {
			widest[kind(h)] = h
		}
	}
	for i := range o.group.Members {
		if m := &o.group.Members[i]; m.Ground != nil {
			if w := widest[kind(s.helms.Get(o.ships[i].ship))]; w != nil {
				start := &s.planner.scratch.Starts[i]
				m.Ground, start.At = &w.ground.Ground, w.ground.Nearest(start.At)
			}
		}
	}
}

// adapt changes the places and lanes of a plan to suit the kind of order.
func (s *Steering) adapt(o *order) {
	for _, c := range o.group.Clusters {
		if o.approach {
			c.Spread = 0
			for _, i := range c.Members() {
				o.group.Members[i].Place = c.Goal()
			}
		} else if o.Together {
			o.group.Align(c, s.planner.margin)
		}
	}
}

// startOf returns where a ship will begin an order. ok is false if it no longer has it.
func (h *helm) startOf(o *order) (start nav.Point, ok bool) {
	if h.order == o && h.transit != nil {
		return h.ground.Nearest(nav.At(h.transit.Crossing.To)), true
	}
	if h.order == o {
		return h.at, true
	}
	i := slices.IndexFunc(h.tickets, func(t ticket) bool { return t.order.id == o.id })
	if i < 0 {
		return start, false
	}
	if i == 0 || i == 1 && h.interrupted() {
		if h.tickets[i].order == o {
			return h.at, true
		}
	}
	before := ticket{o.before, h.tickets[i].index}
	if h.tickets[i].order == o {
		before = h.tickets[i-1]
	}
	if b := before.order; b.ready && b.group.Members[before.index].Ground != nil {
		return h.ground.Nearest(b.group.Members[before.index].Place), true
	}
	return h.ground.Nearest(before.order.to), true
}
