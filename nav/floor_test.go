package nav_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// ramps is a floor of rectangles, each from x0, y0 to x1, y1, and rising from z0 at x0 to z1 at x1.
func ramps(rectangles ...[6]float64) *nav.Level {
	f := new(nav.Floor)
	for _, r := range rectangles {
		n := len(f.Vertices)
		for i, p := range box(r[0], r[1], r[2], r[3]) {
			f.Vertices = append(f.Vertices, geom.Vec3{X: p.X, Y: p.Y, Z: r[4+(i+1)/2%2]})
		}
		f.Faces = append(f.Faces, []int{n, n + 1, n + 2}, []int{n + 3, n + 2, n}) // in both windings
	}
	return &nav.Level{Floor: f}
}

func TestFloors(t *testing.T) {
	// A ramp leads from a yard to a terrace, and both stand over a lane, which has T-junctions.
	level := ramps([6]float64{0, 0, 2, 2, 0, 0}, [6]float64{2, 0, 4, 2, 0, 4}, [6]float64{4, 0, 8, 2, 4, 4}, [6]float64{0, 2, 8, 4, 0, 0})
	level.Floor.Faces = append(level.Floor.Faces, level.Floor.Faces[0], []int{0, 0, 1}, nil)
	m := build(t, level, 0)
	if p := checkedPath(t, m, v(6, 3), v(6, 1)); p.Status != nav.OK || dist(p.Points[1], v(2.25, 2)) > 1e-4 {
		t.Errorf("got %v, want a path that joins the ramp where that is a step high", p)
	}
	for p, want := range map[geom.Vec2]float64{v(1, 1): 0, v(2.5, 1): 1, v(3.5, -5): 3, v(7, 1): 4, v(7, 3): 0} {
		if got := m.Height(p); math.Abs(got-want) > 1e-9 {
			t.Errorf("the height at %v is %v, want %v", p, got, want)
		}
	}
	level.Floor.Step = 5
	wantPath(t, build(t, level, 0), v(6, 3), v(6, 1), nav.OK, 2)

	// With six decimals, a vertex misses the slanted edge that it was meant to be on.
	cracked := &nav.Floor{
		Vertices: []geom.Vec3{geom.V(0, 0), geom.V(3, 0), geom.V(3, 1), geom.V(0, 1), geom.V(2, 0.666667)},
		Faces:    [][]int{{0, 1, 2}, {0, 4, 3}, {4, 2, 3}},
	}
	wantPath(t, build(t, &nav.Level{Floor: cracked}, 0), v(1, 0), v(1, 1), nav.OK, 1)
}

// Each run of free cells in a row is a face, so most corners are T-junctions.
func TestFloorOfCellsIsTheGrid(t *testing.T) {
	seeds(t, 60, func(r *rand.Rand) {
		g, at := randomGrid(r, sceneSize, sceneSize, 0.4*r.Float64()), randomPlacing(r)
		var runs [][6]float64
		for i, blocked := range g.Blocked {
			x, y := float64(i%sceneSize), float64(i/sceneSize)
			if !blocked && x > 0 && !g.Blocked[i-1] {
				runs[len(runs)-1][2]++
			} else if !blocked {
				runs = append(runs, [6]float64{x, y, x + 1, y + 1})
			}
		}
		level := ramps(runs...)
		for i, p := range level.Floor.Vertices {
			level.Floor.Vertices[i] = at.point(p.XY()).XYZ().Add(geom.Vec3{Z: p.X + 2*p.Y})
		}
		cells, floor := build(t, &nav.Level{Grid: g.Grid}, 0), build(t, level, 0)
		for range 20 {
			from, to := anywhere(r), anywhere(r)
			want, got := cells.Path(from, to), floor.Path(at.point(from), at.point(to))
			if got.Status != want.Status || got.Status == nav.OK && math.Abs(got.Length/at.axis.Len()-want.Length) > 1e-5 {
				t.Fatalf("got %v, want %v", got, want)
			}
			if z := floor.Height(at.point(from)); g.free(from) && math.Abs(z-from.X-2*from.Y) > 1e-5 {
				t.Fatalf("the height at %v is %v", from, z)
			}
		}
	})
}
