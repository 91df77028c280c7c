package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// beacon gives the distance of any point from one landmark. It is a table in a fifth of the memory,
// since it lasts as long as its mesh, and may be wrong by the guide's doubt.
type beacon struct {
	// Poly i has the sectors from first[i] up to first[i+1].
	first   []int32
	sectors []sector
}

// sector is a cone, a hair wider, as the angles from one up to from+span.
type sector struct {
	from, span angle
	// root is a vertex, and is complemented if that is the landmark itself.
	root int32
}

// angle rises anticlockwise, though not evenly, and wraps round after a full turn.
type angle uint32

const (
	quarterTurn angle = 1 << 30
	halfTurn          = 2 * quarterTurn
)

// angleOf returns that of a direction which is not zero.
func angleOf(d geom.Vec2) angle {
	rise := angle(int32(d.Y / (math.Abs(d.X) + math.Abs(d.Y)) * float64(quarterTurn)))
	if d.X < 0 {
		return halfTurn - rise
	}
	return rise
}

func sectorOf(c *cone, root int32) sector {
	const rounding = 2
	var from, span angle
	switch none := (geom.Vec2{}); {
	case c.right == none && c.left == none:
		return sector{span: math.MaxUint32, root: root}
	case c.left == none:
		from, span = angleOf(c.right), halfTurn
	case c.right == none:
		from, span = angleOf(c.left)-halfTurn, halfTurn
	default:
		// The cone is where two half planes overlap.
		from, span = angleOf(c.right), angleOf(c.left)-angleOf(c.right)
		if cross(c.right, c.left) < 0 {
			from, span = angleOf(c.left)-halfTurn, -span
		}
		if span > halfTurn+quarterTurn { // rounding has crossed the borders of a thin one
			span = 0
		}
	}
	return sector{from: from - rounding, span: span + 2*rounding, root: root}
}

// newBeacon packs the trace of a wave whose sources are on some vertices.
func newBeacon(w *wave, sources []int32) beacon {
	b := beacon{first: make([]int32, 1, len(w.trace.first)+1), sectors: make([]sector, 0, len(w.trace.cones))}
	for _, head := range w.trace.first {
		for i := head; i != 0; i = w.trace.cones[i].next {
			c := &w.trace.cones[i].cone
			root := c.root
			if source := root - w.m.vertices.length; source >= 0 {
				root = ^sources[source]
			}
			b.sectors = append(b.sectors, sectorOf(c, root))
		}
		b.first = append(b.first, int32(len(b.sectors)))
	}
	return b
}

// distance returns how far a point in a poly of the guide's mesh is from a landmark, or infinity if there is no telling.
func (g *guide) distance(landmark int, poly int32, p geom.Vec2) float64 {
	b, least := &g.beacons[landmark], math.Inf(1)
	for _, s := range b.sectors[b.first[poly]:b.first[poly+1]] {
		root := g.base.vertices.at(max(s.root, ^s.root))
		way := p.Sub(root.at)
		if way != (geom.Vec2{}) && angleOf(way)-s.from > s.span {
			continue
		}
		total := way.Len()
		if s.root >= 0 {
			total += float64(root.marks[landmark])
		}
		least = min(least, total)
	}
	return least
}
