package game

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// flatten squashes a floor's heights, since the sea is level. Its step shrinks alike, so cliffs stay walls.
const flatten = 1e-4

// fit returns a copy of a level whose longer side is the world's. Files other than meshes
// count Y downwards, so those are turned over to look as they do in an editor.
func fit(level *nav.Level) *nav.Level {
	low, high := bounds(level)
	scale := size / max(high.X-low.X, high.Y-low.Y)
	place := func(p geom.Vec2) geom.Vec2 {
		if level.Floor == nil {
			p.Y = low.Y + high.Y - p.Y
		}
		return p.Sub(low).Scale(scale)
	}
	placeAll := func(shape nav.Polygon) (placed nav.Polygon) {
		for _, p := range shape {
			placed = append(placed, place(p))
		}
		return placed
	}
	fitted := &nav.Level{Outline: placeAll(level.Outline)}
	for _, shape := range level.Obstacles {
		fitted.Obstacles = append(fitted.Obstacles, placeAll(shape))
	}
	if grid := level.Grid; grid != nil {
		fitted.Grid = &nav.Grid{Width: grid.Width, Height: grid.Height, CellSize: cmp.Or(grid.CellSize, 1) * scale}
		for _, row := range slices.Backward(slices.Collect(slices.Chunk(grid.Blocked, max(grid.Width, 1)))) {
			fitted.Grid.Blocked = append(fitted.Grid.Blocked, row...)
		}
	}
	if floor := level.Floor; floor != nil {
		fitted.Floor = &nav.Floor{Faces: floor.Faces, Step: cmp.Or(floor.Step, 0.5) * flatten}
		for _, v := range floor.Vertices {
			p := place(v.XY())
			fitted.Floor.Vertices = append(fitted.Floor.Vertices, geom.Vec3{X: p.X, Y: p.Y, Z: v.Z * flatten})
		}
	}
	return fitted
}

// bounds returns the corners of the box round a level's ground.
func bounds(level *nav.Level) (low, high geom.Vec2) {
	low, high = geom.Vec2{X: math.Inf(1), Y: math.Inf(1)}, geom.Vec2{X: math.Inf(-1), Y: math.Inf(-1)}
	include := func(p geom.Vec2) {
		low = geom.Vec2{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
		high = geom.Vec2{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	for _, p := range level.Outline {
		include(p)
	}
	if grid := level.Grid; grid != nil {
		include(geom.Vec2{})
		include(geom.Vec2{X: float64(grid.Width), Y: float64(grid.Height)}.Scale(cmp.Or(grid.CellSize, 1)))
	}
	if level.Floor != nil {
		for _, v := range level.Floor.Vertices {
			include(v.XY())
		}
	}
	return low, high
}
