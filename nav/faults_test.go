package nav_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// These are faults that users have reported against other navigation libraries.

func end(p nav.Path) geom.Vec2 { return p.Points[len(p.Points)-1] }

func wantPath(t *testing.T, m *nav.Mesh, from, to geom.Vec2, status nav.Status, length float64) nav.Path {
	t.Helper()
	p := checkedPath(t, m, from, to)
	if p.Status != status || math.Abs(p.Length-length) > 1e-6 {
		t.Fatalf("%v to %v: got %v, want %v of length %v", from, to, p, status, length)
	}
	return p
}

func TestLongPathsAreComplete(t *testing.T) {
	t.Parallel()
	// A snake of 5,000 walls, each with two bends at its tip.
	const walls = 5000
	snake := randomGrid(rand.New(rand.NewPCG(1, 1)), 2*walls+1, 4, 0)
	for i := range walls {
		for y := range 3 {
			snake.Blocked[(y+i%2)*snake.Width+2*i+1] = true
		}
	}
	p := wantPath(t, build(t, &nav.Level{Grid: snake.Grid}, 0), v(0, 3), v(2*walls+1, 1), nav.OK, walls+2+(walls-1)*math.Sqrt(5))
	if len(p.Points) != 2*walls {
		t.Errorf("got %d points", len(p.Points))
	}

	g := maze(rand.New(rand.NewPCG(1, 1)), 60)
	m := build(t, &nav.Level{Grid: g.Grid}, 0.25)
	from, to := v(1.5, 1.5), v(119.5, 119.5)
	if p := wantPath(t, m, from, to, nav.OK, fieldTo(m, to).Next(nav.Point{Pos: from}).Distance); end(p) != to || p.Length < 500 {
		t.Errorf("ends at %v after %v", end(p), p.Length)
	}
}

func TestBlockedAndUnreachableGoals(t *testing.T) {
	m := build(t, &nav.Level{Outline: box(0, 0, 30, 10), Obstacles: []nav.Polygon{box(10, 0, 20, 10)}}, 1)
	from, nearest := v(2, 5), v(9, 5)
	for name, goal := range map[string]geom.Vec2{"padding": v(9.5, 5), "wall": v(19, 5), "island": v(25, 5), "outside": v(1e6, 5)} {
		p := wantPath(t, m, from, goal, nav.Partial, 7)
		if f := fieldTo(m, goal).Next(nav.Point{Pos: from}); dist(end(p), nearest) > 1e-6 || f.Status != nav.Partial || f.Pos != end(p) {
			t.Errorf("%s: the path is %v and the field gives %v", name, p, f)
		}
		// Asking again from there must not send a unit off on another try.
		wantPath(t, m, end(p), goal, nav.Partial, 0)
	}
}

func TestEndsOnVerticesEdgesAndCollinearWalls(t *testing.T) {
	m := build(t, &nav.Level{Outline: box(0, 0, 10, 10), Obstacles: []nav.Polygon{box(1, 3, 3, 5), box(4, 5, 6, 7), box(7, 3, 9, 5)}}, 0)
	for _, c := range []struct {
		from, to geom.Vec2
		length   float64
	}{
		{v(0, 5), v(10, 5), 10}, // grazes walls on the right, the left and the right
		{v(1, 5), v(9, 5), 8},
		{v(2, 5), v(5, 5), 3},
		{v(0, 0), v(10, 0), 10},
		{v(3, 5), v(3, 5), 0},
		{v(1, 3), v(3, 5), 4},
		{v(2, 3), v(2, 5), 4},
	} {
		wantPath(t, m, c.from, c.to, nav.OK, c.length)
		wantPath(t, m, c.to, c.from, nav.OK, c.length)
	}
	if p := m.Path(v(0, 5), v(10, 5)); len(p.Points) != 2 {
		t.Errorf("a straight path has the points %v", p.Points)
	}
}

func TestGapBetweenNewBuildings(t *testing.T) {
	t.Parallel()
	const radius = 0.5
	level, err := nav.NewMap(&nav.Level{Outline: box(-10, -10, 10, 10)})
	if err != nil {
		t.Fatal(err)
	}
	for angle := 0.0; angle < 1.5; angle += 0.07 {
		across := v(math.Cos(angle), math.Sin(angle))
		for name, pair := range map[string]func(gap float64) [2]nav.Polygon{
			"sides": func(gap float64) [2]nav.Polygon {
				return [2]nav.Polygon{box(-20, -1, angle, 1), box(angle+gap, -1, 20, 1)}
			},
			"corners": func(gap float64) [2]nav.Polygon {
				return [2]nav.Polygon{box(-20, -2, 0, 0), box(gap*across.X, gap*across.Y, 20, 3)}
			},
			"corner and side": func(gap float64) [2]nav.Polygon {
				foot, along := across.Scale(gap), v(-across.Y, across.X)
				return [2]nav.Polygon{box(-20, -2, 0, 0), {foot.Add(along), foot.Sub(along), v(20, 0)}}
			},
		} {
			for gap, want := range map[float64]nav.Status{0.99999: nav.Partial, 1.00001: nav.OK} {
				a, _ := level.Add(pair(gap)[0])
				b, _ := level.Add(pair(gap)[1])
				_, _ = level.Update(math.MaxInt)
				m, _ := level.Mesh(radius)
				if p := checkedPath(t, m, v(0, -8), v(0, 8)); p.Status != want {
					t.Errorf("%s at angle %.2f, %v apart: got %v", name, angle, gap, p)
				}
				level.Remove(a)
				level.Remove(b)
			}
		}
	}
}
