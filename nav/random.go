package nav

import (
	"math/rand/v2"
	"sort"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Random returns a point drawn evenly from the whole mesh. It fails if the mesh is empty.
func (m *Mesh) Random(r *rand.Rand) (Point, bool) {
	if len(m.polys) == 0 {
		return Point{}, false
	}
	return m.randomIn(island{0, int32(len(m.polys))}, r), true
}

// RandomReachable returns a point drawn evenly from all that can be reached from a start.
// It fails if a path from there would be [None].
func (m *Mesh) RandomReachable(from geom.Vec2, r *rand.Rand) (Point, bool) {
	start := m.start(Point{Pos: from})
	if start.poly < 0 {
		return Point{Pos: from}, false
	}
	return m.randomIn(m.islands[m.polys[start.poly].island], r), true
}

func (m *Mesh) randomIn(in island, r *rand.Rand) Point {
	before := 0.0
	if in.first > 0 {
		before = m.areas[in.first-1]
	}
	share := before + r.Float64()*(m.areas[in.end-1]-before)
	poly := in.first + int32(sort.SearchFloat64s(m.areas[in.first:in.end-1], share))
	edges, rest := m.sides(poly), 2*(m.areas[poly]-share)
	a, i := edges[0].at, 1
	for ; i < len(edges)-2; i++ {
		if rest -= plane.Orient(a, edges[i].at, edges[i+1].at); rest < 0 {
			break
		}
	}
	u, v := r.Float64(), r.Float64()
	if u+v > 1 {
		u, v = 1-u, 1-v
	}
	return m.fit(poly, a.Add(edges[i].at.Sub(a).Scale(u)).Add(edges[i+1].at.Sub(a).Scale(v)))
}
