package nav

import (
	"iter"
	"sync"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Mesh is where the centre of one kind of agent can be, as convex polygons.
// It never changes, and is safe to share.
type Mesh struct {
	lattice
	ground *ground
	body   *body
	// stacked says that the level has storeys.
	stacked bool

	polys    paged[poly]
	vertices paged[vertex]
	islands  paged[island]
	// The first polys, as many as original, were made with the level and are in tree. Later ones are in added.
	original int32
	tree     plane.Tree
	added    plane.Index[int32]
	speeds   speedCounts
	// guide is nil if the mesh has outgrown it.
	guide *guide

	// changes are those that it shows, and team is whose gates are open.
	changes changes
	team    team
	history history
	derived *derived
}

// derived is what few queries need, and is worked out for the first of them.
type derived struct {
	hopsOnce, areasOnce sync.Once
	hops                *hops
	areas               areas
}

// poly is a convex polygon. One that has been removed has no edges.
type poly struct {
	// edges run anticlockwise.
	edges         []edge
	zone          *zone
	island, sheet int32
	// live is false also under a gate that is shut.
	live bool
	// shared has a bit for each edge that is a wall which starts where two areas touch.
	shared uint16
}

// island is the polys that can reach each other without a link. One of size 0 is unused.
type island struct{ member, size int32 }

// An edge is known by its poly, and in the low bits by its index there.
const (
	sideBits = 4
	sideMask = 1<<sideBits - 1
)

func polyOf(edge int32) int32 { return edge >> sideBits }

type edge struct {
	at     geom.Vec2 // where it starts
	length float64
	vertex int32 // at its start
	next   int32
	// across is the same edge as the neighbour has it, and twin is that too unless a gate is shut. For a wall they are −1.
	twin, across int32
	// Only a path to the guide's polys from lead to lead+span, wrapping round, has reason to cross.
	lead, span uint32
}

// anywhere is the span of an edge that any path may have reason to cross.
const anywhere = ^uint32(0)

// vertex is a corner of a fan of polys. Areas that touch at a point have a vertex each.
type vertex struct {
	at geom.Vec2
	// in and out are the walls that end and start here. With none, in is any edge that ends here, and out is −1.
	in, out int32
	// back and ahead point along those walls, away from the vertex.
	back, ahead geom.Vec2
	// marks are its distances from the guide's landmarks.
	marks [maxLandmarks]float32
	// corner says that a path can bend or pass here, and border that the speed differs round it.
	corner, border bool
	// spiral says that the fan is more than a full turn.
	spiral bool
}

// Build returns the mesh of a level that does not change, for agents of a radius that go on all kinds of ground alike.
// For several agents, or for a level that changes, use a [Map].
func Build(level *Level, radius float64) (*Mesh, error) {
	m, err := newMap(level, radius > 0)
	if err != nil {
		return nil, err
	}
	return m.Mesh(radius)
}

func (m *Mesh) poly(id int32) *poly     { return m.polys.at(id) }
func (m *Mesh) sides(poly int32) []edge { return m.polys.at(poly).edges }
func (m *Mesh) edge(e int32) *edge      { return &m.polys.at(e >> sideBits).edges[e&sideMask] }

// shared reports whether a wall starts where two areas touch.
func (m *Mesh) shared(e int32) bool { return m.poly(polyOf(e)).shared>>(e&sideMask)&1 != 0 }

func (m *Mesh) end(e int32) geom.Vec2 {
	edges := m.sides(polyOf(e))
	return edges[edges[e&sideMask].next&sideMask].at
}

// before returns the edge that ends where one starts.
func (m *Mesh) before(e int32) int32 {
	if e&sideMask == 0 {
		return e + int32(len(m.sides(polyOf(e)))) - 1
	}
	return e - 1
}

// tips returns the vertices at which an edge starts and ends.
func (m *Mesh) tips(e int32) (start, end *vertex) {
	edges := m.sides(polyOf(e))
	side := &edges[e&sideMask]
	return m.vertices.at(side.vertex), m.vertices.at(edges[side.next&sideMask].vertex)
}

// fan yields the edges that end at a vertex, clockwise from one of them, until a wall or a full turn.
func (m *Mesh) fan(first int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for in := first; yield(in); {
			if in = m.edge(m.edge(in).next).twin; in < 0 || in == first {
				return
			}
		}
	}
}

// live yields the polys that agents can be in.
func (m *Mesh) live() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for id := range m.polys.length {
			if m.poly(id).live && !yield(id) {
				return
			}
		}
	}
}

// meeting yields the polys whose boxes meet one, those under shut gates too.
func (m *Mesh) meeting(box plane.Box) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for id := range m.tree.Meeting(box) {
			if m.poly(id).edges != nil && !yield(id) {
				return
			}
		}
		m.added.Meeting(box, yield)
	}
}

// touching returns the polys that have a point in a box.
func (m *Mesh) touching(box plane.Box) (polys []int32) {
	corners := box.Ring()
	for id := range m.meeting(box) {
		edges, apart := m.sides(id), false
		for i := 0; i < len(edges) && !apart; i++ {
			a, b := edges[i].at, edges[edges[i].next&sideMask].at
			apart = true
			for _, corner := range corners {
				apart = apart && plane.Orient(a, b, corner) < 0
			}
		}
		if !apart {
			polys = append(polys, id)
		}
	}
	return polys
}

func boxOf(edges []edge) plane.Box {
	box := plane.BoxOf()
	for i := range edges {
		box = box.With(edges[i].at)
	}
	return box
}

// middle returns a point inside a poly.
func (m *Mesh) middle(poly int32) (sum geom.Vec2) {
	edges := m.sides(poly)
	for i := range edges {
		sum = sum.Add(edges[i].at.Sub(edges[0].at))
	}
	return edges[0].at.Add(sum.Scale(1 / float64(len(edges))))
}

// Radius returns the radius of the agents that the mesh is for.
func (m *Mesh) Radius() float64 { return m.body.radius }

// Storeys reports whether the level lies above itself anywhere. If not, a [Point] needs no Z.
func (m *Mesh) Storeys() bool { return m.stacked }

// Polygons yields the mesh's convex polygons, anticlockwise. They are the caller's to keep.
func (m *Mesh) Polygons() iter.Seq[Polygon] {
	return func(yield func(Polygon) bool) {
		for id := range m.live() {
			p := make(Polygon, len(m.sides(id)))
			for j, e := range m.sides(id) {
				p[j] = e.at
			}
			if !yield(p) {
				return
			}
		}
	}
}

// Face is a convex polygon of a mesh, with all that it takes to draw it. It is the caller's to keep.
type Face struct {
	// Corners run anticlockwise. Walls says for each whether the side that starts there is a wall.
	Corners []geom.Vec3
	Walls   []bool
	// Speed is the agent's there, as a share of its own.
	Speed float64
}

// Faces is [Mesh.Polygons] with heights, walls and speeds.
func (m *Mesh) Faces() iter.Seq[Face] {
	return func(yield func(Face) bool) {
		for id := range m.live() {
			f := Face{Speed: m.poly(id).zone.speed}
			for _, e := range m.sides(id) {
				f.Corners = append(f.Corners, geom.Vec3{X: e.at.X, Y: e.at.Y, Z: m.HeightAt(m.point(e.at, id))})
				f.Walls = append(f.Walls, e.twin < 0)
			}
			if !yield(f) {
				return
			}
		}
	}
}

// Height returns the height of the level's Floor at p, or at its nearest point to p.
// Other levels are at height zero.
func (m *Mesh) Height(p geom.Vec2) float64 {
	if m.ground.heights == nil { // so that a flat level costs no call
		return 0
	}
	return m.HeightAt(Point{Pos: p})
}

// HeightAt is [Mesh.Height] on a point's own storey.
func (m *Mesh) HeightAt(p Point) float64 {
	switch h := m.ground.heights; {
	case h == nil || !usable(p.Pos):
		return 0
	case !m.stacked:
		return h.at(p.Pos)
	case m.hinted(p):
		return h.onSheet(m.poly(p.poly).sheet, p.Pos)
	default:
		return h.storeyAt(p.Pos, p.Z)
	}
}
