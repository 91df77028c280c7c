package represent_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
)

func TestDescribeFindsOrAdds(t *testing.T) {
	s := newStage(t, represent.Options{})
	type meshes = []represent.Mesh
	all := []represent.Description{
		{Meshes: meshes{{Name: "a", Materials: []string{"x", "y"}}}},
		{Meshes: meshes{{Name: "a", Materials: []string{"xy"}}}},
		{Meshes: meshes{{Name: "a"}}},
		{Meshes: meshes{{Name: "b"}}},
		{Meshes: meshes{{Name: "a"}, {Name: "b"}}},
		{Meshes: meshes{{Name: "a", Min: 1}}},
		{Meshes: meshes{{Name: "a", Max: 1}}},
		{Meshes: meshes{{Name: "a"}}, Floats: 1},
		{Meshes: meshes{{Name: "a"}}, Skinned: true},
		{Meshes: meshes{{Name: "a"}}, Skinned: true, Loops: []float64{1}},
	}
	describe := func() {
		for i, d := range all {
			if h := must(s.Describe(d)); int(h) != i+1 {
				t.Errorf("description %d has the handle %d", i, h)
			}
		}
	}
	if allocs := testing.AllocsPerRun(3, describe); allocs != 0 || len(s.Batches()) != len(all) {
		t.Errorf("finding them again took %v allocations, and left %d batches", allocs, len(s.Batches()))
	}
	if all[0].Meshes[0].Materials[0] = "changed"; s.Batches()[0].Meshes[0].Materials[0] != "x" {
		t.Error("the scene shares the caller's slices")
	}
}

func TestMeshesHaveRangesOfSignificance(t *testing.T) {
	s := newStage(t, represent.Options{})
	h := must(s.Describe(represent.Description{Meshes: []represent.Mesh{
		{Name: "fine", Min: 1.5, Max: 3}, {Name: "coarse", Min: 0.25, Max: 1.5}, {Name: "hat", Min: 2.5},
	}}))
	style := s.meshes()
	style.High.Mesh, style.Medium.Mesh, style.Low.Mesh = h, h, h
	es := s.spawn(style, 0, 7, 14, 16, 30, 38)

	// A borrowed description is drawn as its own band would draw it.
	style = s.actors("a", "a")
	style.Low.Mesh = must(s.Describe(represent.Description{Meshes: []represent.Mesh{{Name: "far only", Max: 1}}}))
	es = append(es, s.spawn(style, 1)...)
	s.run(1)
	s.expect(es, "fine+hat", "fine", "fine", "coarse", "coarse", "", "far only")
}

func TestSwapMeshIsForOneEntityAndOneBand(t *testing.T) {
	s := newStage(t, represent.Options{})
	style := s.meshes()
	style.High = represent.Band{To: 10, Actor: "a"}
	s.host.fails = func(string) bool { return true }
	es := s.spawn(style, 15, 15)
	check(s.schedule.Add(ecs.System{Name: "wreck", Before: []string{represent.Group}, Run: func(ecs.Time) {
		check(s.SwapMesh(es[0], medium, s.mesh("wreck")))
	}}))
	s.run(1)
	s.expect(es, "wreck", "medium")
	s.moveTo(es[0], 30)
	s.expect(es, "low", "medium")
	s.moveTo(es[0], 5)
	s.expect(es, "wreck", "medium")
	check(s.schedule.Remove("wreck"))
	check(s.SwapMesh(es[0], medium, 0))
	s.run(1)
	s.expect(es, "medium", "medium")
}

func TestMatricesScaleThenRotateThenTurnThenMove(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	random := func() geom.Vec3 { return geom.Vec3{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()} }
	s := newStage(t, represent.Options{})
	for i, e := range s.spawn(s.meshes(), make([]float64, 400)...) {
		drawn, model := motion.Drawn{Position: random(), Heading: 10 * r.NormFloat64()}, random()
		ecs.Set(s.world, e, drawn)
		want := model
		if f := random(); i&1 != 0 {
			ecs.Set(s.world, e, motion.DrawnScale{Factor: f})
			want = geom.Vec3{X: want.X * f.X, Y: want.Y * f.Y, Z: want.Z * f.Z}
		}
		if q := geom.AxisAngle(geom.V(0.6, 0.8), r.NormFloat64()); i&2 != 0 {
			ecs.Set(s.world, e, motion.DrawnRotation{Quat: q})
			want = q.Rotate(want)
		}
		want = geom.Yaw(drawn.Heading).Rotate(want).Add(drawn.Position)
		s.run(1)
		m, _, _ := s.instance(e)
		row := func(k int) float64 {
			return float64(m[k])*model.X + float64(m[4+k])*model.Y + float64(m[8+k])*model.Z + float64(m[12+k])
		}
		if got := (geom.Vec3{X: row(0), Y: row(1), Z: row(2)}); !(got.Sub(want).Len() < 1e-5) || row(3) != 1 {
			t.Fatalf("entity %d: the matrix %v takes %v to %v, want %v", i, m, model, got, want)
		}
	}
}

func TestPreviousIsTheLastFrameFromThisOrigin(t *testing.T) {
	s := newStage(t, represent.Options{})
	const far = 1e10
	check(s.SetViewers(represent.Viewer{Position: geom.V(far, 0)}))
	e := s.spawn(s.meshes(), 0)[0]
	for _, step := range []struct{ x, origin, current, previous float64 }{
		{1.001, 0, 1.001, 1.001},   // a first appearance
		{1.002, 0, 1.002, 1.001},   // a millimetre
		{15, 1000, -985, -998.998}, // another batch and another origin
		{50, 0, math.NaN(), 0},     // not shown
		{39, 0, 39, 39},            // shown again
	} {
		check(s.SetOrigin(geom.V(far+step.origin, 0)))
		s.drawn(e).Heading = step.x
		if s.moveTo(e, far+step.x); math.IsNaN(step.current) {
			continue
		}
		current, previous, _ := s.instance(e)
		got := [3]float64{float64(current[12]), float64(previous[12]), float64(previous[0])}
		for i, want := range [3]float64{step.current, step.previous, math.Cos(step.previous + step.origin)} {
			if !(math.Abs(got[i]-want) < 1e-4) {
				t.Errorf("at %v: X, previous X and previous cosine are %v; number %d should be %v", step.x, got, i, want)
			}
		}
	}
}

func TestInstanceData(t *testing.T) {
	s := newStage(t, represent.Options{})
	const month = 30 * 24 * 3600
	s.time.Now = month - 1.0/64
	style := s.meshes()
	style.High.Mesh = must(s.Describe(represent.Description{Meshes: []represent.Mesh{{}}, Skinned: true, Loops: []float64{2, 0, 1.5}, Floats: 2}))
	style.Medium.Mesh = must(s.Describe(represent.Description{Meshes: []represent.Mesh{{}}, Floats: 1}))
	cases := []struct {
		x     float64
		parts []any
		want  []float32
	}{
		{1, []any{motion.Animation{Clip: 2, Start: 0.25}, represent.Data{7, 8, 9}}, []float32{2, 1.25, 5, 7, 8}},
		{1, []any{motion.Animation{Clip: 1, Start: month - 9}}, []float32{1, 9, 5, 0, 0}},
		{1, []any{motion.Animation{Clip: 40, Start: month + 1}}, []float32{40, 0, 5, 0, 0}},
		{1, nil, []float32{0, 0, 5, 0, 0}},
		{15, []any{motion.Animation{Clip: 2}, represent.Data{7, 8}}, []float32{7}},
		{30, []any{represent.Data{7}}, nil},
	}
	template, _ := s.define(style)
	var es []ecs.Entity
	for _, c := range cases {
		es = append(es, s.world.Spawn(template, append(c.parts, motion.Drawn{Position: geom.V(c.x, 0), Velocity: geom.V(3, 4)})...))
	}
	s.run(1)
	for i, c := range cases {
		if _, _, got := s.instance(es[i]); !slices.Equal(got, c.want) {
			t.Errorf("case %d carries %v, want %v", i, got, c.want)
		}
	}
}
