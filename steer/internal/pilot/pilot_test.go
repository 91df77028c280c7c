package pilot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// rocks is ground with round obstacles.
type rocks []rock

type rock struct {
	at     geom.Vec2
	radius float64
}

func (r rocks) Clear(from, to geom.Vec2) bool {
	way := to.Sub(from)
	for _, each := range r {
		share := max(0, min(1, each.at.Sub(from).Dot(way)/max(way.Dot(way), 1e-300)))
		if from.Add(way.Scale(share)).Sub(each.at).Len() < each.radius {
			return false
		}
	}
	return true
}

// flaw returns what is wrong with a route that should lead from a state to rest on a goal.
func flaw(r *motion.Route, limits Limits, from motion.Leg, goal geom.Vec2) error {
	before, turned := from, 0.0
	for i, leg := range r.Legs() {
		switch {
		case before.PositionAt(leg.Start).Sub(leg.Position).Len() > 1e-3:
			return fmt.Errorf("leg %d jumps from %v to %v", i, before.PositionAt(leg.Start), leg.Position)
		case math.Abs(geom.WrapAngle(before.HeadingAt(leg.Start)-leg.Heading)) > 1e-6, math.Abs(before.SpeedAt(leg.Start)-leg.Speed) > 1e-5:
			return fmt.Errorf("leg %d does not take over heading and speed: %+v after %+v", i, leg, before)
		case leg.Speed > limits.Speed*(1+1e-6), math.Abs(leg.Accel) > limits.Accel, math.Abs(leg.TurnRate) > limits.TurnRate:
			return fmt.Errorf("leg %d exceeds the limits: %+v", i, leg)
		}
		turned += math.Abs(before.TurnRate) * (leg.Start - before.Start)
		before = leg
	}
	if turned > math.Pi+1e-6 {
		return fmt.Errorf("it turns by %g", turned)
	}
	if before.Position.XY() != goal || before.Driven() || before.TurnRate != 0 {
		return fmt.Errorf("it ends with %+v", before)
	}
	return nil
}

func TestSweep(t *testing.T) {
	chosen := map[Manoeuvre]int{}
	var route motion.Route
	for _, top := range []float64{0.5, 5, 20, 100} {
		for _, accel := range []float64{0.5, 2, 50} {
			for _, degrees := range []float64{5, 30, 90, 1000} {
				p := Pilot{Limits: Limits{top, accel, degrees * math.Pi / 180}}
				for _, share := range []float64{0, 0.3, 1} {
					for _, distance := range []float64{0, 0.01, 1, 5, 30, 300, 1e4} {
						for bearing := -180.0; bearing <= 180; bearing += 15 {
							from := motion.Leg{Start: 30 * 86400, Position: geom.V(100, -50), Heading: 1, Speed: share * top}
							goal := from.Position.XY().Add(geom.Direction(1 + bearing*math.Pi/180).Scale(distance))
							plan := p.Steer(&from, from.Position.XY(), goal, false)
							route.Clear()
							plan.Commit(&route)
							chosen[plan.Manoeuvre]++
							bound := from.Speed/accel + math.Pi/p.Limits.TurnRate + (distance+p.Limits.Braking(from.Speed))/top + top/accel
							if err := flaw(&route, p.Limits, from, goal); err != nil || plan.Duration() > bound+1e-6 {
								t.Fatalf("%+v at %g to %g m, %g°: %v, in %g s of at most %g", p.Limits, from.Speed, distance, bearing, err, plan.Duration(), bound)
							}
						}
					}
				}
			}
		}
	}
	t.Log(chosen)
	for _, m := range []Manoeuvre{FullSpeed, SlowDown, OnTheSpot} {
		if chosen[m] < 100 {
			t.Errorf("manoeuvre %d was chosen %d times", m, chosen[m])
		}
	}
}

// corner returns a ship that is on its way to a point dead ahead, and the waypoint after that.
func corner(random *rand.Rand) (limits Limits, from motion.Leg, via, to geom.Vec2) {
	limits = Limits{1 + 19*random.Float64(), 0.5 + 5*random.Float64(), 0.2 + 3*random.Float64()}
	from = motion.Leg{Heading: 6*random.Float64() - 3, Speed: limits.Speed * min(1, 1.3*random.Float64())}
	if random.IntN(2) == 0 {
		via = geom.Direction(from.Heading).Scale(limits.Braking(from.Speed) * (1 + random.Float64()))
	}
	return limits, from, via, via.Add(geom.Direction(7 * random.Float64()).Scale(100 * random.Float64() * random.Float64()))
}

func TestTheQuickestWins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		limits, from, via, to := corner(random)
		p := Pilot{Limits: limits}
		took := p.Steer(&from, via, to, false).Duration()
		var other Plan
		best := p.onTheSpot(&other, &from, via, to).Duration()
		for _, share := range slower {
			speed := share * p.useful(from.Speed, to.Sub(via).Len())
			if _, ok := p.turning(&other, SlowDown, &from, via, to, speed); ok {
				best = min(best, other.Duration())
			}
		}
		if took > best*1.001 {
			t.Fatalf("%+v from %+v via %v to %v takes %g s, where %g would do", limits, from, via, to, took, best)
		}
	}
}

func TestPlansStayOnTheGround(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	refused, changed := 0, 0
	for range 4000 {
		limits, from, via, to := corner(random)
		var ground rocks
		for len(ground) < 12 {
			r := rocks{{via.Add(geom.Direction(7 * random.Float64()).Scale(25 * random.Float64())), 0.5 + random.Float64()}}
			if r.Clear(geom.Vec2{}, via) && r.Clear(via, to) {
				ground = append(ground, r...)
			}
		}
		free := (&Pilot{Limits: limits}).Steer(&from, via, to, true).Duration()
		plan := (&Pilot{Limits: limits, Ground: ground, Radius: 0.5}).Steer(&from, via, to, true)
		if plan == nil {
			if refused++; via != (geom.Vec2{}) {
				t.Fatalf("no plan from %+v, though it can stop on %v", from, via)
			}
			continue
		}
		if plan.Duration() != free {
			changed++
		}
		var route motion.Route
		plan.Commit(&route)
		if err := flaw(&route, limits, from, to); err != nil {
			t.Fatal(err)
		}
		for time := 0.0; time < plan.Duration(); time += 0.02 {
			leg, _ := route.At(time)
			if at := leg.PositionAt(time).XY(); !ground.Clear(at, at) {
				t.Fatalf("%+v from %+v via %v to %v is in a rock after %g s", limits, from, via, to, time)
			}
		}
	}
	if refused == 0 || changed < 400 {
		t.Errorf("the rocks refused %d plans and changed %d", refused, changed)
	}
}

func TestACornerCostsTwoLegs(t *testing.T) {
	p := Pilot{Limits: Limits{5, 2, math.Pi / 2}}
	var route motion.Route
	via := geom.Vec2{X: 100}
	brake := p.Steer(&motion.Leg{}, geom.Vec2{}, via, true).Commit(&route)
	before := len(route.Legs())
	leg, _ := route.At(brake)
	p.Steer(&leg, via, geom.Vec2{X: 200, Y: 50}, true).Commit(&route)
	if before != 4 || len(route.Legs()) != 6 {
		t.Errorf("%d legs, then %d: %+v", before, len(route.Legs()), route.Legs())
	}
}
