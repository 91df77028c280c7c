package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Point is a position, with a hint of where it lies in a mesh that saves looking it up.
// A wrong hint costs only that lookup, so a Point may be made by hand, moved by hand, and
// used with any mesh. It is a plain value.
type Point struct {
	Pos  geom.Vec2
	poly int32
}

// Locate reports whether p is on the mesh, walls included, and returns it with its hint.
func (m *Mesh) Locate(p geom.Vec2) (Point, bool) {
	if poly := m.find(m.snap(p)); poly >= 0 {
		return Point{p, poly}, true
	}
	if at := m.nearWall(p, m.slack); at.poly >= 0 {
		return at, true
	}
	return Point{Pos: p}, false
}

// Nearest returns the nearest point of the mesh to p. It fails only if the mesh is empty
// or p is not finite.
func (m *Mesh) Nearest(p geom.Vec2) (Point, bool) {
	if poly := m.find(m.snap(p)); poly >= 0 {
		return Point{p, poly}, true
	}
	if at := m.nearestOn(anyIsland, p); at.poly >= 0 {
		return at, true
	}
	return Point{Pos: p}, false
}

// Reachable reports whether [Mesh.Path] would give [OK]. It needs no search.
func (m *Mesh) Reachable(from, to geom.Vec2) bool {
	_, _, status := m.ends(from, to)
	return status == OK
}

// holds reports whether p, which is on the lattice, is in a poly or on its border.
func (m *Mesh) holds(poly int32, p geom.Vec2) bool {
	edges := m.sides(poly)
	a := edges[len(edges)-1].at.Sub(p)
	for i := range edges {
		b := edges[i].at.Sub(p)
		// Rounding keeps order, so products that differ tell the truth.
		if x, y := float64(a.X*b.Y), float64(a.Y*b.X); !(x > y) && (x != y || cross(a, b) < 0 || !m.box.Holds(p)) {
			return false
		}
		a = b
	}
	return true
}

// hinted reports whether p's hint is right.
func (m *Mesh) hinted(p Point) bool {
	return uint(p.poly) < uint(len(m.polys)) && m.holds(p.poly, m.snap(p.Pos))
}

// find returns a poly that holds p, which is on the lattice, or −1.
func (m *Mesh) find(p geom.Vec2) int32 {
	for poly := range m.tree.Meeting(plane.Box{Min: p, Max: p}) {
		if m.holds(poly, p) {
			return poly
		}
	}
	return -1
}

// findAll appends every poly that holds p. On an edge or a vertex there are several.
func (m *Mesh) findAll(polys []int32, p Point) []int32 {
	at := m.snap(p.Pos)
	for _, e := range m.sides(p.poly) {
		if plane.Orient(e.at, m.edges[e.next].at, at) != 0 {
			continue
		}
		for poly := range m.tree.Meeting(plane.Box{Min: at, Max: at}) {
			if m.holds(poly, at) {
				polys = append(polys, poly)
			}
		}
		return polys
	}
	return append(polys, p.poly)
}

// wallFinder keeps the nearest point to p on the walls that it is shown.
type wallFinder struct {
	m       *Mesh
	p       geom.Vec2
	squared float64
	wall    int32
	// unpadded, if set, rules out what lies behind its walls.
	unpadded *plane.Walls
}

func (f *wallFinder) visit(poly int32) {
	for i, e := range f.m.sides(poly) {
		if e.twin < 0 {
			near := plane.Closest(e.at, f.m.edges[e.next].at, f.p)
			d := f.p.Sub(near)
			if d.Dot(d) < f.squared && (f.unpadded == nil || !f.unpadded.Stop(f.m.toUnits(f.p), f.m.toUnits(near))) {
				f.squared, f.wall = d.Dot(d), f.m.polys[poly].first+int32(i)
			}
		}
	}
}

func (f *wallFinder) point() Point {
	if f.wall < 0 {
		return Point{f.p, -1}
	}
	return f.m.beside(f.wall, plane.Along(f.m.edges[f.wall].at, f.m.end(f.wall), f.p))
}

// nearWall returns the nearest point on a wall within reach of p, and not behind one of the
// level's own. Its poly is −1 if there is none.
func (m *Mesh) nearWall(p geom.Vec2, reach float64) Point {
	f := wallFinder{m, p, reach * reach, -1, m.unpadded}
	for poly := range m.tree.Meeting(plane.Box{Min: p, Max: p}.Grow(reach)) {
		f.visit(poly)
	}
	return f.point()
}

const anyIsland = -1

// nearestOn returns the nearest point to p on an island's walls. Its poly is −1 if there is none.
func (m *Mesh) nearestOn(island int32, p geom.Vec2) Point {
	f := wallFinder{m, p, math.Inf(1), -1, nil}
	switch {
	case !usable(p):
	case island != anyIsland && m.islands[island].end-m.islands[island].first <= 64:
		// The tree would offer all that is nearer than a small island.
		for poly := m.islands[island].first; poly < m.islands[island].end; poly++ {
			f.visit(poly)
		}
	default:
		m.tree.Nearest(p, func(poly int32) float64 {
			if island == anyIsland || m.polys[poly].island == island {
				f.visit(poly)
			}
			return f.squared
		})
	}
	return f.point()
}

// beside returns the point a share t along a wall. It stays just short of where two areas
// touch, so that its position alone says which side it is on.
func (m *Mesh) beside(wall int32, t float64) Point {
	e := &m.edges[wall]
	_, end := m.tips(wall)
	unit := m.unit / e.length
	if e.shared {
		t = max(t, min(16*unit, 0.5))
	}
	if m.edges[end.out].shared {
		t = min(t, max(1-16*unit, 0.5))
	}
	d := end.at.Sub(e.at)
	p := e.at.Add(d.Scale(t))
	if at := m.snap(p); m.holds(e.poly, at) {
		return Point{at, e.poly}
	}
	// The wall's own poly may be too thin to hold a lattice point here.
	at := m.snap(p.Add(geom.Vec2{X: -d.Y, Y: d.X}.Scale(1.5 * unit)))
	if m.holds(e.poly, at) {
		return Point{at, e.poly}
	}
	if poly, met, _ := m.walk(e.poly, e.at, at); met < 0 {
		return Point{at, poly}
	}
	return m.fit(e.poly, p)
}

// fit returns a point of a poly that is as near as may be to p, which is in it but for rounding.
func (m *Mesh) fit(poly int32, p geom.Vec2) Point {
	if at := m.snap(p); m.holds(poly, at) {
		return Point{at, poly}
	}
	edges := m.sides(poly)
	var inward geom.Vec2
	nearest := edges[0].at
	for i := range edges {
		inward = inward.Add(edges[i].at.Sub(p))
		if a, b := edges[i].at.Sub(p), nearest.Sub(p); a.Dot(a) < b.Dot(b) {
			nearest = edges[i].at
		}
	}
	inward = inward.Scale(1 / float64(len(edges)))
	limit := min(1, distance(nearest, p)/inward.Len())
	for t := m.unit / inward.Len(); t < limit; t *= 4 {
		if at := m.snap(p.Add(inward.Scale(t))); m.holds(poly, at) {
			return Point{at, poly}
		}
	}
	return Point{nearest, poly}
}

// start returns where a path from p begins: at p, or at the nearest point of the mesh if p
// is only in the padding round a wall. The poly is −1 if p is farther off than that.
func (m *Mesh) start(p Point) Point {
	if m.hinted(p) {
		return p
	}
	if poly := m.find(m.snap(p.Pos)); poly >= 0 {
		return Point{p.Pos, poly}
	}
	// The very corner of a square room is √2 radii from the mesh.
	return m.nearWall(p.Pos, 1.5*m.radius+m.slack)
}

// goal returns the nearest point to p on an island, and whether that is p.
func (m *Mesh) goal(island int32, p geom.Vec2) (Point, Status) {
	at := m.snap(p)
	for poly := range m.tree.Meeting(plane.Box{Min: at, Max: at}) {
		if m.polys[poly].island == island && m.holds(poly, at) {
			return Point{p, poly}, OK
		}
	}
	switch near := m.nearestOn(island, p); {
	case near.poly < 0:
		return near, None
	case distance(near.Pos, p) <= m.slack:
		return near, OK
	default:
		return near, Partial
	}
}

// ends returns where a path begins and ends. Both are on one island, unless there is no path.
func (m *Mesh) ends(from, to geom.Vec2) (start, goal Point, status Status) {
	if start = m.start(Point{Pos: from}); start.poly < 0 {
		return start, start, None
	}
	goal, status = m.goal(m.polys[start.poly].island, to)
	if status != Partial {
		return start, goal, status
	}
	// A start where islands touch can go to any of them.
	var room [8]int32
	for _, poly := range m.findAll(room[:0], start) {
		if island := m.polys[poly].island; island != m.polys[start.poly].island {
			if g, s := m.goal(island, to); distance(g.Pos, to) < distance(goal.Pos, to) {
				start.poly, goal, status = poly, g, s
			}
		}
	}
	return start, goal, status
}
