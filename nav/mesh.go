package nav

import (
	"fmt"
	"iter"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Mesh is where the centre of an agent of one radius can be, as convex polygons.
// It never changes, and is safe to share.
type Mesh struct {
	lattice
	radius  float64
	heights *heights
	// unpadded are the level's own walls, or nil for radius zero.
	unpadded *plane.Walls

	polys    []poly
	edges    []edge
	vertices []vertex
	islands  []island
	tree     plane.Tree // of polys
	areas    []float64  // of all polys up to and including each

	landmarks landmarks
}

// poly has the edges from first up to end, anticlockwise.
type poly struct{ first, end, island int32 }

// island is the polys, from first up to end, that can reach each other.
type island struct{ first, end int32 }

type edge struct {
	at     geom.Vec2 // where it starts
	length float64
	vertex int32 // at its start
	poly   int32
	next   int32
	twin   int32 // negative for a wall
	// Only a path to the polys from lead to lead+span, wrapping round, has reason to cross.
	lead, span uint32
	// shared marks a wall that starts where two areas touch.
	shared bool
}

// vertex is where two walls meet. Areas that touch at a point have a vertex each.
type vertex struct {
	at      geom.Vec2
	in, out int32 // the walls that end and start here
	// back and ahead point along those walls, away from the vertex.
	back, ahead geom.Vec2
	// corner says that a path can bend or pass here.
	corner bool
}

// Build returns the mesh of a level that does not change, for agents of a radius.
// For several radii or for obstacles that come and go, use a [Map].
func Build(level *Level, radius float64) (*Mesh, error) {
	m, err := NewMap(level)
	if err != nil {
		return nil, err
	}
	return m.Mesh(radius)
}

func (g *ground) build(obstacles []Polygon, radius float64, meter *plane.Meter) (*Mesh, error) {
	m := &Mesh{lattice: g.lattice, radius: radius, heights: g.heights}
	region, err := g.without(obstacles, meter)
	if 2*radius >= g.box.Size() {
		region = nil
	}
	if err == nil && radius > 0 && len(region) > 0 {
		m.unpadded = region.Walls(meter)
		region, err = plane.Shrink(m.unpadded, radius/g.unit, meter)
	}
	var cells plane.Cells
	if err == nil {
		cells, err = plane.Divide(region, g.slack/g.unit/4, meter)
	}
	if err != nil {
		return nil, fmt.Errorf("nav: building the mesh for radius %g: %w", radius, err)
	}
	m.adopt(cells, meter)
	m.findVertices(meter)
	m.index(meter)
	m.placeLandmarks(meter)
	return m, nil
}

// adopt numbers cells in the order of a depth-first walk. An island is then a range of
// numbers, and so is all that lies behind an edge which is the only way in (Tarjan's bridges).
func (m *Mesh) adopt(cells plane.Cells, meter *plane.Meter) {
	m.polys = make([]poly, 0, len(cells.First)-1)
	m.edges = make([]edge, 0, len(cells.Sides))
	number := make([]int32, len(cells.First)-1) // of each cell's poly, plus one
	edgeOf := func(side int32) int32 {
		cell := cells.Sides[side].Cell
		return m.polys[number[cell]-1].first + side - cells.First[cell]
	}
	type visit struct{ cell, side, entry, low int32 }
	var stack []visit
	enter := func(cell, entry int32) {
		id, first := int32(len(m.polys)), int32(len(m.edges))
		for _, side := range cells.Sides[cells.First[cell]:cells.First[cell+1]] {
			m.edges = append(m.edges, edge{
				at: geom.Vec2(side.From).Scale(m.unit), poly: id, next: int32(len(m.edges) + 1), twin: -1,
				span: ^uint32(0), shared: side.Shared,
			})
		}
		m.edges[len(m.edges)-1].next = first
		m.polys = append(m.polys, poly{first, int32(len(m.edges)), int32(len(m.islands))})
		number[cell] = id + 1
		stack = append(stack, visit{cell, cells.First[cell], entry, id})
		meter.Spend(1)
	}
	for cell := range int32(len(number)) {
		if number[cell] != 0 {
			continue
		}
		enter(cell, -1)
		for len(stack) > 0 {
			v := &stack[len(stack)-1]
			if side := v.side; side < cells.First[v.cell+1] {
				v.side++
				twin := cells.Sides[side].Twin
				if twin < 0 {
					continue
				}
				if beyond := cells.Sides[twin].Cell; number[beyond] == 0 {
					enter(beyond, twin)
				} else if side != v.entry {
					v.low = min(v.low, number[beyond]-1)
				}
				m.edges[edgeOf(side)].twin = edgeOf(twin)
				continue
			}
			if stack = stack[:len(stack)-1]; v.entry < 0 {
				break
			}
			stack[len(stack)-1].low = min(stack[len(stack)-1].low, v.low)
			if first, end := uint32(number[v.cell]-1), uint32(len(m.polys)); uint32(v.low) == first {
				out := &m.edges[edgeOf(v.entry)]
				in := &m.edges[out.twin]
				in.lead, in.span = first, end-first-1
				out.lead, out.span = end, first-end-1
			}
		}
		m.islands = append(m.islands, island{number[cell] - 1, int32(len(m.polys))})
	}
}

func (m *Mesh) findVertices(meter *plane.Meter) {
	m.vertices = make([]vertex, 0, len(m.edges)/2)
	for i := range m.edges {
		in := &m.edges[i]
		at := m.edges[in.next].at
		in.length = distance(in.at, at)
		if in.twin >= 0 {
			continue
		}
		out := in.next
		for ; ; out = m.edges[m.edges[out].twin].next {
			m.edges[out].vertex = int32(len(m.vertices))
			if m.edges[out].twin < 0 {
				break
			}
		}
		back, ahead := in.at.Sub(at), m.end(out).Sub(at)
		m.vertices = append(m.vertices, vertex{at, int32(i), out, back, ahead, cross(ahead, back) <= 0})
		meter.Spend(1)
	}
}

func (m *Mesh) index(meter *plane.Meter) {
	boxes := make([]plane.Box, len(m.polys))
	m.areas = make([]float64, len(m.polys))
	area := 0.0
	for i := range m.polys {
		edges := m.sides(int32(i))
		boxes[i] = plane.BoxOf()
		for _, e := range edges {
			boxes[i] = boxes[i].With(e.at)
			area += plane.Orient(edges[0].at, e.at, m.edges[e.next].at) / 2
		}
		m.areas[i] = area
		meter.Spend(1)
	}
	m.tree = plane.NewTree(boxes, meter)
}

func (m *Mesh) sides(poly int32) []edge { return m.edges[m.polys[poly].first:m.polys[poly].end] }
func (m *Mesh) end(e int32) geom.Vec2   { return m.edges[m.edges[e].next].at }

// tips returns the vertices at which an edge starts and ends.
func (m *Mesh) tips(e int32) (start, end *vertex) {
	return &m.vertices[m.edges[e].vertex], &m.vertices[m.edges[m.edges[e].next].vertex]
}

// Radius returns the radius of the agents that the mesh is for.
func (m *Mesh) Radius() float64 { return m.radius }

// Polygons yields the mesh's convex polygons, anticlockwise. They are the caller's to keep.
func (m *Mesh) Polygons() iter.Seq[Polygon] {
	return func(yield func(Polygon) bool) {
		for i := range int32(len(m.polys)) {
			p := make(Polygon, len(m.sides(i)))
			for j, e := range m.sides(i) {
				p[j] = e.at
			}
			if !yield(p) {
				return
			}
		}
	}
}

// Height returns the height of the level's Floor at p, or at its nearest point to p.
// Other levels are at height zero.
func (m *Mesh) Height(p geom.Vec2) float64 {
	if m.heights == nil || !usable(p) {
		return 0
	}
	return m.heights.at(p)
}
