package nav

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// joinFloor makes the union of a floor's faces the ground.
func (g *ground) joinFloor(f *Floor) (err error) {
	box := plane.BoxOf()
	for _, face := range f.Faces {
		for _, v := range face {
			box = box.With(f.Vertices[v].XY())
		}
	}
	if g.heights = newHeights(f); len(g.heights.faces) == 0 {
		return errors.New("the floor has no area as seen from above")
	}
	if g.lattice, err = newLattice(box); err != nil {
		return err
	}
	// Editors keep vertices in single precision or with six decimals, so one that
	// should lie on its neighbour's edge leaves a crack.
	crack := max(box.Size()*0x1p-23, min(2e-6, box.Size()*1e-6), g.slack)
	step := cmp.Or(f.Step, 0.5)

	segments, err := g.faceSides()
	if err != nil {
		return err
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
	if err = cmp.Or(err, overlap); err != nil {
		return err
	}
	g.region = withoutSpecks(region, crack/g.unit)
	g.region, err = g.without(g.heights.cliffs(crack, step), nil)
	return err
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
