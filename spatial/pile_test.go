package spatial_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/spatial"
)

func TestASearchInAPileLooksAtFewItems(t *testing.T) {
	var x spatial.Index
	for _, index := range rand.New(rand.NewPCG(1, 1)).Perm(20_000) {
		x.Add(ecs.EntityOf(uint32(index), 1), geom.V(3, 0), 0.5)
	}
	x.Build()
	looked := 0
	count := func(spatial.Item) bool {
		looked++
		return true
	}
	nearest := x.Nearest(nil, geom.V(0, 1), math.Inf(1), 4, count)
	first := x.Segment(nil, geom.V(0, 0), geom.V(9, 0.1), 0, 4, count)
	for i := range 4 {
		if nearest[i].Entity.Index() != uint32(i) || first[i].Entity.Index() != uint32(i) {
			t.Fatalf("the ties did not go to the lowest indexes: %v and %v", nearest, first)
		}
	}
	if looked > 1000 {
		t.Errorf("two searches looked at %d items", looked)
	}
}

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
