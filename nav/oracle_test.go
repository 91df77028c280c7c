package nav_test

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

func v(x, y float64) geom.Vec2       { return geom.Vec2{X: x, Y: y} }
func dist(a, b geom.Vec2) float64    { return a.Sub(b).Len() }
func side(a, b, c geom.Vec2) float64 { return (b.X-a.X)*(c.Y-a.Y) - (b.Y-a.Y)*(c.X-a.X) }

func box(x0, y0, x1, y1 float64) nav.Polygon {
	return nav.Polygon{v(x0, y0), v(x1, y0), v(x1, y1), v(x0, y1)}
}

func build(tb testing.TB, level *nav.Level, radius float64) *nav.Mesh {
	tb.Helper()
	m, err := nav.Build(level, radius)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// seeds runs a test with n seeds, or with DUNLIN_SEEDS of them.
func seeds(t *testing.T, n int, test func(r *rand.Rand)) {
	t.Parallel()
	if more, err := strconv.Atoi(os.Getenv("DUNLIN_SEEDS")); err == nil {
		n = more
	}
	seed := 0
	defer func() {
		if seed < n {
			t.Log("seed", seed)
		}
	}()
	for ; seed < n; seed++ {
		test(rand.New(rand.NewPCG(uint64(seed), 1)))
	}
}

func toSegment(p, a, b geom.Vec2) float64 {
	d := b.Sub(a)
	if d == (geom.Vec2{}) {
		return dist(p, a)
	}
	return dist(p, a.Add(d.Scale(min(max(p.Sub(a).Dot(d)/d.Dot(d), 0), 1))))
}

func winds(ring nav.Polygon, p geom.Vec2) bool {
	n := 0
	for i, a := range ring {
		switch b := ring[(i+1)%len(ring)]; {
		case a.Y <= p.Y && b.Y > p.Y && side(a, b, p) > 0:
			n++
		case a.Y > p.Y && b.Y <= p.Y && side(a, b, p) < 0:
			n--
		}
	}
	return n != 0
}

// scene is a level with an outline, and answers by brute force that share nothing with the mesh.
type scene struct {
	nav.Level
	walls [][2]geom.Vec2
}

const sceneSize = 12

func newScene(outline nav.Polygon, obstacles []nav.Polygon) *scene {
	s := &scene{Level: nav.Level{Outline: outline, Obstacles: obstacles}}
	for _, ring := range append([]nav.Polygon{outline}, obstacles...) {
		for i, a := range ring {
			if b := ring[(i+1)%len(ring)]; a != b {
				s.walls = append(s.walls, [2]geom.Vec2{a, b})
			}
		}
	}
	return s
}

// randomScene has whole coordinates, so that its shapes often touch, overlap along a side,
// cross themselves or have no area.
func randomScene(r *rand.Rand, most int) *scene {
	outline := box(0, 0, sceneSize, sceneSize)
	if r.IntN(3) == 0 {
		outline = nav.Polygon{v(0, 0), v(0, 12), v(float64(r.IntN(13)), float64(r.IntN(9)+1)), v(12, 12), v(12, 0)}
	}
	obstacles := make([]nav.Polygon, r.IntN(most+1))
	for i := range obstacles {
		obstacles[i] = randomShape(r)
	}
	return newScene(outline, obstacles)
}

func randomShape(r *rand.Rand) nav.Polygon {
	x, y := float64(r.IntN(sceneSize)-1), float64(r.IntN(sceneSize)-1)
	if r.IntN(4) == 0 {
		return box(x, y, x+float64(r.IntN(4)), y+float64(r.IntN(4)))
	}
	shape := make(nav.Polygon, 2+r.IntN(5))
	for i := range shape {
		shape[i] = v(x+float64(r.IntN(4)), y+float64(r.IntN(4)))
	}
	return shape
}

func anywhere(r *rand.Rand) geom.Vec2 { return v(r.Float64()*sceneSize, r.Float64()*sceneSize) }

func (s *scene) free(p geom.Vec2) bool {
	for _, o := range s.Obstacles {
		if winds(o, p) {
			return false
		}
	}
	return winds(s.Outline, p)
}

// clearance returns the least distance from a segment to any wall.
func (s *scene) clearance(a, b geom.Vec2) float64 {
	least := math.Inf(1)
	for _, w := range s.walls {
		const doubt = 1e-12
		if side(a, b, w[0])*side(a, b, w[1]) < -doubt*doubt && side(w[0], w[1], a)*side(w[0], w[1], b) < -doubt*doubt {
			return 0
		}
		least = min(least, toSegment(a, w[0], w[1]), toSegment(b, w[0], w[1]), toSegment(w[0], a, b), toSegment(w[1], a, b))
	}
	return least
}

// lengths returns the shortest distances from the first of some points to each, keeping
// a radius from all walls, and bending only on a regular polygon round each of their ends.
func (s *scene) lengths(points []geom.Vec2, radius float64, corners int) []float64 {
	nodes, seen := append([]geom.Vec2{}, points...), map[geom.Vec2]bool{}
	for _, w := range s.walls {
		for i := 0; i < corners && !seen[w[0]]; i++ {
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.3) / float64(corners))
			if p := w[0].Add(v(cos, sin).Scale(1.001 * radius / math.Cos(math.Pi/float64(corners)))); s.free(p) && s.clearance(p, p) >= radius {
				nodes = append(nodes, p)
			}
		}
		seen[w[0]] = true
	}
	return dijkstra(nodes, func(a, b geom.Vec2) bool { return s.clearance(a, b) >= radius })[:len(points)]
}

func dijkstra(nodes []geom.Vec2, sees func(a, b geom.Vec2) bool) []float64 {
	cost, done := make([]float64, len(nodes)), make([]bool, len(nodes))
	for i := 1; i < len(nodes); i++ {
		cost[i] = math.Inf(1)
	}
	for at := 0; at >= 0; {
		done[at] = true
		next, least := -1, math.Inf(1)
		for i, p := range nodes {
			if c := cost[at] + dist(nodes[at], p); !done[i] && c < cost[i] && sees(nodes[at], p) {
				cost[i] = c
			}
			if !done[i] && cost[i] < least {
				next, least = i, cost[i]
			}
		}
		at = next
	}
	return cost
}

// freePoints returns up to n points that are more than a margin from any wall.
func (s *scene) freePoints(r *rand.Rand, n int, margin float64) (points []geom.Vec2) {
	for try := 0; try < 20*n && len(points) < n; try++ {
		if p := anywhere(r); s.free(p) && s.clearance(p, p) > margin {
			points = append(points, p)
		}
	}
	return points
}

type grid struct{ *nav.Grid }

func randomGrid(r *rand.Rand, width, height int, density float64) grid {
	g := grid{&nav.Grid{Width: width, Height: height, Blocked: make([]bool, width*height)}}
	for i := range g.Blocked {
		g.Blocked[i] = r.Float64() < density
	}
	return g
}

// round reports which cells at a point are free: lower left, lower right, upper left, upper right.
func (g grid) round(p geom.Vec2) (free [4]bool) {
	for i := range free {
		x, y := int(math.Floor(p.X+(float64(i%2)-0.5)*1e-9)), int(math.Floor(p.Y+(float64(i/2)-0.5)*1e-9))
		free[i] = x >= 0 && y >= 0 && x < g.Width && y < g.Height && !g.Blocked[y*g.Width+x]
	}
	return free
}

func (g grid) free(p geom.Vec2) bool { return g.round(p) != [4]bool{} }

func (g grid) pinch(p geom.Vec2) bool {
	f := g.round(p)
	return f[0] == f[3] && f[1] == f[2] && f[0] != f[1]
}

// sees takes points on half cells. It looks at every place where the line between them
// could cross a border, and halfway between those.
func (g grid) sees(a, b geom.Vec2) bool {
	d := b.Sub(a)
	steps := 2 * max(1, 2*math.Abs(d.X)) * max(1, 2*math.Abs(d.Y))
	for i := 1.0; i < steps && a != b; i++ {
		if p := a.Add(d.Scale(i / steps)); !g.free(p) || g.pinch(p) {
			return false
		}
	}
	return true
}

func (g grid) length(from, to geom.Vec2) float64 {
	nodes := []geom.Vec2{from, to}
	for i := range g.Blocked {
		p := v(float64(i%g.Width), float64(i/g.Width))
		if f := g.round(p); f[0] && f[3] && f[1] != f[2] || f[1] && f[2] && f[0] != f[3] {
			nodes = append(nodes, p)
		}
	}
	return dijkstra(nodes, g.sees)[1]
}

// maze returns a grid with corridors one cell wide, and one way between any two rooms.
func maze(r *rand.Rand, rooms int) grid {
	size := 2*rooms + 1
	g := randomGrid(r, size, size, 1)
	var dig func(x, y int)
	dig = func(x, y int) {
		g.Blocked[y*size+x] = false
		for _, i := range r.Perm(4) {
			dx, dy := [...]int{1, -1, 0, 0}[i], [...]int{0, 0, 1, -1}[i]
			if nx, ny := x+2*dx, y+2*dy; nx > 0 && ny > 0 && nx < size && ny < size && g.Blocked[ny*size+nx] {
				g.Blocked[(y+dy)*size+x+dx] = false
				dig(nx, ny)
			}
		}
	}
	dig(1, 1)
	return g
}
