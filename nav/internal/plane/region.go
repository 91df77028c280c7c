package plane

import (
	"math"
	"slices"
)

// Region is an area, as rings that have it on their left. Rings may touch but do not
// cross. A wall of no thickness appears twice, once for each side.
type Region [][]Point

// Outline appends a ring's sides to segments.
func Outline(segments []Segment, ring []Point, solid bool) []Segment {
	for i, a := range ring {
		if b := ring[(i+1)%len(ring)]; a != b {
			segments = append(segments, Segment{a, b, solid})
		}
	}
	return segments
}

// Segments returns the region's walls.
func (r Region) Segments() []Segment {
	n := 0
	for _, ring := range r {
		n += len(ring)
	}
	segments := make([]Segment, 0, n)
	for _, ring := range r {
		segments = Outline(segments, ring, true)
	}
	return segments
}

// Walls are the walls of a region, found by place.
type Walls struct {
	region   Region
	segments []Segment
	tree     Tree
}

// Walls indexes the region's walls.
func (r Region) Walls(m *Meter) *Walls {
	segments := r.Segments()
	return &Walls{r, segments, segmentTree(segments, 0, m)}
}

// Stop reports whether the line from a to b leaves the region anywhere.
func (w *Walls) Stop(a, b Point) bool {
	for i := range w.tree.Meeting(Box{a, a}.With(b)) {
		if s := &w.segments[i]; Orient(s.A, s.B, a) > 0 && Orient(s.A, s.B, b) < 0 && Orient(a, b, s.A) <= 0 && Orient(a, b, s.B) >= 0 {
			return true
		}
	}
	return false
}

// Rule says which winding numbers are inside. It also gets a point that has the number.
type Rule func(winding int32, at Point) bool

// Positive is the rule under which clockwise rings cut holes.
func Positive(winding int32, _ Point) bool { return winding > 0 }

// MaxCrossings bounds the memory that Resolve takes.
const MaxCrossings = 1 << 20

// Resolve returns the region that closed outlines enclose, however they cross and overlap.
func Resolve(segments []Segment, rule Rule, m *Meter) (Region, error) {
	return resolve(segments, rule, MaxCrossings, m)
}

func resolve(segments []Segment, rule Rule, maxCrossings int, m *Meter) (Region, error) {
	if len(segments) == 0 {
		return nil, nil
	}
	segments, err := untangle(segments, maxCrossings, m)
	if err != nil {
		return nil, err
	}
	if len(segments) > indexMask/2 {
		return nil, ErrTangled
	}
	t := triangulate(segments, m)
	inside := t.fill(rule)
	wall := func(e int32) bool { return inside[e] && (!inside[e^1] || t.edges[e].solid) }

	var region Region
	var ring []Point
	traced := make([]bool, len(t.edges))
	for first := range int32(len(t.edges)) {
		if traced[first] || !wall(first) {
			continue
		}
		ring = ring[:0]
		for e := first; !traced[e]; {
			traced[e] = true
			a, b := t.from(e), t.from(e^1)
			// Turning through the inside keeps apart two areas that meet at a point.
			for e = t.next(e); !wall(e); {
				e = t.next(e ^ 1)
			}
			if c := t.from(e ^ 1); Orient(a, b, c) != 0 || dot(sub(b, a), sub(c, b)) < 0 {
				ring = append(ring, b)
			}
			m.Spend(1)
		}
		region = append(region, slices.Clone(ring))
	}
	return region, nil
}

// fill reports for each edge whether its triangle is inside.
func (t *triangulation) fill(rule Rule) []bool {
	type visit struct{ edge, winding int32 }
	inside, seen := make([]bool, len(t.edges)), make([]bool, len(t.edges))
	seen[1], seen[3], seen[5] = true, true, true
	for stack := []visit{{0, 0}}; len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[v.edge] {
			continue
		}
		a, b, c := t.from(v.edge), t.from(v.edge^1), t.apex(v.edge)
		in := rule(v.winding, Point{(a.X + b.X + c.X) / 3, (a.Y + b.Y + c.Y) / 3})
		for e := v.edge; !seen[e]; e = t.next(e) {
			seen[e], inside[e] = true, in
			if !seen[e^1] {
				stack = append(stack, visit{e ^ 1, v.winding - t.edges[e].wind})
			}
		}
		t.meter.Spend(1)
	}
	return inside
}

// Fill returns the region that one ring encloses. The ring may cross itself.
func Fill(ring []Point, m *Meter) (Region, error) {
	if turn := convexTurn(ring); turn != 0 {
		return turned(ring, turn < 0), nil
	}
	return Resolve(Outline(nil, ring, false), func(winding int32, _ Point) bool { return winding != 0 }, m)
}

// Hole returns the walls of all that lies outside a ring. Parts without area stay, as thin walls.
func Hole(ring []Point, m *Meter) (Region, error) {
	if turn := convexTurn(ring); turn != 0 {
		return turned(ring, turn > 0), nil
	}
	r, err := Resolve(Outline(nil, ring, true), func(winding int32, _ Point) bool { return winding == 0 }, m)
	if len(r) > 0 {
		r = r[1:] // the frame of the triangulation
	}
	return r, err
}

func turned(ring []Point, reverse bool) Region {
	if reverse {
		ring = slices.Clone(ring)
		slices.Reverse(ring)
	}
	return Region{ring}
}

// convexTurn is 1 or −1 for a strictly convex ring that runs anticlockwise or clockwise, or else 0.
func convexTurn(ring []Point) int {
	turns, lowest := 0, 0
	below := func(a, b Point) bool { return a.Y < b.Y || a.Y == b.Y && a.X < b.X }
	for i, a := range ring {
		b, c := ring[(i+1)%len(ring)], ring[(i+2)%len(ring)]
		if side := Orient(a, b, c); side != 0 {
			turns += int(math.Copysign(1, side))
		}
		if below(b, a) && below(b, c) {
			lowest++ // a star has several
		}
	}
	if lowest != 1 {
		return 0
	}
	return turns / len(ring)
}

// Clip returns a ring that winds as the given one does within the box, and stays in it.
// It takes any coordinates, and does not round.
func Clip(ring []Point, box Box) []Point {
	if b := BoxOf(ring...); box.Holds(b.Min) && box.Holds(b.Max) {
		return ring
	}
	// Each pass cuts at the right, and then turns everything by a quarter.
	for _, limit := range [...]float64{box.Max.X, box.Max.Y, -box.Min.X, -box.Min.Y} {
		var kept []Point
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			if a.X <= limit {
				kept = append(kept, Point{a.Y, -a.X})
			}
			if (a.X <= limit) != (b.X <= limit) {
				if a.X > limit {
					a, b = b, a // the same answer for either direction
				}
				kept = append(kept, Point{a.Y + (b.Y-a.Y)*((limit-a.X)/(b.X-a.X)), -limit})
			}
		}
		ring = kept
	}
	return ring
}
