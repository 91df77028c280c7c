// Package course turns a group's shortest paths into lanes and places, so that each unit has
// a way of its own without a search of its own. Nothing here is safe to share.
package course

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// Ground is a mesh, or open space if Mesh is nil. It remembers where the last line began and
// ended, since the next one mostly begins at one of them.
type Ground struct {
	Mesh *nav.Mesh
	// Steps counts the work done. It must not be nil.
	Steps *int

	start, end nav.Point
}

// What a line costs on average, and finding where it begins, in the steps of a search.
const raySteps, locateSteps = 3, 4

// Hint says where the next line begins.
func (g *Ground) Hint(p nav.Point) { g.start = p }

func (g *Ground) cast(from, to geom.Vec2) (nav.Hit, bool) {
	*g.Steps += raySteps
	if from == g.end.Pos {
		g.start = g.end
	} else if from != g.start.Pos {
		*g.Steps += locateSteps
		g.start, _ = g.Mesh.Locate(from)
	}
	hit, arrived := g.Mesh.Raycast(g.start, to)
	g.end = hit.At
	return hit, arrived
}

// Clear reports whether all of a straight line is on the ground.
func (g *Ground) Clear(from, to geom.Vec2) bool {
	if g.Mesh == nil {
		return true
	}
	_, arrived := g.cast(from, to)
	return arrived
}

// free returns how far the ground reaches in a direction, up to a limit.
func (g *Ground) free(from, direction geom.Vec2, limit float64) float64 {
	if g.Mesh == nil {
		return limit
	}
	hit, _ := g.cast(from, from.Add(direction.Scale(limit)))
	return hit.At.Pos.Sub(from).Len()
}

// Move goes towards a position, and slides along walls. Unlike the other methods, it is safe to share.
func (g *Ground) Move(from nav.Point, to geom.Vec2) nav.Point {
	if g.Mesh == nil {
		return nav.Point{Pos: to}
	}
	return g.Mesh.Move(from, to)
}

// Nearest returns the nearest point of the ground, or p if there is none. It is safe to share.
func (g *Ground) Nearest(p geom.Vec2) nav.Point {
	if g.Mesh == nil {
		return nav.Point{Pos: p}
	}
	near, _ := g.Mesh.Nearest(p)
	return near
}

func left(v geom.Vec2) geom.Vec2 { return geom.Vec2{X: -v.Y, Y: v.X} }

// unit returns the direction of v, or +X if it has none.
func unit(v geom.Vec2) geom.Vec2 {
	if length := v.Len(); length > 1e-12 {
		return v.Scale(1 / length)
	}
	return geom.Vec2{X: 1}
}

// cell is a square of a grid.
type cell struct{ x, y int32 }

func cellOf(x, y float64) cell { return cell{int32(int64(math.Round(x))), int32(int64(math.Round(y)))} }

// table maps cells to numbers. Unlike a map, it is emptied at the cost of the job in hand, and not of the largest so far.
type table struct{ slots []slot }

type slot struct {
	cell
	used  bool
	value int32
}

// reset makes room for n cells.
func (t *table) reset(n int) {
	size := 2 << bits.Len(uint(n))
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
}

// find returns a cell's slot, or the unused one where it belongs.
func (t *table) find(c cell) *slot {
	for i := (uint64(c.x)*0x9e3779b97f4a7c15 + uint64(c.y)*0xc2b2ae3d27d4eb4f) >> 40; ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; !s.used || s.cell == c {
			return s
		}
	}
}
