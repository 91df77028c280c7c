package nav

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// ground is a level in exact form. It never changes.
type ground struct {
	lattice
	region  plane.Region
	heights *heights // nil unless the level has a Floor
}

func newGround(l *Level) (*ground, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	g := new(ground)
	var err error
	switch {
	case l.Grid != nil:
		err = g.traceGrid(l.Grid)
	case l.Floor != nil:
		err = g.joinFloor(l.Floor)
	default:
		err = g.fillOutline(l.Outline)
	}
	if err != nil {
		return nil, err
	}
	g.region, err = g.without(l.Obstacles, nil)
	return g, err
}

func (g *ground) fillOutline(outline Polygon) (err error) {
	box := plane.BoxOf()
	for _, p := range outline {
		box = box.With(p)
	}
	if g.lattice, err = newLattice(box); err != nil {
		return err
	}
	if g.region, err = plane.Fill(g.ring(outline), nil); err == nil && len(g.region) == 0 {
		return errors.New("the outline has no area")
	}
	return err
}

// without returns the ground's region with obstacles cut out.
func (g *ground) without(obstacles []Polygon, m *plane.Meter) (plane.Region, error) {
	if len(obstacles) == 0 {
		return g.region, nil
	}
	rings := slices.Clone(g.region)
	for _, o := range obstacles {
		hole, err := plane.Hole(g.ring(o), m)
		if err != nil {
			return nil, err
		}
		rings = append(rings, hole...)
		m.Spend(len(o))
	}
	reach := g.slack / g.unit
	region, err := plane.Resolve(plane.Weld(rings.Segments(), reach, false, m), plane.Positive, m)
	return withoutSpecks(region, reach), err
}

// withoutSpecks drops the tiny rings that welding can leave where corners nearly meet.
func withoutSpecks(r plane.Region, reach float64) plane.Region {
	return slices.DeleteFunc(r, func(ring []plane.Point) bool { return plane.BoxOf(ring...).Size() < 4*reach })
}

// traceGrid follows the borders between free and blocked cells.
func (g *ground) traceGrid(grid *Grid) (err error) {
	w, h, size := grid.Width, grid.Height, cmp.Or(grid.CellSize, 1)
	if g.lattice, err = newLattice(plane.BoxOf(plane.Point{}, plane.Point{X: float64(w) * size, Y: float64(h) * size})); err != nil {
		return err
	}
	free := func(x, y int) bool { return x >= 0 && y >= 0 && x < w && y < h && !grid.Blocked[y*w+x] }
	traced := make([]bool, w*h) // whether a cell's side at its lowest y is
	corners := 0
	for i, blocked := range grid.Blocked {
		if blocked || i >= w && !grid.Blocked[i-w] || traced[i] {
			continue
		}
		// Go from cell to free cell in direction (dx, dy), with the wall on the right.
		var ring []plane.Point
		for x, y, dx, dy := i%w, i/w, 1, 0; dx != 1 || !traced[y*w+x]; {
			if dx == 1 {
				traced[y*w+x] = true
			}
			corner := geom.Vec2{X: float64(x+(1+dx+dy)/2) * size, Y: float64(y+(1+dy-dx)/2) * size}
			switch {
			case !free(x+dx, y+dy):
				dx, dy = -dy, dx
			case free(x+dx+dy, y+dy-dx):
				x, y, dx, dy = x+dx+dy, y+dy-dx, dy, -dx
			default:
				x, y = x+dx, y+dy
				continue
			}
			ring = append(ring, g.toUnits(corner))
			if corners++; corners > maxPoints {
				return errTooLarge
			}
		}
		g.region = append(g.region, ring)
	}
	return nil
}
