package nav

import (
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// Level describes where agents can walk. Its ground is one of Grid, Outline and Floor,
// and Obstacles are cut out of that. It is a plain value.
type Level struct {
	Grid    *Grid
	Outline Polygon
	Floor   *Floor
	// Obstacles may overlap or touch each other and the edge of the ground.
	Obstacles []Polygon
}

// Polygon is a ring of points, in either winding. It may cross itself, and covers whatever
// it winds round. An obstacle without area, such as one of two points, is a thin fence.
type Polygon []geom.Vec2

// Grid is ground made of squares. Cell (x, y) reaches from (x, y) to (x+1, y+1), times CellSize.
type Grid struct {
	Width, Height int
	// Blocked has cell (x, y) at y*Width + x.
	Blocked []bool
	// CellSize is the side of a cell. Zero means 1.
	CellSize float64
}

// Floor is a ready navigation mesh, with heights. It has one storey: no face lies above another.
type Floor struct {
	Vertices []geom.Vec3
	// Faces are polygons, as indexes into Vertices, in either winding.
	Faces [][]int
	// Step is the greatest difference in height at which two faces that meet as seen from
	// above are joined. Beyond it there is a cliff. Zero means 0.5.
	Step float64
}

const (
	maxCoordinate = 1e15
	maxPoints     = 1 << 21 // corners of a level, and of its obstacles
)

var errTooLarge = fmt.Errorf("the level has more than %d corners", maxPoints)

func inRange(x float64) bool { return math.Abs(x) <= maxCoordinate }

func (l *Level) check() error {
	if l == nil {
		return errors.New("there is no level")
	}
	grounds := 0
	for _, set := range [...]bool{l.Grid != nil, len(l.Outline) > 0, l.Floor != nil} {
		if set {
			grounds++
		}
	}
	if grounds != 1 {
		return fmt.Errorf("a level needs exactly one of Grid, Outline and Floor, but has %d", grounds)
	}
	points := 0
	for i, p := range l.Obstacles {
		if err := p.check(); err != nil {
			return fmt.Errorf("obstacle %d: %w", i, err)
		}
		if points += len(p); points > maxPoints {
			return errTooLarge
		}
	}
	switch {
	case l.Grid != nil:
		return l.Grid.check()
	case l.Floor != nil:
		return l.Floor.check()
	}
	if err := l.Outline.check(); err != nil {
		return fmt.Errorf("the outline: %w", err)
	}
	return nil
}

func (p Polygon) check() error {
	if len(p) > maxPoints {
		return errTooLarge
	}
	for i, at := range p {
		if !inRange(at.X) || !inRange(at.Y) {
			return fmt.Errorf("point %d is %v, but coordinates must be within ±%g", i, at, maxCoordinate)
		}
	}
	return nil
}

func (g *Grid) check() error {
	if g.Width <= 0 || g.Height <= 0 || len(g.Blocked)/g.Width != g.Height || len(g.Blocked)%g.Width != 0 {
		return fmt.Errorf("the grid is %d by %d, but has %d cells", g.Width, g.Height, len(g.Blocked))
	}
	if g.CellSize < 0 || !inRange(g.CellSize*float64(max(g.Width, g.Height))) {
		return fmt.Errorf("the cell size is %g, but must be positive and keep the grid within %g", g.CellSize, maxCoordinate)
	}
	return nil
}

func (f *Floor) check() error {
	if !(f.Step >= 0) {
		return fmt.Errorf("the floor's step is %g, but must not be negative", f.Step)
	}
	points := 0
	for i, face := range f.Faces {
		if points += len(face); points > maxPoints {
			return errTooLarge
		}
		for _, v := range face {
			if v < 0 || v >= len(f.Vertices) {
				return fmt.Errorf("face %d has vertex %d, but there are %d vertices", i, v, len(f.Vertices))
			}
			if at := f.Vertices[v]; !inRange(at.X) || !inRange(at.Y) || !inRange(at.Z) {
				return fmt.Errorf("vertex %d is %v, but coordinates must be within ±%g", v, at, maxCoordinate)
			}
		}
	}
	return nil
}
