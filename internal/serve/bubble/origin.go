package bubble

import (
	"math"
	"math/bits"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// moveOrigin keeps the origin near the first view. It follows the review, and comes before any leg is written.
func (u *Updater) moveOrigin() {
	b := u.bubble
	origin := b.stream.origin
	if len(b.sight.Views) > 0 {
		ideal := b.idealOrigin()
		dx := ideal.Pos[0] - origin.Pos[0]
		dy := ideal.Pos[1] - origin.Pos[1]
		if ideal.Reach != origin.Reach || max(dx, -dx, dy, -dy) > 1<<ideal.Reach/8 {
			origin = ideal
		}
	}
	// A client that resumes may have any origin.
	if origin != b.stream.origin || b.adoption != nil {
		u.writer.MoveOrigin(origin)
	}
}

func (b *Bubble) idealOrigin() wire.Origin {
	v := &b.sight.Views[0]
	center, radius := v.Center, v.Radius+max(v.Half.X, v.Half.Y)
	if math.IsInf(radius, 1) {
		center, radius = b.extent(center)
	}
	units := func(length float64) int64 {
		return int64(min(max(length*b.store.Format.Scale, -wire.MaxPosition), wire.MaxPosition))
	}
	// Along one axis, most of a disc lies well within its radius.
	const typicalShare = 0.6
	reach := bits.Len64(uint64(units(typicalShare * radius)))
	return wire.Origin{Pos: [2]int64{units(center.X), units(center.Y)}, Reach: reach}
}

// extent returns the middle of the entities that the client should have, and how far from that they mostly are.
// Unlike that of the world, it tells nothing of hidden ones. Its sums are whole, so that the order of pages cannot either.
func (b *Bubble) extent(near geom.Vec2) (center geom.Vec2, radius float64) {
	grid := b.store.Grid
	home := grid.CellOf(near)
	var count, x, y, squares int64
	for i := range b.subs {
		if sub := &b.subs[i]; sub.page.Class != page.Global {
			const farthest = 1 << 18 // cells, so that no sum overflows
			n := int64(bits.OnesCount64(sub.want))
			dx := min(max(sub.page.Cell.X-home.X, -farthest), farthest)
			dy := min(max(sub.page.Cell.Y-home.Y, -farthest), farthest)
			count, x, y, squares = count+n, x+n*dx, y+n*dy, squares+n*(dx*dx+dy*dy)
		}
	}
	n := float64(max(count, 1))
	mean := geom.Vec2{X: float64(x) / n, Y: float64(y) / n}
	const withinCell = 1.0 / 12
	deviation := math.Sqrt(max(0, float64(squares)/n-mean.Dot(mean))/2 + withinCell)
	return grid.Center(home).Add(mean.Scale(grid.Size)), 2 * deviation * grid.Size
}
