package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// More landmarks saved steps but no time on real levels.
const maxLandmarks = 4

// Among scattered obstacles, many beams cross each poly. Landmarks are dear there and
// say little, so a mesh gets none that would take more cones per poly than this.
const maxConesPerPoly = 8

// landmarks are far-flung points from which all distances are known. Two points are at
// least as far apart as their distances from a landmark differ, and on a winding map
// that says far more than a straight line does (Goldberg and Harrelson, 2005).
type landmarks struct {
	tables []table
	// distances has those of each vertex.
	distances [][maxLandmarks]float32
	// doubt covers their rounding.
	doubt float64
}

// placeLandmarks puts each landmark, on every island, as far as it can from those before.
func (m *Mesh) placeLandmarks(meter *plane.Meter) {
	l := &m.landmarks
	l.distances = make([][maxLandmarks]float32, len(m.vertices))
	apart := make([]float64, len(m.vertices))
	for v := range apart {
		apart[v] = distance(m.vertices[v].at, m.box.Min)
	}
	var w wave
	for k := range maxLandmarks {
		w.reset(m)
		for _, in := range m.islands {
			v := m.farthest(in, apart)
			var polys []int32
			for in := v.in; in >= 0; in = m.edges[m.edges[in].next].twin {
				polys = append(polys, m.edges[in].poly)
			}
			w.addSource(v.at, 0, polys)
			meter.Spend(1)
		}
		for used, done := 0, false; !done; meter.Spend(used) {
			if used, done = w.run(1024); len(w.trace.cones) > maxConesPerPoly*len(m.polys)+64 {
				return
			}
		}
		for v := range apart {
			cost := w.labels[v].cost
			if l.distances[v][k] = float32(cost); k == 0 || cost < apart[v] {
				apart[v] = cost
			}
			l.doubt = max(l.doubt, cost*0x1p-21)
		}
		var t table
		t.reset(&w)
		for used, done := 0, false; !done; meter.Spend(used) {
			used, done = t.pack(&w, 1024)
		}
		l.tables = append(l.tables, t)
	}
}

// farthest returns the vertex of an island with the greatest distance.
func (m *Mesh) farthest(in island, distances []float64) *vertex {
	edges := m.edges[m.polys[in.first].first:m.polys[in.end-1].end]
	best := edges[0].vertex
	for i := range edges {
		if v := edges[i].vertex; distances[v] > distances[best] {
			best = v
		}
	}
	return &m.vertices[best]
}

// measure finds a target's distances from the landmarks.
func (l *landmarks) measure(t *target) {
	t.marks, t.doubt = [maxLandmarks]float32{}, l.doubt
	for k := range l.tables {
		low, high := math.Inf(1), 0.0
		for _, poly := range t.polys {
			_, d := l.tables[k].best(poly, t.at)
			low, high = min(low, d), max(high, d)
		}
		// Where two areas touch, it has one from each side.
		t.marks[k], t.doubt = float32(low), max(t.doubt, l.doubt+high-low)
	}
}

// bound returns a lower bound on the distance from a vertex to the target.
func (t *target) bound(m *Mesh, v int32) float64 {
	// Without their signs, the bits of floats are in order, and need no branches to compare.
	most := uint32(0)
	for k, d := range &m.landmarks.distances[v] {
		most = max(most, math.Float32bits(d-t.marks[k])&^(1<<31))
	}
	return max(float64(math.Float32frombits(most))-t.doubt, distance(t.at, m.vertices[v].at))
}
