package lod

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// Area is a piece of ground: all within Radius of the rectangle that reaches Half either way
// from Center. So it is a circle without Half, and a rectangle without Radius.
type Area struct {
	Center, Half geom.Vec2
	Radius       float64
}

// Beyond returns how far a point is outside the area. It is at most 0 for one inside.
func (a Area) Beyond(p geom.Vec2) float64 {
	way := p.Sub(a.Center)
	return geom.Vec2{X: max(0, math.Abs(way.X)-a.Half.X), Y: max(0, math.Abs(way.Y)-a.Half.Y)}.Len() - a.Radius
}

// ForResolution returns the coarsest of the bands whose tolerance is at most so many units, or else the first.
func ForResolution(bands []Band, units float64) int {
	band := 0
	for band+1 < len(bands) && bands[band+1].Tolerance <= units {
		band++
	}
	return band
}
