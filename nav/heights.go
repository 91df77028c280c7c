package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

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

// cliffs returns a thin obstacle wherever faces meet, as seen from above, more than a step apart.
func (h *heights) cliffs(crack, step float64) (cliffs []Polygon) {
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, f := range h.faces {
		for _, v := range f {
			lowest, highest = min(lowest, v.Z), max(highest, v.Z)
		}
	}
	if highest-lowest <= step {
		return nil
	}
	for i, f := range h.faces {
		for j, a := range f {
			b := f[(j+1)%len(f)]
			for other := range h.tree.Meeting(plane.BoxOf(a.XY(), b.XY()).Grow(crack)) {
				if int(other) <= i {
					continue
				}
				g := h.faces[other]
				for k, c := range g {
					cliffs = appendCliffs(cliffs, [2]geom.Vec3{a, b}, [2]geom.Vec3{c, g[(k+1)%len(g)]}, crack, step)
				}
			}
		}
	}
	return cliffs
}

func appendCliffs(cliffs []Polygon, s, o [2]geom.Vec3, crack, step float64) []Polygon {
	nearest := func(s [2]geom.Vec3, p geom.Vec3) geom.Vec3 {
		return s[0].Lerp(s[1], plane.Along(s[0].XY(), s[1].XY(), p.XY()))
	}
	// The sides run together from a to b, or not at all.
	a, b := nearest(s, o[0]), nearest(s, o[1])
	if distance(a.XY(), b.XY()) <= 2*crack {
		return cliffs
	}
	c, d := nearest(o, a), nearest(o, b)
	if distance(a.XY(), c.XY()) > crack || distance(b.XY(), d.XY()) > crack {
		return cliffs
	}
	for _, sign := range [...]float64{1, -1} {
		first, last := sign*(a.Z-c.Z)-step, sign*(b.Z-d.Z)-step
		from, to := a.XY(), b.XY()
		switch even := a.Lerp(b, first/(first-last)).XY(); {
		case first <= 0 && last <= 0:
			continue
		case first < 0:
			from = even
		case last < 0:
			to = even
		}
		along := b.Sub(a).XY().Scale(2 * crack / distance(a.XY(), b.XY()))
		from, to, across := from.Sub(along), to.Add(along), geom.Vec2{X: along.Y, Y: -along.X}
		cliffs = append(cliffs, Polygon{from.Add(across), to.Add(across), to.Sub(across), from.Sub(across)})
	}
	return cliffs
}
