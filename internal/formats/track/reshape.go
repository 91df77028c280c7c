package track

import (
	"slices"

	"github.com/dunlin-net/dunlin/geom"
)

// SpeedUp makes the recording run so many times as fast.
func (r *Recording) SpeedUp(factor float64) {
	r.Duration /= factor
	for _, track := range r.Tracks {
		for i := range track.Times {
			track.Times[i] /= factor
		}
	}
}

// Frame returns the corners of what a picture should show: all points, unless a few strays
// lie so far out that the others would shrink to a speck.
func (r *Recording) Frame() (low, high geom.Vec2) {
	var xs, ys []float64
	for _, track := range r.Tracks {
		for _, p := range track.Points {
			xs = append(xs, p.X)
			ys = append(ys, p.Y)
		}
	}
	slices.Sort(xs)
	slices.Sort(ys)
	strays := len(xs) / 200
	last := len(xs) - 1 - strays
	low = geom.XY(xs[strays], ys[strays])
	high = geom.XY(xs[last], ys[last])

	const speck = 0.1
	if size := low.Dist(high); size > 0 && size < speck*r.Min.XY().Dist(r.Max.XY()) {
		return low, high
	}
	return r.Min.XY(), r.Max.XY()
}
