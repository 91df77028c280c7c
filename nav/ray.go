package nav

import (
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Hit is where a straight line ends. It is a plain value.
type Hit struct {
	// At is the end of the line, or where it met a wall.
	At Point
	// Normal has length 1 and points away from that wall. It is zero if no wall was met.
	Normal geom.Vec2
}

// Raycast follows a straight line, and reports whether all of it is on the mesh.
// The line may touch walls. From a start that is off the mesh, it gets nowhere.
func (m *Mesh) Raycast(from Point, to geom.Vec2) (hit Hit, arrived bool) {
	if !m.hinted(from) {
		var on bool
		if from, on = m.Locate(from.Pos); !on {
			return Hit{At: from}, false
		}
	}
	if m.holds(from.poly, m.snap(to)) {
		return Hit{At: Point{to, from.poly}}, true
	}
	if !usable(to) {
		return Hit{At: from}, false
	}
	at, wall := m.cast(from, to)
	if wall < 0 {
		return Hit{At: at}, true
	}
	d := m.end(wall).Sub(m.edges[wall].at)
	return Hit{at, geom.Vec2{X: -d.Y, Y: d.X}.Scale(1 / m.edges[wall].length)}, distance(at.Pos, to) <= m.slack
}

// Move goes straight towards a position, and slides along the walls that are in the way.
// The result is on the mesh, unless that is empty. A start that is not, as under a new
// obstacle, first jumps to the nearest point that is, and then moves as it would have.
func (m *Mesh) Move(from Point, to geom.Vec2) Point {
	if !m.hinted(from) {
		near, ok := m.Nearest(from.Pos)
		if !ok {
			return from
		}
		from, to = near, to.Add(near.Pos.Sub(from.Pos))
	}
	if m.holds(from.poly, m.snap(to)) {
		return Point{to, from.poly}
	}
	if !usable(to) {
		return from
	}
	const maxWalls = 8
	for range maxWalls {
		at, wall := m.cast(from, to)
		if wall < 0 {
			return at
		}
		e := &m.edges[wall]
		t := plane.Along(e.at, m.end(wall), to)
		if t > 0 && t < 1 {
			return m.beside(wall, t)
		}
		// The slide reaches a vertex, and goes on only if that brings it nearer.
		v, onward := &m.vertices[e.vertex], false
		if t == 0 {
			onward = v.back.Dot(to.Sub(v.at)) > 0
		} else {
			v = &m.vertices[m.edges[e.next].vertex]
			onward = v.ahead.Dot(to.Sub(v.at)) > 0
		}
		switch {
		case !onward && !v.corner:
			return m.beside(wall, t)
		case v.corner:
			from = Point{v.at, e.poly}
			if !onward && m.pass(v, to.Sub(v.at)) < 0 {
				return from
			}
		case t == 0:
			from = m.beside(v.in, 1)
		default:
			from = m.beside(v.out, 0)
		}
	}
	return from
}

// Walkable reports whether straight lines through the points stay on the mesh. After a
// change, give it a unit's position and the rest of its path to learn if that still holds.
func (m *Mesh) Walkable(points []geom.Vec2) bool {
	if len(points) == 0 {
		return true
	}
	start, on := m.Locate(points[0])
	if !on {
		return false
	}
	var room [8]int32
	for _, poly := range m.findAll(room[:0], start) {
		hit, ok := Hit{At: Point{start.Pos, poly}}, true
		for i := 1; ok && i < len(points); i++ {
			hit, ok = m.Raycast(hit.At, points[i])
		}
		if ok {
			return true
		}
	}
	return false
}

// cast returns the end of a straight line and −1, or else where it meets a wall, and the wall.
func (m *Mesh) cast(from Point, to geom.Vec2) (Point, int32) {
	a, b := m.snap(from.Pos), to
	if !m.box.Holds(b) {
		// Any point on the line will do that is as surely off the mesh, and near enough to be exact.
		d := b.Sub(a)
		b = a.Add(d.Scale(min(1, 1.5*m.box.Size()/d.Len())))
	}
	b = m.snap(b)
	d := b.Sub(a)
	for poly := from.poly; ; {
		exit, before, after := m.exit(poly, a, b)
		if exit < 0 {
			return Point{to, poly}, -1
		}
		e := &m.edges[exit]
		if before != 0 && after != 0 {
			if e.twin < 0 {
				return m.beside(exit, before/(before-after)), exit
			}
			poly = m.edges[e.twin].poly
			continue
		}
		v := &m.vertices[e.vertex]
		if after == 0 {
			v = &m.vertices[m.edges[e.next].vertex]
		}
		if poly = m.pass(v, d); poly >= 0 {
			continue
		}
		// Blame the wall that the line meets more squarely.
		if cross(v.ahead, d)/m.edges[v.out].length < cross(d, v.back)/m.edges[v.in].length {
			return m.beside(v.out, 0), v.out
		}
		return m.beside(v.in, 1), v.in
	}
}

// exit returns the edge by which the line from a to b leaves a poly, or −1 if b is in it,
// and how far to the left of the line the edge starts and ends.
func (m *Mesh) exit(poly int32, a, b geom.Vec2) (exit int32, before, after float64) {
	edges, d := m.sides(poly), b.Sub(a)
	last := len(edges) - 1
	before = cross(d, edges[last].at.Sub(a))
	for i := range edges {
		after = cross(d, edges[i].at.Sub(a))
		if before <= 0 && after >= 0 && plane.Orient(edges[last].at, edges[i].at, b) < 0 {
			return m.polys[poly].first + int32(last), before, after
		}
		last, before = i, after
	}
	return -1, 0, 0
}

// pass returns the poly in which a line from a vertex goes on in direction d, or −1.
func (m *Mesh) pass(v *vertex, d geom.Vec2) int32 {
	if v.corner && cross(v.ahead, d) == 0 && cross(v.back, d) == 0 && v.ahead.Dot(d) > 0 && v.back.Dot(d) > 0 {
		return m.sideOfFence(v)
	}
	for in := v.in; in >= 0; {
		out := m.edges[in].next
		right, left := m.end(out).Sub(v.at), m.edges[in].at.Sub(v.at)
		if cross(right, d) >= 0 && cross(left, d) <= 0 {
			return m.edges[in].poly
		}
		in = m.edges[out].twin
	}
	return -1
}

// sideOfFence chooses the side on which a line that meets the tip of a fence gets farther.
func (m *Mesh) sideOfFence(tip *vertex) int32 {
	flat := func(v *vertex) bool { return cross(v.ahead, v.back) == 0 && v.ahead.Dot(v.back) < 0 }
	left, right := tip, tip
	for left == tip || flat(left) {
		left = &m.vertices[m.edges[m.edges[left.out].next].vertex]
	}
	for right == tip || flat(right) {
		right = &m.vertices[m.edges[right.in].vertex]
	}
	if l, r := distance(left.at, tip.at), distance(right.at, tip.at); l > r || l == r && left.corner {
		return m.edges[tip.out].poly
	}
	return m.edges[tip.in].poly
}
