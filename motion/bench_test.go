package motion_test

import (
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// BenchmarkFeed gives positions to more routes than the caches hold, in no order, each every three seconds.
func BenchmarkFeed(b *testing.B) {
	const count, interval = 200_000, 3.0
	feed, routes := motion.Feed{Delay: 6}, make([]motion.Route, count)
	order, reports := rand.New(rand.NewPCG(1, 1)).Perm(count), 0
	report := func() {
		now := float64(reports) * interval / count
		feed.Take(&routes[order[reports%count]], now, now, geom.Vec3{X: 10 * now, Y: now})
		reports++
	}
	for range 5 * count {
		report()
	}
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(count, func(i, j int) { order[i], order[j] = order[j], order[i] })
	for b.Loop() {
		report()
	}
}
