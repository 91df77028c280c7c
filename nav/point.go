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
	Pos geom.Vec2
	// Z chooses the storey that is nearest to it, and a mesh sets it to that storey's height. On a level without storeys it is 0.
	Z    float64
	poly int32
	// seal ties the hint to a sheet and a Z.
	seal uint32
}

// At returns the point for a position with a height.
func At(p geom.Vec3) Point { return Point{Pos: p.XY(), Z: p.Z} }

func sealOf(sheet int32, z float64) uint32 {
	return uint32((math.Float64bits(z)^uint64(sheet))*0x9e3779b97f4a7c15>>32) | 1
}

// point returns the one for a position in a poly.
func (m *Mesh) point(pos geom.Vec2, poly int32) Point {
	if m.stacked {
		return m.raised(pos, poly)
	}
	return Point{Pos: pos, poly: poly}
}

func (m *Mesh) raised(pos geom.Vec2, poly int32) Point {
	sheet := m.poly(poly).sheet
	z := m.ground.heights.onSheet(sheet, pos)
	return Point{pos, z, poly, sealOf(sheet, z)}
}

// nowhere returns a point that is known to be in no poly.
func nowhere(p Point) Point { return Point{Pos: p.Pos, Z: p.Z, poly: -1} }

// settled returns a point at the height of its storey.
func (m *Mesh) settled(p Point) Point {
	if m.stacked && usable(p.Pos) {
		p.Z = m.HeightAt(p)
	}
	return p
}

// onStorey reports whether a poly is on the storey of a settled point.
func (m *Mesh) onStorey(poly int32, p Point) bool {
	return !m.stacked || m.level(m.raised(p.Pos, poly), p)
}

// level reports whether two settled points in one place are on one storey.
func (m *Mesh) level(a, b Point) bool {
	return !m.stacked || math.Abs(a.Z-b.Z) <= m.ground.heights.step
}

// holds reports whether p, which is on the lattice, is in a poly or on its border.
func (m *Mesh) holds(poly int32, p geom.Vec2) bool { return m.inside(m.sides(poly), p) }

func (m *Mesh) inside(edges []edge, p geom.Vec2) bool {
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
	if uint32(p.poly) >= uint32(m.polys.length) {
		return false
	}
	in := m.poly(p.poly)
	return in.live && m.inside(in.edges, m.snap(p.Pos)) && (!m.stacked || p.seal == sealOf(in.sheet, p.Z))
}

// find returns a poly of a realm that holds a settled point, or −1.
func (m *Mesh) find(r realm, p Point) int32 {
	at := m.snap(p.Pos)
	for poly := range m.meeting(plane.Box{Min: at, Max: at}) {
		if in := m.poly(poly); in.live && r.has(in.island) && m.inside(in.edges, at) && m.onStorey(poly, p) {
			return poly
		}
	}
	return -1
}

// findAll appends every poly that holds a point of the mesh. On an edge or a vertex there are several.
func (m *Mesh) findAll(polys []int32, p Point) []int32 {
	at, edges := m.snap(p.Pos), m.sides(p.poly)
	for i := range edges {
		if plane.Orient(edges[i].at, edges[edges[i].next&sideMask].at, at) != 0 {
			continue
		}
		for poly := range m.meeting(plane.Box{Min: at, Max: at}) {
			if m.poly(poly).live && m.holds(poly, at) && m.onStorey(poly, p) {
				polys = append(polys, poly)
			}
		}
		return polys
	}
	return append(polys, p.poly)
}

// beside returns the point a share t along a wall. It stays just short of where two areas
// touch, so that its position alone says which side it is on.
func (m *Mesh) beside(wall int32, t float64) Point {
	e, own := m.edge(wall), polyOf(wall)
	_, end := m.tips(wall)
	unit := m.unit / e.length
	if m.shared(wall) {
		t = max(t, min(16*unit, 0.5))
	}
	if m.shared(end.out) {
		t = min(t, max(1-16*unit, 0.5))
	}
	d := end.at.Sub(e.at)
	p := e.at.Add(d.Scale(t))
	if at := m.snap(p); m.holds(own, at) {
		return m.point(at, own)
	}
	// The wall's own poly may be too thin to hold a lattice point here.
	at := m.snap(p.Add(geom.Vec2{X: -d.Y, Y: d.X}.Scale(1.5 * unit)))
	if m.holds(own, at) {
		return m.point(at, own)
	}
	if poly, met, _ := m.walk(own, e.at, at, nil); met < 0 {
		return m.point(at, poly)
	}
	return m.fit(own, p)
}

// fit returns a point of a poly that is as near as may be to p, which is in it but for rounding.
func (m *Mesh) fit(poly int32, p geom.Vec2) Point {
	if at := m.snap(p); m.holds(poly, at) {
		return m.point(at, poly)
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
			return m.point(at, poly)
		}
	}
	return m.point(nearest, poly)
}
