package nav

import "github.com/dunlin-net/dunlin/geom"

// Level describes where agents can walk. Its ground is one of Grid, Outline and Floor,
// and Obstacles are cut out of that. It is a plain value.
type Level struct {
	Grid    *Grid
	Outline Polygon
	Floor   *Floor
	// Obstacles may overlap or touch each other and the edge of the ground.
	Obstacles []Polygon
}

// Polygon is a ring of points, in either winding.
type Polygon []geom.Vec2

// Grid is ground made of squares. Cell (x, y) reaches from (x, y) to (x+1, y+1), times CellSize.
type Grid struct {
	Width, Height int
	// Blocked has cell (x, y) at y*Width + x.
	Blocked []bool
	// CellSize is the side of a cell. Zero means 1.
	CellSize float64
}

// Floor is a ready navigation mesh, with heights.
type Floor struct {
	Vertices []geom.Vec3
	// Faces are polygons, as indexes into Vertices, in either winding.
	Faces [][]int
}
