package wire

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
)

// drawWithin favours zero and both ends.
func drawWithin(t *rapid.T, limit int64, label string) int64 {
	return rapid.OneOf(rapid.SampledFrom([]int64{0, limit, -limit}), rapid.Int64Range(-limit, limit)).Draw(t, label)
}

func drawFormat(t *rapid.T) *Format {
	tolerances := rapid.SliceOfN(rapid.Float64Range(0.1, 1000), 1, MaxBands).Draw(t, "tolerances")
	slices.Sort(tolerances)
	f, err := NewFormat(new(codec.Set), rapid.IntRange(1, MaxTickRate).Draw(t, "rate"), tolerances)
	equal(t, err, nil)
	return f
}

func drawLeg(t *rapid.T, g *Grain, pace Pace, tick int64) Leg {
	l := Leg{Tick: tick, Heading: uint16(drawWithin(t, 4095, "heading")) * HeadingStep}
	if rapid.Bool().Draw(t, "turns") {
		l.Turn = rapid.Int16().Draw(t, "turn")
	}
	for axis := range rapid.IntRange(2, 3).Draw(t, "axes") {
		if pace != Rest {
			l.Vel[axis] = int32(drawWithin(t, MaxVelocity/g.Velocity[pace], "velocity") * g.Velocity[pace])
		}
		l.Pos[axis] = drawWithin(t, MaxPosition/2/g.Grid(pace), "position")*g.Grid(pace) + Phase(l.Vel[axis], tick, g.Grid(pace))
	}
	return l
}

func drawTick(t *rapid.T, from int64) int64 {
	return from + rapid.Int64Range(0, 1<<32).Draw(t, "ticks")
}

// drive gives a leg a speed, which stays within the limit for so many ticks.
func drive(t *rapid.T, g *Grain, l *Leg, ticks int64) {
	l.Heading = uint16(drawWithin(t, 1<<14, "course") * CourseStep)
	l.Speed = int32(rapid.Int64Range(0, MaxSpeed/2/g.SpeedStep()).Draw(t, "speed") * g.SpeedStep())
	l.Accel = int32(drawWithin(t, MaxSpeed/2/(ticks+1), "accel"))
	if !l.Driven() {
		l.Heading = SnapHeading(l.Heading)
	}
}

// drawPlans returns plans after a tick, and the leg that the last one leads to.
func drawPlans(t *rapid.T, f *Format, leg Leg, tick int64) ([]Plan, Leg) {
	var plans []Plan
	g := &f.Grains[0]
	for _, delay := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.Int64Range(1, f.Lead()), 0, int(min(3, f.Lead())), rapid.ID).Draw(t, "delays"))) {
		pace := Pace(rapid.IntRange(0, int(Rest)).Draw(t, "pace"))
		next := drawLeg(t, g, pace, tick+delay)
		if rapid.Bool().Draw(t, "driven") {
			drive(t, g, &next, f.Lead())
		}
		if rapid.Bool().Draw(t, "falls") {
			next.Arc = drawArc(t, 1000)
		}
		plans, leg = append(plans, g.PlanFor(&leg, &next, pace)), next
	}
	return plans, leg
}

func TestWholeMotionRoundTrips(t *testing.T) {
	for pace := Erratic; pace <= Rest; pace++ {
		rapid.Check(t, func(t *rapid.T) {
			f := drawFormat(t)
			m := Whole{Mode: Mode{Placed: true, Faces: rapid.Bool().Draw(t, "faces"), Band: uint8(rapid.IntRange(0, len(f.Grains)-1).Draw(t, "band"))}}
			m.Leg = drawLeg(t, &f.Grains[m.Band], pace, drawTick(t, 0))
			tick, last := m.Tick+rapid.Int64Range(0, 1<<15).Draw(t, "age"), m.Leg
			if m.Band == 0 && rapid.Bool().Draw(t, "driven") {
				drive(t, &f.Grains[0], &m.Leg, tick-m.Tick)
			}
			if rapid.Bool().Draw(t, "falls") {
				m.Arc = drawArc(t, 1.0/(1<<16))
			}
			if m.Band == 0 && rapid.Bool().Draw(t, "rides") {
				m.Parent = rapid.Uint32Range(1, MaxID).Draw(t, "parent")
			} else if m.Band == 0 {
				m.Plans, last = drawPlans(t, f, m.Leg, tick)
			}
			origin := Origin{[2]int64{drawWithin(t, MaxPosition, "x"), drawWithin(t, MaxPosition, "y")}, rapid.IntRange(0, 63).Draw(t, "reach")}
			var w bitio.Writer
			origin.Write(&w)
			f.WriteWhole(&w, &m, &origin, tick)

			r := readerOf(&w)
			var gotOrigin Origin
			var got Whole
			gotOrigin.Read(r)
			f.ReadWhole(r, &got, new(motion.Spin), &gotOrigin, tick)
			// What makes no difference to the pose is left out.
			if m.Faces && m.Advancing() {
				m.Heading, m.Turn = 0, 0
			}
			if !m.Curved() {
				m.Tick, m.Pos, m.Heading = tick, m.At(tick), m.HeadingAt(tick)
			}
			equal(t, []any{r.Err(), r.Pos(), gotOrigin, got}, []any{nil, w.Len(), origin, m})
			if len(m.Plans) > 0 {
				_, ok := f.Grains[0].Advance(&got.Leg, got.Plans, tick+f.Lead())
				equal(t, []any{ok, got.Leg}, []any{true, last})
			}
		})
	}
}

func TestRebasedMotionIsCloseAndItsPlansLeadToTheSameLegs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFormat(t)
		g := &f.Grains[0]
		m := Whole{Leg: drawLeg(t, g, Steady, 0)}
		tick := rapid.Int64Range(1, 1000).Draw(t, "tick")
		drive(t, g, &m.Leg, tick+f.Lead())
		plans, last := drawPlans(t, f, m.Leg, tick)
		exact, untouched := m.At(tick), slices.Clone(plans)
		m.Plans = plans
		f.Rebase(&m, tick, new([]Plan))
		for axis := range 3 {
			off := m.Pos[axis] - exact[axis]
			equal(t, m.Tick == tick && max(off, -off) <= g.Resting/2, true)
		}
		if len(plans) > 0 {
			g.Advance(&m.Leg, m.Plans, tick+f.Lead())
			equal(t, []any{m.Leg, plans}, []any{last, untouched})
		}
	})
}

func TestPlansOutOfPlaceAreRefused(t *testing.T) {
	f := gameFormat(t)
	for _, c := range []struct {
		ticks []int64
		mode  Mode
	}{{[]int64{3, 3}, Mode{Placed: true}}, {[]int64{f.Lead() + 1}, Mode{Placed: true}}, {[]int64{1}, Mode{}}, {[]int64{1}, Mode{Placed: true, Band: 1}}} {
		var plans []Plan
		for _, tick := range c.ticks {
			plans = append(plans, Plan{Tick: tick, Pace: Rest})
		}
		var w bitio.Writer
		f.WritePlans(&w, plans, 0)
		r := readerOf(&w)
		f.ReadPlans(r, &Whole{Mode: c.mode}, 0)
		equal(t, r.Err(), errPlan)
	}
}

func TestNoPositionTakesTwoBits(t *testing.T) {
	var w bitio.Writer
	var got Whole
	f := gameFormat(t)
	f.WriteWhole(&w, &Whole{Leg: Leg{Pos: [3]int64{1, 2, 3}}, Mode: Mode{Faces: true, Band: 1}}, &Origin{}, 9)
	f.ReadWhole(readerOf(&w), &got, new(motion.Spin), &Origin{}, 9)
	equal(t, []any{w.Len(), got}, []any{2, Whole{Leg: Leg{Tick: 9}}})
}

func TestCorrectionsReachTheirTarget(t *testing.T) {
	for pace := Erratic; pace <= Rest; pace++ {
		rapid.Check(t, func(t *rapid.T) {
			g := rapid.SampledFrom(drawFormat(t).Grains).Draw(t, "grain")
			leg := drawLeg(t, &g, Pace(rapid.IntRange(0, int(Rest)).Draw(t, "pace")), drawTick(t, 0))
			target := drawLeg(t, &g, pace, drawTick(t, leg.Tick))
			keepsTurning := rapid.Bool().Draw(t, "keeps turning")
			if keepsTurning {
				target.Heading, target.Turn = SnapHeading(leg.HeadingAt(target.Tick)), leg.Turn
			}
			sent := g.Between(&leg, &target, pace, false)
			var w bitio.Writer
			sent.Write(&w)

			r := readerOf(&w)
			got := Correction{Pos: [3]int64{1, 1, 1}, Vel: [3]int64{1, 1, 1}}
			got.Read(r)
			ok := g.Apply(&leg, &got, target.Tick, false)
			equal(t, []any{r.Err(), r.Pos(), ok, leg, keepsTurning && got.Turns}, []any{nil, w.Len(), true, target, false})
		})
	}
}

func TestLegsPastTheLimitsAreRefused(t *testing.T) {
	f := gameFormat(t)
	g := &f.Grains[0]
	for name, leg := range map[string]Leg{
		"far":              {Pos: [3]int64{0, (MaxPosition/g.Resting + 1) * g.Resting}},
		"fast":             {Vel: [3]int32{MaxVelocity + 2}},
		"before time zero": {Tick: -1, Speed: 1},
		"yet to start":     {Tick: 10, Speed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var w bitio.Writer
			f.WriteWhole(&w, &Whole{Leg: leg, Mode: Mode{Placed: true}}, &Origin{}, 9)
			r := readerOf(&w)
			f.ReadWhole(r, new(Whole), new(motion.Spin), &Origin{}, 9)
			equal(t, r.Err(), ErrLeg)
		})
	}
	// The larger of each pair wraps to zero.
	for _, c := range []Correction{{Pos: [3]int64{MaxPosition}}, {Pos: [3]int64{1 << 62}}, {Vel: [3]int64{MaxVelocity}}, {Vel: [3]int64{1 << 32}}} {
		equal(t, g.Apply(new(Leg), &c, 1, false), false)
	}

	var w bitio.Writer
	f.WriteWhole(&w, &Whole{Mode: Mode{Placed: true, Band: 2}}, &Origin{}, 0)
	r := readerOf(&w)
	(&Format{Grains: f.Grains[:2]}).ReadWhole(r, new(Whole), new(motion.Spin), &Origin{}, 0)
	equal(t, r.Err(), ErrLeg)

	w.Reset()
	(&Origin{Pos: [2]int64{0, math.MinInt64}}).Write(&w)
	r = readerOf(&w)
	new(Origin).Read(r)
	refused(t, r.Err(), "origin out of range")

	w.Reset()
	w.Bits(1<<headingBits, headingBits+1)
	w.Int(math.MaxInt16+2, 9)
	r = readerOf(&w)
	readHeading(r)
	equal(t, r.Err(), ErrLeg)
}

func TestDivideRoundsHalvesUpward(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawWithin(t, 1<<60, "a"), rapid.Int64Range(1, MaxVelocity).Draw(t, "b")
		equal(t, Divide(a, b), new(big.Int).Div(big.NewInt(2*a+b), big.NewInt(2*b)).Int64())
	})
	equal(t, []int64{Divide(5, 10), Divide(-5, 10), Divide(-6, 10), Divide(1, 3), Divide(-2, 3)}, []int64{1, 0, -1, 0, -1})
}

func TestMotionIsInTheGamesUnits(t *testing.T) {
	f := gameFormat(t)
	leg := Leg{Tick: 30, Pos: [3]int64{15_000, -500, 100}, Vel: [3]int32{0, -1000, 500}, Heading: 16384, Turn: 8192}
	want := motion.Leg{Start: 1.5, Position: geom.Vec3{X: 1.5, Y: -0.05, Z: 0.01}, Velocity: geom.Vec3{Y: -2, Z: 1}, Heading: math.Pi / 2, TurnRate: 5 * math.Pi}
	equal(t, f.Motion(&leg, false), want)
	want.Heading, want.TurnRate = -math.Pi/2, 0
	equal(t, f.Motion(&leg, true), want)
	leg.Vel[1] = 0
	equal(t, f.Motion(&leg, true).Heading, math.Pi/2)
}
