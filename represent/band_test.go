package represent_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
)

func TestDistanceIsToTheNearestViewer(t *testing.T) {
	s := newStage(t, represent.Options{})
	es := s.spawn(s.meshes(), 5, 85, 50, math.NaN())
	check(s.SetViewers(represent.Viewer{}, represent.Viewer{Position: geom.Vec3{X: 97, Z: 5}}))
	s.run(1)
	s.expect(es, "high", "medium", "", "")
	if a, b := s.detail(es[0]).Distance, s.detail(es[1]).Distance; a != 5 || b != 13 {
		t.Errorf("the distances are %v and %v, want 5 and 13", a, b)
	}
	check(s.SetViewers())
	s.run(1)
	s.expect(es, "", "", "", "")
}

func TestFrustumAgreesWithProjection(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func() geom.Vec3 { return geom.Vec3{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()} }
	s := newStage(t, represent.Options{})
	es, seen := s.spawn(s.meshes(), make([]float64, 200)...), 0
	for round := range 100 {
		turn := geom.Quat{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64(), W: r.NormFloat64()}.Unit()
		v := represent.Viewer{
			Position: random(), Forward: turn.Rotate(geom.V(3, 0)), Up: turn.Rotate(geom.Vec3{X: 1, Z: 2}),
			FOV: 0.2 + 2.5*r.Float64(), Aspect: 0.5 + 2*r.Float64(),
		}
		if round%2 == 0 {
			v.FOV, v.Height = 0, 1+3*r.Float64()
		}
		check(s.SetViewers(v))
		for _, e := range es {
			s.drawn(e).Position = random()
		}
		s.run(1)
		for _, e := range es {
			p := turn.Inverse().Rotate(s.drawn(e).Position.Sub(v.Position))
			top := v.Height/2 + p.X*math.Tan(v.FOV/2)
			want := p.X >= 0 && math.Abs(p.Z) <= top && math.Abs(p.Y) <= top*v.Aspect
			if s.detail(e).InView != want {
				t.Fatalf("%+v sees %v: %v, want %v", v, s.drawn(e).Position, !want, want)
			} else if want {
				seen++
			}
		}
	}
	if seen < 1000 {
		t.Errorf("only %d points were in view", seen)
	}
}

func TestViewTakesInRadiusScaleAndEveryViewer(t *testing.T) {
	s := newStage(t, represent.Options{})
	style := s.meshes()
	style.Radius = 2
	es := s.spawn(style, 11.9, 12.1, 15.9, 30)
	ecs.Set(s.world, es[2], motion.DrawnScale{Factor: geom.Vec3{X: 1, Y: -3, Z: 1}})
	check(s.SetViewers(
		represent.Viewer{Position: geom.Vec3{Z: 5}, Forward: geom.Vec3{Z: -1}, Height: 10, Aspect: 2},
		represent.Viewer{Position: geom.V(25, 500), Forward: geom.V(0, -1), Height: 10, Aspect: 1},
	))
	s.run(1)
	for i, want := range []bool{true, false, true, true} {
		if got := s.detail(es[i]).InView; got != want {
			t.Errorf("entity %d is in view: %v, want %v", i, got, want)
		}
	}
}

func TestBandsAreShorterOutOfView(t *testing.T) {
	s := newStage(t, represent.Options{})
	check(s.SetViewers(represent.Viewer{Forward: geom.V(1, 0)}))
	style := s.meshes()
	style.High.Unseen, style.Low.Unseen = 2, 15
	es := s.spawn(style, 1, 5, 16, 39, 40, -1, -5, -16)
	style = s.meshes()
	style.DistanceOnly = true
	blind := s.spawn(style, -5, -16, -39)
	s.run(1)
	s.expect(es, "high", "high", "medium", "low", "", "high", "medium", "")
	s.expect(blind, "high", "medium", "low")
	if !s.detail(blind[0]).InView {
		t.Error("with DistanceOnly, an entity behind the viewer does not count as in view")
	}
	for i, term := range []ecs.Term{ecs.All[lod.High](), ecs.All[lod.Medium](), ecs.All[lod.Low](), ecs.All[lod.Off]()} {
		if got, want := ecs.NewQuery(s.world, term).Count(), []int{4, 3, 2, 2}[i]; got != want {
			t.Errorf("a query finds %d entities tagged %v, want %d", got, lod.Level(i), want)
		}
	}
}

func TestSignificanceIsContinuous(t *testing.T) {
	s := newStage(t, represent.Options{})
	e := s.spawn(s.meshes(), 0)[0]
	for x := 0.0; x < 50; x += 0.25 {
		s.moveTo(e, x)
		if got, want := s.detail(e).Significance, max(3-x/10, 2-x/20, 0); !near(got, want) {
			t.Fatalf("at %v the significance is %v, want %v", x, got, want)
		}
	}
}

func TestHysteresisAndHold(t *testing.T) {
	s := newStage(t, represent.Options{})
	style := s.meshes()
	style.Hysteresis, style.Hold = 0, 0
	es := s.spawn(style, 10.5)
	for _, step := range []struct {
		x      float64
		frames int
		want   string
	}{{10.5, 1, "medium"}, {9.9, 1, "high"}, {10.9, 500, "high"}, {11.1, 64, "high"}, {11.1, 1, "medium"}, {10.1, 500, "medium"}, {99, 65, ""}} {
		s.drawn(es[0]).Position.X = step.x
		s.run(step.frames)
		s.expect(es, step.want)
		if got := s.detail(es[0]).Significance; (step.want == "high") != (got >= 2) {
			t.Errorf("in the band %q the significance is %v", step.want, got)
		}
	}
}

func TestWeavingChangesTheBandAtMostOnce(t *testing.T) {
	// The edges are those of the three bands, and then a side of the frustum.
	for _, edge := range []geom.Vec3{geom.V(10, 0), geom.V(20, 0), geom.V(40, 0), geom.V(5, 5)} {
		for _, amplitude := range []float64{0.1, -0.1, 1, -1, 3, -3} {
			for _, crossings := range []float64{2, 4} {
				s := newStage(t, represent.Options{})
				check(s.SetViewers(represent.Viewer{Forward: geom.V(1, 0), Aspect: 1}))
				style := s.meshes()
				style.Hysteresis, style.Hold, style.High.Unseen = 0, 0, 1
				e := s.spawn(style, 0)[0]
				s.drawn(e).Position = edge
				var levels []lod.Level
				for range 10 * 64 {
					s.moveTo(e, edge.X+amplitude*math.Cos(s.time.Now*math.Pi*crossings))
					levels = append(levels, s.tags.Of(e))
				}
				if levels = slices.Compact(levels); len(levels) > 2 || amplitude > 0 && edge.Y == 0 && len(levels) < 2 {
					t.Errorf("weaving by %v round %v, %v times a second, went through %v", amplitude, edge, crossings, levels)
				}
			}
		}
	}
}

func TestMaxKeepsTheMostSignificant(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 60 {
		s := newStage(t, represent.Options{})
		style := s.meshes()
		style.High.Max, style.Medium.Max, style.Low.Max = r.IntN(20), r.IntN(60), r.IntN(300)
		if round%4 == 0 {
			style.Medium = represent.Band{}
		}
		xs := make([]float64, 1+r.IntN(1500))
		for i := range xs {
			// Random, tied, and rising then falling, which is the worst for a middle pivot.
			xs[i] = []float64{50 * r.Float64(), float64(r.IntN(3)), 0.01 * float64(min(i, len(xs)-i))}[round%3]
		}
		es := s.spawn(style, xs...)
		s.run(1)
		slices.SortStableFunc(es, func(a, b ecs.Entity) int { return cmp.Compare(s.drawn(a).Position.X, s.drawn(b).Position.X) })
		bands, want, count := []represent.Band{style.High, style.Medium, style.Low}, high, 0
		for _, e := range es {
			for want < off && (s.drawn(e).Position.X >= bands[want].To || count > 0 && count == bands[want].Max) {
				want, count = want+1, 0
			}
			count++
			if got, significance := s.tags.Of(e), s.detail(e).Significance; got != want || int(significance) != max(2-int(want), 0) {
				t.Fatalf("round %d: the entity at %v is %v with significance %v, want %v", round, s.drawn(e).Position.X, got, significance, want)
			}
		}
	}
}

func TestRivalsForTheLastPlaceDoNotSwap(t *testing.T) {
	s := newStage(t, represent.Options{})
	style := s.meshes()
	style.Hysteresis, style.Hold, style.High.Max = 0, 0, 1
	es := s.spawn(style, 5, 5.2)
	for i := range 200 {
		s.moveTo(es[1], 5.2-0.4*float64(i%2))
		s.expect(es, "high", "medium")
	}
	s.moveTo(es[1], 4)
	s.expect(es, "medium", "high")
}

func TestStyleChangesAtRunTime(t *testing.T) {
	s := newStage(t, represent.Options{})
	style := s.meshes()
	style.Hold = 0
	template, look := s.define(style)
	es := append(s.spawn(style, 1), s.world.Spawn(template), s.world.Spawn(template, motion.Drawn{Position: geom.V(99, 0)}))
	s.run(1)
	s.expect(es, "high", "high", "")
	style.High, style.Off.Mesh = represent.Band{}, s.mesh("dot")
	check(look.SetStyle(style))
	s.run(1)
	s.expect(es, "high", "medium", "dot")
	style.Medium = represent.Band{To: 20, Actor: "a"}
	check(look.SetStyle(style))
	s.run(2)
	s.expect(es, "high", "full a", "dot")
	style.Medium.Actor = ""
	check(look.SetStyle(style))
	s.run(1)
	s.expect(es, "high", "", "dot")
}
