package nav

import (
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// cavity is the polys that a change touches, with the cells to put in their place.
// Its rim, the edges towards the other polys, stays exactly as it is.
type cavity struct {
	polys []int32
	*cells
	// former has what each side of the cells takes over.
	former        []formerEdge
	outgrowsGuide bool
}

type formerEdge struct {
	lead, span uint32
	// outside is the edge across the rim, or −1.
	outside int32
}

// edgeKey finds an edge by place, in units.
type edgeKey struct {
	from, to plane.Point
	sheet    int32
}

// cavityFor works out how a mesh must change to show the draft's changes, which differ from its own only in a box.
func (d *draft) cavityFor(m *Mesh, changed plane.Box) (*cavity, error) {
	reach := d.body.reach(&d.lattice)
	box := changed.Grow(reach)
	// Outside the level's box the geometry is not exact.
	box.Min = d.snap(geom.Vec2{X: max(box.Min.X, d.box.Min.X), Y: max(box.Min.Y, d.box.Min.Y)})
	box.Max = d.snap(geom.Vec2{X: min(box.Max.X, d.box.Max.X), Y: min(box.Max.Y, d.box.Max.Y)})
	if box.Area() == 0 {
		return &cavity{cells: new(cells)}, nil
	}
	inside, err := d.layOut(box.Grow(reach))
	if err != nil {
		return nil, err
	}
	polys := m.touching(box.Grow(4 * d.slack))
	for {
		slices.Sort(polys)
		polys = slices.Compact(polys)
		c, err := d.fill(m, polys, inside, box)
		if err != nil {
			return nil, err
		}
		// Rounding can bend an edge of the rim that passes very near to a corner. The poly beyond it is then made anew too.
		beyond := c.match(m)
		if len(beyond) == 0 {
			return c, nil
		}
		polys = append(polys, beyond...)
	}
}

var errTooManyPolygons = errors.New("the mesh would have too many polygons")

// fill divides what some polys cover outside a box, together with a layout inside it.
func (d *draft) fill(m *Mesh, polys []int32, inside sheets, box plane.Box) (*cavity, error) {
	units := box.Scale(1 / d.unit)
	pins, shared, bounds := map[plane.Point]bool{}, map[plane.Point]bool{}, box
	for _, id := range polys {
		for i, e := range m.sides(id) {
			if at := d.toUnits(e.at); !units.Holds(at) {
				pins[at] = true
				shared[at] = shared[at] || m.shared(id<<sideBits|int32(i))
			}
			bounds = bounds.With(e.at)
		}
	}
	pinned := func(p plane.Point) bool { return pins[p] }
	layout := m.outline(polys, func(p *poly) int32 { return d.palette.label(p.zone) })
	for sheet := range inside {
		if layout[sheet] == nil {
			layout[sheet] = plane.Patchwork{}
		}
	}
	for sheet, outside := range layout {
		spliced, err := plane.Splice(outside, inside[sheet], units, d.meter)
		if err != nil {
			return nil, err
		}
		// Without this, each change would leave corners where the box crossed a wall.
		layout[sheet] = spliced.Tidy(d.slack/d.unit/16, pinned, d.meter)
	}
	made, err := d.divide(layout, d.seams(bounds), d.slack/4, pinned)
	if err != nil {
		return nil, err
	}
	if int(m.polys.length)+len(made.Labels) >= 1<<(31-sideBits) {
		return nil, errTooManyPolygons
	}
	for i := range made.Sides {
		side := &made.Sides[i]
		side.Shared = side.Shared || shared[side.From]
	}
	return &cavity{polys: polys, cells: made, outgrowsGuide: d.outgrowsGuide}, nil
}

// match finds the old edge of each side that had one. It returns the polys beyond those edges of the rim that no side matches.
func (c *cavity) match(m *Mesh) (beyond []int32) {
	old := map[edgeKey]formerEdge{}
	for _, id := range c.polys {
		edges := m.sides(id)
		for _, e := range edges {
			was := formerEdge{e.lead, e.span, e.across}
			if _, inside := slices.BinarySearch(c.polys, polyOf(e.across)); inside {
				was.outside = -1
			}
			old[edgeKey{m.toUnits(e.at), m.toUnits(edges[e.next&sideMask].at), m.poly(id).sheet}] = was
		}
	}
	c.former = make([]formerEdge, len(c.Sides))
	for i, side := range c.Sides {
		key := edgeKey{side.From, c.End(int32(i)), c.sheets[side.Cell]}
		was, found := old[key]
		if !found || was.outside >= 0 && side.Twin >= 0 {
			c.former[i] = formerEdge{span: anywhere, outside: -1}
			continue
		}
		c.former[i] = was
		delete(old, key)
	}
	for _, was := range old {
		if was.outside >= 0 {
			beyond = append(beyond, polyOf(was.outside))
		}
	}
	return beyond
}

// outline returns what some polys, in order of id, cover. Each gets the label that a function gives it.
func (m *Mesh) outline(polys []int32, label func(*poly) int32) sheets {
	all := sheets{}
	for _, id := range polys {
		p := m.poly(id)
		own, segments := label(p), all[p.sheet]
		for _, e := range p.edges {
			weight := own
			if _, inside := slices.BinarySearch(polys, polyOf(e.across)); inside && m.poly(polyOf(e.across)).sheet == p.sheet {
				weight -= label(m.poly(polyOf(e.across)))
			}
			if weight > 0 {
				segments = append(segments, plane.Segment{A: m.toUnits(e.at), B: m.toUnits(p.edges[e.next&sideMask].at), Weight: weight})
			}
		}
		all[p.sheet] = segments
	}
	return all
}
