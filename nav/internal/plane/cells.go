package plane

import "math"

// Cells are convex polygons that cover a region. Every corner is on a wall.
type Cells struct {
	// Cell i has the sides from First[i] up to First[i+1], anticlockwise.
	First []int32
	Sides []Side
}

// Side is a side of a cell.
type Side struct {
	From Point
	Cell int32
	// Twin is the same side as the neighbour has it, or −1 for a wall.
	Twin int32
}

// MaxSides keeps the test for a point in a cell short.
const MaxSides = 12

// Divide cuts a region into convex cells.
func Divide(r Region, m *Meter) Cells {
	cells := Cells{First: []int32{0}}
	if len(r) == 0 {
		return cells
	}
	t := triangulate(r.Segments(), m)
	live := t.fill(Positive)
	t.merge(live)

	number := make([]int32, len(t.edges)) // of each edge's side, plus one
	cells.Sides = make([]Side, 0, len(t.edges)/2)
	for first := range int32(len(t.edges)) {
		if !live[first] || number[first] != 0 {
			continue
		}
		for e := first; number[e] == 0; e = t.next(e) {
			side := Side{t.from(e), int32(len(cells.First) - 1), -1}
			if twin := number[e^1] - 1; twin >= 0 && !t.edges[e].fixed {
				side.Twin, cells.Sides[twin].Twin = twin, int32(len(cells.Sides))
			}
			cells.Sides = append(cells.Sides, side)
			number[e] = int32(len(cells.Sides))
		}
		cells.First = append(cells.First, int32(len(cells.Sides)))
		m.Spend(1)
	}
	return cells
}

// merge removes edges, longest first, as long as the faces stay convex.
func (t *triangulation) merge(live []bool) {
	var keys []uint64
	for e := int32(frameEdges); int(e) < len(t.edges); e += 2 {
		if live[e] && !t.edges[e].fixed {
			d := sub(t.from(e), t.from(e^1))
			keys = append(keys, ^math.Float64bits(dot(d, d))&^indexMask|uint64(e/2))
		}
	}
	// around returns the edge before e, and how many its face has.
	around := func(e int32) (before int32, n int) {
		for before, n = e, 1; t.next(before) != e; n++ {
			before = t.next(before)
		}
		return before, n
	}
	for _, key := range sortKeys(keys, t.meter) {
		t.meter.Spend(1)
		e := int32(key&indexMask) * 2
		f := e ^ 1
		beforeE, ne := around(e)
		beforeF, nf := around(f)
		if ne+nf-2 > MaxSides ||
			Orient(t.from(beforeE), t.from(e), t.from(t.next(f)^1)) < 0 ||
			Orient(t.from(beforeF), t.from(f), t.from(t.next(e)^1)) < 0 {
			continue
		}
		t.edges[beforeE].next, t.edges[beforeF].next = t.next(f), t.next(e)
		live[e], live[f] = false, false
	}
}
