package steer

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/pilot"
)

// The ground sets the pace of a unit's own clock. A ship is piloted as if all ground were alike, and each stretch of
// its plan is then played faster or slower. That keeps the track, and so all that has been checked of it.

// share is how fast a route is played, from a time on. The names of its fields are in saves.
type share struct{ From, Speed float64 }

func (h *helm) shareAt(t float64) float64 {
	for i := len(h.shares) - 1; i >= 0; i-- {
		if h.shares[i].From <= t {
			return h.shares[i].Speed
		}
	}
	return 1
}

// state returns a ship's at a time, as its pilot sees it.
func (h *helm) state(route *motion.Route, t float64) motion.Leg {
	return played(state(route, t), 1/h.shareAt(t))
}

// played returns a leg that takes the same track so many times as fast.
func played(leg motion.Leg, speed float64) motion.Leg {
	leg.Speed *= speed
	leg.TurnRate *= speed
	leg.Accel *= speed * speed
	return leg
}

// commit puts a plan that starts at a time in a ship's route, and returns when it passes the point before its turn.
func (s *Steering) commit(h *helm, plan *pilot.Plan, route *motion.Route, start float64) (passes float64) {
	h.nextLeg, passes = math.Inf(-1), start+plan.Passes()
	h.shares = slices.DeleteFunc(h.shares, func(each share) bool { return each.From >= start })
	for len(h.shares) > 1 && h.shares[1].From <= s.time.Now {
		h.shares = slices.Delete(h.shares, 0, 1)
	}
	if !h.ground.varied {
		if len(h.shares) > 0 {
			h.shares = append(h.shares, share{start, 1})
		}
		h.brake = plan.Commit(route)
		h.rest = route.End()
		return passes
	}
	p := playback{helm: h, route: route, at: s.foresee(h, route, start), clock: start}
	s.nominal.Clear()
	p.marks = [2]float64{plan.Commit(&s.nominal), passes}
	legs := s.nominal.Legs()
	for i := range len(legs) - 1 {
		p.play(&legs[i], legs[i+1].Start)
	}
	rest := legs[len(legs)-1]
	p.pass(rest.Start, math.Inf(1), 1)
	rest.Start = p.clock
	route.Add(rest)
	h.brake, h.rest = p.times[0], route.End()
	return p.times[1]
}

// playback writes the legs of a plan into a route, at the speeds of the ground.
type playback struct {
	*helm
	route *motion.Route
	// at is where the legs so far end, and clock is when.
	at    nav.Point
	clock float64
	// marks are times of the plan, and times is what they have become.
	marks, times [2]float64
}

// pass moves the clock on by a span of the plan.
func (p *playback) pass(from, to, speed float64) {
	for i, mark := range p.marks {
		if mark >= from-1e-9 && mark < to {
			p.times[i] = p.clock + max(0, mark-from)/speed
		}
	}
	if to < never {
		p.clock += (to - from) / speed
	}
}

func (p *playback) play(leg *motion.Leg, end float64) {
	mesh := p.ground.Mesh
	for t := leg.Start; t < end; {
		// A curve is looked at in chords.
		until := min(end, t+chordAngle/math.Abs(leg.TurnRate))
		to := leg.PositionAt(until).XY()
		speed, reached := mesh.SpeedAlong(p.at, to)
		*p.ground.Steps += 4
		if speed == 0 {
			speed, reached.Pos = cmp.Or(mesh.SpeedAt(p.at), 1), to
		}
		// A change that is nearer than this is not worth a leg.
		way, whole := max(reached.Pos.Dist(p.at.Pos), p.radius/2), to.Dist(p.at.Pos)
		if way < whole-p.radius/2 {
			until = timeAlong(leg, t, until, way/whole)
		}
		piece := played(leg.From(t), speed)
		piece.Start = p.clock
		p.route.Add(pilot.Unbroken(p.route, &piece))
		if speed != p.shareAt(p.clock) {
			p.shares = append(p.shares, share{p.clock, speed})
		}
		p.pass(t, until, speed)
		t, p.at = until, p.ground.Move(p.at, leg.PositionAt(until).XY())
	}
}

const chordAngle = math.Pi / 12

// timeAlong returns when a leg has made a share of its way between two times.
func timeAlong(leg *motion.Leg, from, to, share float64) float64 {
	first, last := leg.SpeedAt(from), leg.SpeedAt(to)
	then := math.Sqrt(first*first + share*(last*last-first*first))
	return from + (to-from)*share*(first+last)/(first+then)
}

// foresee returns where a ship's route has it at a time, on the right storey.
func (s *Steering) foresee(h *helm, route *motion.Route, t float64) nav.Point {
	if !h.ground.Storeys() || route.Len() == 0 {
		return nav.Point{Pos: state(route, t).Position.XY()}
	}
	at, clock := h.at, s.time.Now
	for i := route.Index(clock); ; {
		leg := route.Leg(i)
		at = h.ground.Move(at, leg.PositionAt(clock).XY())
		if s.spent += 2; clock >= t {
			return at
		}
		next := min(t, clock+chordAngle/math.Abs(leg.TurnRate))
		if start := route.NextStart(leg.Start); start <= next {
			i++
			next = start
		}
		clock = next
	}
}

// restingPlace returns where a ship's route ends, or where a loose unit is.
func (s *Steering) restingPlace(h *helm, route *motion.Route) nav.Point {
	if h.loose {
		return h.at
	}
	last, _ := route.At(route.End())
	at := s.foresee(h, route, max(s.time.Now, last.Start))
	at.Pos = last.Position.XY()
	return at
}
