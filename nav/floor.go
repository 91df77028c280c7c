package nav

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// joinFloor makes the union of a floor's faces the ground.
func (g *ground) joinFloor(f *Floor) error {
	box := plane.BoxOf()
	for _, face := range f.Faces {
		for _, v := range face {
			box = box.With(f.Vertices[v].XY())
		}
	}
	if g.heights = newHeights(f); len(g.heights.faces) == 0 {
		return errors.New("the floor has no area as seen from above")
	}
	g.lattice = newLattice(box)
	// Editors keep vertices in single precision or with six decimals, so one that
	// should lie on its neighbour's edge leaves a crack.
	crack := max(box.Size()*0x1p-23, min(2e-6, box.Size()*1e-6), g.slack)
	step := cmp.Or(f.Step, 0.5)

	segments, err := g.faceSides()
	if err != nil {
		return err
	}
	for _, cliff := range g.heights.cliffs(4*crack, step) {
		segments = plane.Outline(segments, g.ring(cliff), true)
	}
	var overlap error
	region, err := plane.Resolve(plane.Weld(segments, crack/g.unit, true, nil), func(winding int32, at plane.Point) bool {
		if p := geom.Vec2(at).Scale(g.unit); winding > 1 && overlap == nil {
			if low, high := g.heights.span(p, 4*crack); high-low > step {
				overlap = fmt.Errorf("the floor has several storeys at (%.6g, %.6g), at heights %.6g and %.6g; give each a level of its own", p.X, p.Y, low, high)
			}
		}
		return winding > 0
	}, nil)
	g.region = withoutSpecks(region, crack/g.unit)
	return cmp.Or(err, overlap)
}

// faceSides returns the sides of all faces, except those that two share.
func (g *ground) faceSides() ([]plane.Segment, error) {
	var all []plane.Segment
	for _, face := range g.heights.faces {
		ring := make([]plane.Point, len(face))
		for i, v := range face {
			ring[i] = g.toUnits(v.XY())
		}
		region, err := plane.Fill(ring, nil)
		if err != nil {
			return nil, err
		}
		for _, ring := range region {
			all = plane.Outline(all, ring, false)
		}
	}
	unpaired := make(map[plane.Segment]int, len(all))
	for _, s := range all {
		unpaired[s]++
		unpaired[plane.Segment{A: s.B, B: s.A}]--
	}
	kept := all[:0]
	for _, s := range all {
		if unpaired[s] > 0 {
			unpaired[s]--
			kept = append(kept, s)
		}
	}
	return kept, nil
}

// heights holds a floor's faces, which outlive any change of mesh.
type heights struct {
	faces []face
	tree  plane.Tree
}

type face []geom.Vec3

func newHeights(f *Floor) *heights {
	h := new(heights)
	var boxes []plane.Box
	for _, indexes := range f.Faces {
		c, box, upright := make(face, len(indexes)), plane.BoxOf(), true
		for i, v := range indexes {
			c[i] = f.Vertices[v]
			box = box.With(c[i].XY())
			upright = upright && (i < 2 || plane.Orient(c[0].XY(), c[i-1].XY(), c[i].XY()) == 0)
		}
		if !upright {
			h.faces, boxes = append(h.faces, c), append(boxes, box)
		}
	}
	h.tree = plane.NewTree(boxes, nil)
	return h
}

// depth returns how far p is inside the face; it is negative outside.
func (f face) depth(p geom.Vec2) float64 {
	sign, least := -1.0, math.Inf(1)
	a := f[len(f)-1].XY()
	for _, v := range f {
		b := v.XY()
		if (a.Y > p.Y) != (b.Y > p.Y) && (plane.Orient(a, b, p) > 0) == (b.Y > a.Y) {
			sign = -sign
		}
		least = min(least, distance(plane.Closest(a, b, p), p))
		a = b
	}
	return sign * least
}

// height interpolates in that triangle of a fan which holds p best.
func (f face) height(p geom.Vec2) float64 {
	z, best := f[0].Z, math.Inf(-1)
	for i := 2; i < len(f); i++ {
		b, c, d := f[i-1].Sub(f[0]), f[i].Sub(f[0]), p.Sub(f[0].XY())
		area := cross(b.XY(), c.XY())
		u, v := cross(d, c.XY())/area, cross(b.XY(), d)/area
		if fit := min(u, v, 1-u-v); fit > best {
			z, best = f[0].Z+u*b.Z+v*c.Z, fit
		}
	}
	return z
}

// at returns the height of the floor's nearest point to p.
func (h *heights) at(p geom.Vec2) float64 {
	var nearest face
	least := math.Inf(1)
	h.tree.Nearest(p, func(i int32) float64 {
		if d := max(-h.faces[i].depth(p), 0); d < least {
			nearest, least = h.faces[i], d
		}
		return least * least
	})
	if least == 0 {
		return nearest.height(p)
	}
	z := 0.0
	least = math.Inf(1)
	for i, a := range nearest {
		b := nearest[(i+1)%len(nearest)]
		on := a.Lerp(b, plane.Along(a.XY(), b.XY(), p))
		if d := distance(on.XY(), p); d < least {
			z, least = on.Z, d
		}
	}
	return z
}

// span returns the lowest and highest of the faces that hold p by a margin.
func (h *heights) span(p geom.Vec2, margin float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i := range h.tree.Meeting(plane.Box{Min: p, Max: p}) {
		if f := h.faces[i]; f.depth(p) >= margin {
			low, high = min(low, f.height(p)), max(high, f.height(p))
		}
	}
	return low, high
}

// cliffs returns the sides of faces beside which the floor is more than a step higher or lower.
func (h *heights) cliffs(beside, step float64) (cliffs []Polygon) {
	for _, f := range h.faces {
		for i, a := range f {
			b := f[(i+1)%len(f)]
			mid, d := a.Lerp(b, 0.5), b.Sub(a).XY()
			across := geom.Vec2{X: d.Y, Y: -d.X}.Scale(beside / d.Len())
			for _, p := range [...]geom.Vec2{mid.XY().Add(across), mid.XY().Sub(across)} {
				if low, high := h.span(p, 0); high-mid.Z > step || mid.Z-low > step {
					cliffs = append(cliffs, Polygon{a.XY(), b.XY()})
					break
				}
			}
		}
	}
	return cliffs
}
