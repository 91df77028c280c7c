package course

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// rubble returns ground with scattered cells blocked, and a way to draw points that are connected.
func rubble(t *testing.T, seed uint64) (*Ground, func() nav.Point) {
	random := rand.New(rand.NewPCG(seed, 1))
	grid := &nav.Grid{Width: 40, Height: 40, CellSize: 1.05 + 3*random.Float64(), Blocked: make([]bool, 1600)}
	for range random.IntN(350) {
		grid.Blocked[random.IntN(1600)] = true
	}
	mesh, err := nav.Build(&nav.Level{Grid: grid}, 0.5)
	if err != nil {
		t.Fatal(err)
	}
	home, _ := mesh.Random(random)
	return &Ground{Mesh: mesh, Steps: new(int)}, func() nav.Point {
		p, _ := mesh.RandomReachable(home.Pos, random)
		return p
	}
}

func TestGatesAreOnTheGround(t *testing.T) {
	bends, gates := 0, 0
	for seed := range uint64(30) {
		ground, anywhere := rubble(t, seed)
		for _, width := range []float64{0, 0, 0, 0, 3, 20} {
			c, path := Course{Ground: ground}, ground.Mesh.Path(anywhere().Pos, anywhere().Pos)
			c.Lay(&path)
			c.Open(width, 1.5, 0)
			line := []geom.Vec2{c.Spine[0].Pos}
			for i := 1; c.Gate(i) != nil; i++ {
				g := c.Gate(i)
				if line = append(line, g.Left.Pos); !ground.Mesh.Sees(g.Right, g.Left) || g.Along < c.Gate(i-1).Along {
					t.Fatalf("seed %d: gate %d is %+v", seed, i, g)
				}
			}
			if width == 0 {
				if bends, gates = bends+len(c.Spine)-2, gates+len(line)-1; !ground.Mesh.Walkable(append(line, c.End().Pos)) {
					t.Fatalf("seed %d: %v became %v", seed, c.Spine, line)
				}
			}
		}
	}
	if gates == 0 || gates > bends*4/5 {
		t.Errorf("%d bends became %d gates", bends, gates)
	}
}

func TestPlacesAreApartAndReachable(t *testing.T) {
	var s Scratch
	for seed := range uint64(30) {
		ground, anywhere := rubble(t, seed)
		g, goal := Group{Spacing: 2}, anywhere().Pos
		s.Starts = s.Starts[:0]
		for range 1 + 3*seed {
			g.Members = append(g.Members, Member{Ground: ground})
			s.Starts = append(s.Starts, Start{At: anywhere(), Radius: 0.5})
		}
		g.Begin(&s)
		for i := 0; i < len(g.Members); {
			i = g.Split(&s, i)
		}
		members := 0
		for _, c := range g.Clusters {
			path := ground.Mesh.Path(c.Leader.Pos, goal)
			members += c.Size()
			c.Lay(&path)
			g.Line(&s, c, 1)
		}
		for piece := 0; !g.Place(&s, geom.Vec2{}, piece); {
			piece++
		}
		for i, m := range g.Members {
			near := slices.ContainsFunc(g.Members[:i], func(o Member) bool { return o.Place.Pos.Dist(m.Place.Pos) < 1 })
			if near || !ground.Mesh.Reachable(goal, m.Place.Pos) || m.Lane < 0 || m.Lane > 1 || members != len(g.Members) {
				t.Fatalf("seed %d: member %d of %d is %+v", seed, i, members, m)
			}
		}
	}
}

func TestSimplify(t *testing.T) {
	var line []nav.Point
	for _, x := range []float64{0, 1, 2, 3, 9, 4, 3, 2} { // there and half way back
		line = append(line, nav.Point{Pos: geom.XY(x, 0.01*x*x)})
	}
	want := []nav.Point{line[0], line[4], line[7]}
	if got := new(Ground).Simplify(line, 0.5); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestThereIsNoRoomFromOffTheGround(t *testing.T) {
	square := func(side float64) nav.Polygon { return nav.Polygon{{}, {X: side}, {X: side, Y: side}, {Y: side}} }
	level, err := nav.NewMap(&nav.Level{Outline: square(20), Kinds: []string{"road"}, Areas: []nav.Area{{Shape: square(5), Kind: "road"}}})
	if err != nil {
		t.Fatal(err)
	}
	if err := level.Define("cart", nav.Speeds{nav.DefaultKind: 1, "road": 2}); err != nil {
		t.Fatal(err)
	}
	mesh, err := level.MeshFor(nav.Agent{Radius: 0.5, Class: "cart"})
	if err != nil {
		t.Fatal(err)
	}
	g := Ground{Mesh: mesh, Steps: new(int)}
	if room := g.free(nav.Point{Pos: geom.XY(-3, 4)}, geom.XY(1, 0), 10); room != 0 {
		t.Errorf("there is room for %g", room)
	}
}
