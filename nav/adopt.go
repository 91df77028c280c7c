package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// adopt makes a whole mesh of a draft's cells.
func (d *draft) adopt(c *cells) *Mesh {
	m := &Mesh{
		lattice: d.lattice, ground: d.ground, body: d.body, stacked: d.stacked,
		added: plane.NewIndex[int32](d.box), changes: d.changes, derived: new(derived),
	}
	n := numbering{cells: c, unit: d.unit, number: make([]int32, len(c.Labels)), edges: make([]edge, 0, len(c.Sides))}
	n.polys = make([]poly, 0, len(c.Labels)+pageSize)
	var islands []island
	for cell := range int32(len(c.Labels)) {
		if first := int32(len(n.polys)); n.number[cell] == 0 {
			n.walk(cell, int32(len(islands)))
			islands = append(islands, island{first, int32(len(n.polys)) - first})
		}
	}
	m.polys, m.islands, m.original = pagedOf(n.polys), pagedOf(islands), int32(len(n.polys))

	boxes := make([]plane.Box, m.original)
	vertices := make([]vertex, 0, len(c.Sides)/2+pageSize)
	for id := range m.original {
		p := m.poly(id)
		boxes[id] = boxOf(p.edges)
		m.speeds.add(p.zone.speed, 1)
		for i := range p.edges {
			if p.edges[i].vertex >= 0 {
				continue
			}
			v := m.vertexAt(id<<sideBits | int32(i))
			for in := range m.fan(v.in) {
				m.edge(m.edge(in).next).vertex = int32(len(vertices))
			}
			vertices = append(vertices, v)
		}
	}
	m.vertices = pagedOf(append(make([]vertex, 0, len(vertices)+pageSize), vertices...))
	m.tree = plane.NewTree(boxes, d.meter)
	d.meter.Spend(2*len(boxes) + len(vertices))
	return m
}

// numbering makes polys of cells in the order of a depth-first walk. All that lies behind an edge
// which is the only way in is then a range of numbers (Tarjan's bridges).
type numbering struct {
	*cells
	unit float64
	// number is that of each cell's poly, plus one.
	number []int32
	polys  []poly
	edges  []edge
	stack  []visit
}

type visit struct{ cell, side, entry, low int32 }

func (n *numbering) edgeOf(side int32) (id int32, e *edge) {
	cell := n.Sides[side].Cell
	poly, index := n.number[cell]-1, side-n.First[cell]
	return poly<<sideBits | index, &n.polys[poly].edges[index]
}

func (n *numbering) enter(cell, entry, island int32) {
	id, first := int32(len(n.polys)), len(n.edges)
	n.edges = n.appendEdges(n.edges, cell, id, n.unit)
	edges := n.edges[first:len(n.edges):len(n.edges)]
	n.polys = append(n.polys, poly{edges: edges, zone: n.zoneOf(cell), island: island, sheet: n.sheets[cell], live: true, shared: n.sharedSides(cell)})
	n.number[cell] = id + 1
	n.stack = append(n.stack, visit{cell, n.First[cell], entry, id})
}

// walk numbers the island of a cell.
func (n *numbering) walk(cell, island int32) {
	n.enter(cell, -1, island)
	for {
		v := &n.stack[len(n.stack)-1]
		if side := v.side; side < n.First[v.cell+1] {
			v.side++
			twin := n.Sides[side].Twin
			if twin < 0 {
				continue
			}
			if beyond := n.Sides[twin].Cell; n.number[beyond] == 0 {
				n.enter(beyond, twin, island)
			} else if side != v.entry {
				v.low = min(v.low, n.number[beyond]-1)
			}
			_, e := n.edgeOf(side)
			e.across, _ = n.edgeOf(twin)
			e.twin = e.across
			continue
		}
		if n.stack = n.stack[:len(n.stack)-1]; v.entry < 0 {
			return
		}
		parent := &n.stack[len(n.stack)-1]
		parent.low = min(parent.low, v.low)
		if first, end := uint32(n.number[v.cell]-1), uint32(len(n.polys)); uint32(v.low) == first {
			_, out := n.edgeOf(v.entry)
			_, in := n.edgeOf(n.Sides[v.entry].Twin)
			in.lead, in.span = first, end-first-1
			out.lead, out.span = end, first-end-1
		}
	}
}

// appendEdges appends a cell's, as walls, for a poly of some id.
func (c *cells) appendEdges(edges []edge, cell, id int32, unit float64) []edge {
	first, count := c.First[cell], c.First[cell+1]-c.First[cell]
	for i := range count {
		at, end := geom.Vec2(c.Sides[first+i].From).Scale(unit), geom.Vec2(c.End(first+i)).Scale(unit)
		edges = append(edges, edge{
			at: at, length: distance(at, end), vertex: -1, next: id<<sideBits | (i+1)%count, twin: -1, across: -1,
			span: anywhere,
		})
	}
	return edges
}

// sharedSides returns a cell's poly.shared.
func (c *cells) sharedSides(cell int32) (shared uint16) {
	for i, side := range c.Sides[c.First[cell]:c.First[cell+1]] {
		if side.Shared {
			shared |= 1 << i
		}
	}
	return shared
}

// vertexAt works out the vertex at which an edge starts, but for its marks.
func (m *Mesh) vertexAt(start int32) vertex {
	v := vertex{at: m.edge(start).at, in: m.before(start), out: -1}
	for out := m.edge(v.in).twin; out >= 0 && out != start; out = m.edge(v.in).twin {
		v.in = m.before(out)
	}
	speed, turned := m.poly(polyOf(start)).zone.speed, 0.0
	for in := range m.fan(v.in) {
		out := m.edge(in).next
		if m.edge(out).twin < 0 {
			v.out = out
		}
		v.border = v.border || m.poly(polyOf(in)).zone.speed != speed
		if m.stacked {
			right, left := m.end(out).Sub(v.at), m.edge(in).at.Sub(v.at)
			turned += math.Atan2(math.Abs(cross(right, left)), right.Dot(left))
		}
	}
	v.spiral = turned > 2*math.Pi+1e-6
	if v.out >= 0 {
		v.back, v.ahead = m.edge(v.in).at.Sub(v.at), m.end(v.out).Sub(v.at)
		v.corner = cross(v.ahead, v.back) <= 0 || turned > 1.5*math.Pi
	}
	v.corner = v.corner || v.spiral
	return v
}
