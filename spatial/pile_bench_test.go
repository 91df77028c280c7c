package spatial_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/spatial"
)

// BenchmarkPile has all items on one point. Ten times as many should take about ten times as long to build, and no longer to search.
func BenchmarkPile(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		var x spatial.Index
		points, hits := make([]geom.Vec3, size), make([]spatial.Hit, 0, 8)
		fill(&x, points)
		run := func(name string, f func()) {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for b.Loop() {
					f()
				}
			})
		}
		run("rebuild", func() { fill(&x, points) })
		run("nearest-8", func() { x.Nearest(hits, geom.V(1, 0), math.Inf(1), 8, nil) })
		run("segment", func() { x.Segment(hits, geom.V(-5, 0), geom.V(5, 0), 1, 8, nil) })
	}
}
