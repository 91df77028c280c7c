// Package pilot decides how a ship gets to its next waypoint, and writes that as legs.
//
// Every plan ends at rest on its waypoint, over ground that has been checked. The next plan
// replaces the braking, so a ship whose planning is late or fails has somewhere safe to stop.
package pilot

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Limits are a motor's, all positive. They are a plain value.
type Limits struct{ Speed, Accel, TurnRate float64 }

// Braking returns the distance that it takes to stop from a speed.
func (l Limits) Braking(speed float64) float64 { return speed * speed / (2 * l.Accel) }

// Ground says where a ship's centre may go.
type Ground interface {
	// Clear reports whether all of a straight line is on the ground.
	Clear(from, to geom.Vec2) bool
}

// Pilot plans for one ship at a time. A Plan that it returns is valid until its next
// call. It is not safe to share.
type Pilot struct {
	Limits Limits
	// Ground is nil in open space. No obstacle on it is thinner than twice Radius.
	Ground Ground
	Radius float64
	// Hurried has it take a turn at full speed if that is safe, and else one on the spot.
	// A ship at rest then always turns on the spot, which needs no look at the ground.
	Hurried bool
	// Tried counts the manoeuvres that have been simulated.
	Tried int

	plans [len(slower) + 2]Plan
}

// slower are the shares of its speed at which a ship tries a turn.
var slower = [...]float64{1, 0.7, 0.45, 0.25, 0.1}

// Steer returns the quickest plan from a state, past via, to rest on a waypoint, or nil if none is safe.
//
// via is where the ship is, or else a point dead ahead that it has room to stop on. seen says
// that the line from via to the waypoint is known to be clear. If it is, and the ship is at rest
// or via is ahead, there is always a plan.
func (p *Pilot) Steer(from *motion.Leg, via, to geom.Vec2, seen bool) *Plan {
	var tried [len(p.plans)]*Plan
	open := tried[:0]
	if plan := &p.plans[0]; to != via && (!p.Hurried || from.Speed > 0) {
		angle, ok := p.turning(plan, FullSpeed, from, via, to, p.Limits.Speed)
		far := 2 * (p.Limits.Braking(p.Limits.Speed) + angle*p.Limits.Speed/p.Limits.TurnRate)
		switch {
		case ok && !p.Hurried && (angle > math.Pi/2 || to.Sub(plan.out).Len() < far):
			open = append(open, plan)
		case ok && p.safe(plan, via, seen):
			return plan // up to a right angle and on a long way, every bit of speed is progress
		}
		useful := p.useful(from.Speed, to.Sub(via).Len())
		for i, share := range slower {
			if p.Hurried || share*useful == p.Limits.Speed {
				continue
			}
			if _, ok := p.turning(&p.plans[i+1], SlowDown, from, via, to, share*useful); ok {
				open = append(open, &p.plans[i+1])
			}
		}
	}
	open = append(open, p.onTheSpot(&p.plans[len(p.plans)-1], from, via, to))

	for len(open) > 0 {
		best := 0
		for i, plan := range open {
			if plan.Duration() < open[best].Duration() {
				best = i
			}
		}
		if p.safe(open[best], via, seen) {
			return open[best]
		}
		open = append(open[:best], open[best+1:]...)
	}
	return nil
}

// useful returns the speed to measure slower turns by. On a short way that is not the top
// speed, but one that the ship has or can reach, and can nearly stop from.
func (p *Pilot) useful(speed, distance float64) float64 {
	peak := math.Sqrt(p.Limits.Accel * distance)
	return min(p.Limits.Speed, max(speed, peak), 1.35*peak)
}

func (p *Pilot) turning(plan *Plan, m Manoeuvre, from *motion.Leg, via, to geom.Vec2, speed float64) (angle float64, ok bool) {
	p.Tried++
	plan.begin(p.Limits, from)
	plan.run(via, speed)
	plan.Manoeuvre, plan.passes = m, plan.Duration()
	angle, ok = plan.swing(to, speed)
	return angle, ok && plan.finish(to)
}

func (p *Pilot) onTheSpot(plan *Plan, from *motion.Leg, via, to geom.Vec2) *Plan {
	p.Tried++
	plan.begin(p.Limits, from)
	plan.run(via, 0)
	plan.Manoeuvre, plan.passes = OnTheSpot, plan.Duration()
	plan.brake()
	if way := to.Sub(plan.end.Position.XY()); way != (geom.Vec2{}) {
		plan.spin(way.Angle())
	}
	plan.finish(to)
	return plan
}

// Stop returns the plan to brake on a straight line, or nil if that would leave the ground.
func (p *Pilot) Stop(from *motion.Leg) *Plan {
	plan := &p.plans[0]
	plan.begin(p.Limits, from)
	plan.brake()
	if from.Speed > 0 && p.Ground != nil && !p.Ground.Clear(from.Position.XY(), plan.end.Position.XY()) {
		return nil
	}
	return plan
}

// Face returns the plan for a ship at rest to turn to a heading.
func (p *Pilot) Face(from *motion.Leg, heading float64) *Plan {
	plan := &p.plans[0]
	plan.begin(p.Limits, from)
	plan.spin(heading)
	return plan
}

// safe reports whether a plan stays on the ground, from via on.
func (p *Pilot) safe(plan *Plan, via geom.Vec2, seen bool) bool {
	if p.Ground == nil {
		return true
	}
	if plan.out != via {
		seen = false
		if plan.Manoeuvre == OnTheSpot && !p.Ground.Clear(via, plan.out) {
			return false
		}
	}
	for i := range plan.count - 1 { // the last leg is straight
		if leg := &plan.legs[i]; leg.TurnRate != 0 && !p.Safe(leg, leg.Start, plan.legs[i+1].Start) {
			return false
		}
	}
	return seen || p.Ground.Clear(plan.out, plan.end.Position.XY())
}

// Safe reports whether a leg stays on the ground between two times.
func (p *Pilot) Safe(leg *motion.Leg, from, to float64) bool {
	if p.Ground == nil || !leg.Driven() {
		return true
	}
	angle := math.Abs(leg.TurnRate) * (to - from)
	if angle < 1e-6 {
		return p.Ground.Clear(leg.PositionAt(from).XY(), leg.PositionAt(to).XY())
	}
	const widest, narrowest = math.Pi / 2, math.Pi / 90
	bend := max(leg.SpeedAt(from), leg.SpeedAt(to)) / math.Abs(leg.TurnRate)
	pieces := math.Ceil(angle / max(narrowest, min(widest, 2*math.Sqrt(p.Radius/bend))))
	a := tangentAt(leg, from)
	for i := 1.0; i <= pieces; i++ {
		b := tangentAt(leg, from+(to-from)*i/pieces)
		if !p.curveClear(leg, a, b, 2) {
			return false
		}
		a = b
	}
	return true
}

// tangent is where a leg is at a time, and which way it goes.
type tangent struct {
	time      float64
	at, ahead geom.Vec2
}

func tangentAt(leg *motion.Leg, t float64) tangent {
	at := leg.Position
	if t != leg.Start {
		at = leg.PositionAt(t)
	}
	return tangent{t, at.XY(), geom.Direction(leg.HeadingAt(t))}
}

// curveClear tests a piece of a curve, which lies in the triangle of its chord and its two tangents.
// If the sides are clear, and the triangle is too thin to hold an obstacle, so is the curve.
// If they are not, it looks at the halves, up to a depth.
func (p *Pilot) curveClear(leg *motion.Leg, a, b tangent, depth int) bool {
	chord := b.at.Sub(a.at)
	apex := a.at.Add(a.ahead.Scale(max(0, min(chord.Len(), cross(chord, b.ahead)/cross(a.ahead, b.ahead)))))
	if p.Ground.Clear(a.at, b.at) && p.Ground.Clear(a.at, apex) && p.Ground.Clear(apex, b.at) {
		return true
	}
	if depth == 0 {
		return false
	}
	middle := tangentAt(leg, (a.time+b.time)/2)
	return p.curveClear(leg, a, middle, depth-1) && p.curveClear(leg, middle, b, depth-1)
}

func cross(a, b geom.Vec2) float64 { return a.X*b.Y - a.Y*b.X }
