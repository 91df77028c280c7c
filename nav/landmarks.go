package nav

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

const maxLandmarks = 8

// landmarks are far-flung points from which all distances are known. Two points are at
// least as far apart as their distances from a landmark differ, and on a winding map
// that says far more than a straight line does (Goldberg and Harrelson, 2005).
type landmarks struct {
	traces []trace
	labels [][]label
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
	farthest := make([]int32, len(m.islands))
	var w wave
	for k := range maxLandmarks {
		for i, in := range m.islands {
			farthest[i] = m.sides(in.first)[0].vertex
			for _, e := range m.edges[m.polys[in.first].first:m.polys[in.end-1].end] {
				if apart[e.vertex] > apart[farthest[i]] && !m.vertices[e.vertex].corner {
					farthest[i] = e.vertex
				}
			}
		}
		w.trace = new(trace)
		w.reset(m)
		w.trace.reset(m)
		for _, v := range farthest {
			var polys []int32
			for in := m.vertices[v].in; in >= 0; in = m.edges[m.edges[in].next].twin {
				polys = append(polys, m.edges[in].poly)
			}
			w.addSource(m.vertices[v].at, 0, polys)
		}
		for used, done := 0, false; !done; meter.Spend(used) {
			used, done = w.run(1024)
		}
		for v := range apart {
			cost := w.labels[v].cost
			if l.distances[v][k] = float32(cost); k == 0 || cost < apart[v] {
				apart[v] = cost
			}
			l.doubt = max(l.doubt, cost*0x1p-21)
		}
		l.traces, l.labels = append(l.traces, *w.trace), append(l.labels, slices.Clone(w.labels))
	}
}

// measure finds a target's distances. One where areas touch has no single distance, so it gets none.
func (l *landmarks) measure(t *target) {
	for k := range l.traces {
		for i, poly := range t.polys {
			_, d := l.traces[k].best(l.labels[k], poly, t.at)
			if i == 0 {
				t.marks[k] = float32(d)
			} else if math.Abs(d-float64(t.marks[k])) > l.doubt/4 {
				t.marks[k] = float32(math.NaN())
			}
		}
	}
}

// bound returns a lower bound on the distance from a vertex to the target.
func (t *target) bound(m *Mesh, v int32) float64 {
	most := float32(0)
	for k, d := range &m.landmarks.distances[v] {
		d = math.Float32frombits(math.Float32bits(d-t.marks[k]) &^ (1 << 31))
		if d > most {
			most = d
		}
	}
	return max(float64(most)-m.landmarks.doubt, geom.Vec2.Len(t.at.Sub(m.vertices[v].at)))
}
