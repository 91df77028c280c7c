package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// More landmarks saved steps but no time on real levels.
const maxLandmarks = 4

// Among scattered obstacles, many beams cross each poly. Landmarks are dear there and
// say little, so a mesh gets none that would take more cones per poly than this.
const maxConesPerPoly = 8

// guide is what a search knows in advance, from the mesh of a level without changes. Obstacles only make
// ways longer, so it holds for all the meshes that are made from that one.
//
// It has landmarks: far-flung points from which all distances are known. Two points are at
// least as far apart as their distances from a landmark differ, and on a winding map
// that says far more than a straight line does (Goldberg and Harrelson, 2005).
type guide struct {
	base    *Mesh
	beacons []beacon
	// doubt covers the rounding of the distances.
	doubt float64
}

// placeLandmarks puts each landmark, on every island, as far as it can from those before.
func (m *Mesh) placeLandmarks() {
	g := &guide{base: m}
	m.guide, m.vertices = g, m.vertices.fork()
	defer m.vertices.seal()
	apart := make([]float64, m.vertices.length)
	for v := range m.vertices.length {
		apart[v] = distance(m.vertices.at(v).at, m.box.Min)
	}
	var w wave
	var polys, sources []int32
	for k := range maxLandmarks {
		w.resetPlain(m, nil)
		sources = sources[:0]
		for island := range m.islands.length {
			sources = append(sources, m.farthest(m.islands.at(island), apart))
			v := m.vertices.at(sources[island])
			polys = polys[:0]
			for in := range m.fan(v.in) {
				polys = append(polys, polyOf(in))
			}
			w.addSource(v.at, 0, polys)
		}
		for done := false; !done; {
			if _, done = w.run(1024); len(w.trace.cones) > maxConesPerPoly*int(m.polys.length)+64 {
				return
			}
		}
		for v := range m.vertices.length {
			cost := w.label(v).cost
			if math.IsInf(cost, 1) { // a tangle of storeys has hidden it
				m.guide = nil
				return
			}
			if m.vertices.write(v).marks[k] = float32(cost); k == 0 || cost < apart[v] {
				apart[v] = cost
			}
			g.doubt = max(g.doubt, cost*0x1p-21)
		}
		g.beacons = append(g.beacons, newBeacon(&w, sources))
	}
}

// farthest returns the vertex with the greatest distance on an island of a mesh without changes, whose polys follow its member.
func (m *Mesh) farthest(in *island, distances []float64) int32 {
	best := m.sides(in.member)[0].vertex
	for poly := in.member; poly < in.member+in.size; poly++ {
		for _, e := range m.sides(poly) {
			if distances[e.vertex] > distances[best] {
				best = e.vertex
			}
		}
	}
	return best
}

// inBase returns a point of a mesh as one of the guide's. Its poly is −1 if it is not on that, or very near.
func (m *Mesh) inBase(p Point) Point {
	if p.poly < m.original {
		return p
	}
	return m.guide.base.near(nowhere(p), m.leeway())
}

// leeway is by how much a changed mesh may reach beyond its guide's, since it rounds some corners with more care.
func (m *Mesh) leeway() float64 { return 2*(plane.Overshoot-1)*m.body.radius + 4*m.slack }

// marksAt returns the distances from the landmarks of a corner of a poly. If there is no telling, the mesh does without a guide.
func (e *edit) marksAt(corner geom.Vec2, poly int32) (marks [maxLandmarks]float32) {
	if e.guide == nil {
		return marks
	}
	// Where two areas touch, it matters from which side.
	inward := e.middle(poly).Sub(corner)
	at := e.guide.base.near(nowhere(e.point(corner.Add(inward.Scale(min(0.5, 4*e.slack/inward.Len()))), poly)), e.leeway())
	for k := range e.guide.beacons {
		distance := math.Inf(1)
		if at.poly >= 0 {
			distance = e.guide.distance(k, at.poly, e.snap(at.Pos))
		}
		if math.IsInf(distance, 1) {
			e.guide = nil
			break
		}
		marks[k] = float32(distance)
	}
	return marks
}
