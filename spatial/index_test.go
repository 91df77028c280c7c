package spatial_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/spatial"
)

var inf, nan = math.Inf(1), math.NaN()

// scene is an index and the plain list that it has to agree with. Coordinates
// are whole multiples of a power of two, so ties and exact touches are common.
type scene struct {
	index spatial.Index
	items []spatial.Item
	rng   *rand.Rand
	unit  float64
	span  int
	flat  bool
}

func (s *scene) size() float64 { return s.unit * float64(s.rng.IntN(s.span)) }

func (s *scene) point() geom.Vec3 {
	p := geom.Vec3{X: s.size() - s.size(), Y: s.size() - s.size()}
	if !s.flat {
		p.Z = s.size() - s.size()
	}
	return p
}

// refill reuses the index, as a game does.
func (s *scene) refill(t *rapid.T) {
	s.rng = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	s.unit = rapid.SampledFrom([]float64{1, 0x1p-40, 0x1p40, 0x1p700}).Draw(t, "unit")
	s.span = rapid.SampledFrom([]int{1, 4, 40, 100_000}).Draw(t, "span")
	s.flat = rapid.Bool().Draw(t, "flat")
	outliers := rapid.Bool().Draw(t, "outliers")
	s.index.Reset()
	s.items = s.items[:0]
	ecs.NewWorld(nil).SpawnBatch(nil, rapid.SampledFrom([]int{0, 1, 17, 100, 700}).Draw(t, "n"), func(_ int, e ecs.Entity) {
		item := spatial.Item{Entity: e, Position: s.point()}
		if s.rng.IntN(3) == 0 {
			item.Radius = s.size() / 8
		}
		if outliers && s.rng.IntN(30) == 0 {
			item.Position.X = math.Ldexp(float64(s.rng.IntN(3)-1), 800+s.rng.IntN(224))
		}
		s.items = append(s.items, item)
		s.index.Add(e, item.Position, item.Radius)
	})
	s.index.Build()
}

// forScenes checks several queries on each of many scenes.
func forScenes(t *testing.T, check func(t *rapid.T, s *scene)) {
	var s scene
	rapid.Check(t, func(t *rapid.T) {
		s.refill(t)
		for range 10 {
			check(t, &s)
		}
	})
}

func (s *scene) distance(a, b geom.Vec3) float64 {
	d := a.Sub(b)
	if n := d.Scale(1/s.unit).Len() * s.unit; n < inf {
		return n
	}
	return math.Abs(d.X) // an outlier, beside which the other axes vanish
}

func (s *scene) expectVisits(t *rapid.T, query func(func(spatial.Item) bool), touches func(spatial.Item) bool) {
	var got []spatial.Item
	query(func(item spatial.Item) bool { got = append(got, item); return true })
	slices.SortFunc(got, func(a, b spatial.Item) int { return cmp.Compare(a.Entity.Index(), b.Entity.Index()) })
	want := slices.DeleteFunc(slices.Clone(s.items), func(item spatial.Item) bool { return !touches(item) })
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	visits := 0
	query(func(spatial.Item) bool { visits++; return false })
	if visits != min(1, len(want)) {
		t.Fatalf("%d visits, though the first said stop", visits)
	}
}

func TestRadiusMatchesBruteForce(t *testing.T) {
	forScenes(t, func(t *rapid.T, s *scene) {
		centre, radius := s.point(), []float64{0, s.size() / 4, s.size(), inf}[s.rng.IntN(4)]
		s.expectVisits(t,
			func(visit func(spatial.Item) bool) { s.index.Radius(centre, radius, visit) },
			func(item spatial.Item) bool { return s.distance(item.Position, centre) <= radius+item.Radius })
	})
}

func TestBoxMatchesBruteForce(t *testing.T) {
	forScenes(t, func(t *rapid.T, s *scene) {
		low := s.point()
		high := low.Add(geom.Vec3{X: s.size(), Y: s.size(), Z: s.size()})
		if s.rng.IntN(3) == 0 {
			low.Z, high.Z, high.X = -inf, inf, inf
		}
		s.expectVisits(t,
			func(visit func(spatial.Item) bool) { s.index.Box(low, high, visit) },
			func(item spatial.Item) bool {
				p := item.Position
				clamped := geom.Vec3{X: min(max(p.X, low.X), high.X), Y: min(max(p.Y, low.Y), high.Y), Z: min(max(p.Z, low.Z), high.Z)}
				return s.distance(p, clamped) <= item.Radius
			})
	})
}

func odd(item spatial.Item) bool { return item.Entity.Index()%2 == 1 }

func byDistance(a, b spatial.Hit) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Entity.Index(), b.Entity.Index()))
}

func TestNearestMatchesBruteForce(t *testing.T) {
	forScenes(t, func(t *rapid.T, s *scene) {
		p, limit := s.point(), []float64{s.size(), inf}[s.rng.IntN(2)]
		k := []int{0, 1, 7, math.MaxInt}[s.rng.IntN(4)]
		keep := []func(spatial.Item) bool{nil, odd}[s.rng.IntN(2)]
		var want []spatial.Hit
		for _, item := range s.items {
			if d := max(0, s.distance(item.Position, p)-item.Radius); d <= limit && (keep == nil || keep(item)) {
				want = append(want, spatial.Hit{Item: item, Distance: d})
			}
		}
		slices.SortFunc(want, byDistance)
		earlier := spatial.Hit{Distance: inf}
		want = append([]spatial.Hit{earlier}, want[:min(k, len(want))]...)
		if got := s.index.Nearest([]spatial.Hit{earlier}, p, limit, k, keep); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSegmentMatchesBruteForce(t *testing.T) {
	forScenes(t, func(t *rapid.T, s *scene) {
		from, to, radius := s.point(), s.point(), s.size()/8*float64(s.rng.IntN(2))
		hits := s.index.Segment(nil, from, to, radius, math.MaxInt, odd)
		if !slices.IsSortedFunc(hits, byDistance) {
			t.Fatalf("out of order: %v", hits)
		}
		if first := s.index.Segment(nil, from, to, radius, 3, odd); !slices.Equal(first, hits[:min(3, len(hits))]) {
			t.Fatalf("the first three are %v, but all are %v", first, hits)
		}

		slack, length := 1e-9*s.unit*float64(s.span), s.distance(from, to)
		var direction geom.Vec3
		if length > 0 {
			direction = to.Sub(from).Scale(1 / length)
		}
		clearance := func(item spatial.Item, travelled float64) float64 {
			return s.distance(item.Position, from.Add(direction.Scale(travelled))) - item.Radius - radius
		}
		for _, item := range s.items {
			closest := min(max(item.Position.Sub(from).Dot(direction), 0), length)
			least := clearance(item, closest)
			i := slices.IndexFunc(hits, func(h spatial.Hit) bool { return h.Item == item })
			if i < 0 {
				if odd(item) && least < -slack {
					t.Fatalf("missed %v", item)
				}
				continue
			}
			d := hits[i].Distance
			if c := clearance(item, d); !odd(item) || c > slack || (d > 0 && c < -slack) || d > closest+slack {
				t.Fatalf("%v is not a first touch", hits[i])
			}
		}
	})
}

func count(query func(func(spatial.Item) bool)) int {
	n := 0
	query(func(spatial.Item) bool { n++; return true })
	return n
}

func TestBadNumbers(t *testing.T) {
	var x spatial.Index
	var origin geom.Vec3
	for _, bad := range []spatial.Item{
		{Position: geom.V(nan, 0)}, {Position: geom.Vec3{Z: -inf}}, {Radius: nan}, {Radius: -1}, {Radius: inf},
	} {
		if x.Add(bad.Entity, bad.Position, bad.Radius) {
			t.Errorf("added %v", bad)
		}
	}
	if !x.Add(ecs.Entity{}, origin, 10) || x.Len() != 1 {
		t.Fatalf("Len = %d after one good item", x.Len())
	}
	x.Build()
	for name, found := range map[string]int{
		"NaN centre":       count(func(f func(spatial.Item) bool) { x.Radius(geom.V(nan, 0), inf, f) }),
		"NaN radius":       count(func(f func(spatial.Item) bool) { x.Radius(origin, nan, f) }),
		"negative radius":  count(func(f func(spatial.Item) bool) { x.Radius(origin, -1, f) }),
		"inverted box":     count(func(f func(spatial.Item) bool) { x.Box(geom.V(1, 1), origin, f) }),
		"NaN box":          count(func(f func(spatial.Item) bool) { x.Box(origin, geom.V(1, nan), f) }),
		"NaN point":        len(x.Nearest(nil, geom.V(0, nan), inf, 1, nil)),
		"NaN distance":     len(x.Nearest(nil, origin, nan, 1, nil)),
		"NaN segment":      len(x.Segment(nil, origin, geom.V(nan, 0), 1, 1, nil)),
		"infinite segment": len(x.Segment(nil, origin, geom.V(inf, 0), 1, 1, nil)),
	} {
		if found != 0 {
			t.Errorf("%s found something", name)
		}
	}
}

func TestQueryWithoutBuildPanics(t *testing.T) {
	var x spatial.Index
	x.Add(ecs.Entity{}, geom.V(1, 1), 0)
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	x.Nearest(nil, geom.V(0, 0), inf, 1, nil)
}

// scatter returns n points, one per 40 square metres.
func scatter(n int) []geom.Vec3 {
	rng, side := rand.New(rand.NewPCG(1, 2)), math.Sqrt(40*float64(n))
	points := make([]geom.Vec3, n)
	for i := range points {
		points[i] = geom.V(side*rng.Float64(), side*rng.Float64())
	}
	return points
}

func fill(x *spatial.Index, points []geom.Vec3) {
	x.Reset()
	for _, p := range points {
		x.Add(ecs.Entity{}, p, 0.5)
	}
	x.Build()
}

func TestOutliersDoNotTurnQueriesIntoScans(t *testing.T) {
	var x spatial.Index
	points := append(scatter(10_000), geom.V(math.MaxFloat64, 0), geom.V(-math.MaxFloat64, 1e30), geom.V(0, 1e12))
	fill(&x, points)
	asked := 0
	for _, p := range points[:100] {
		x.Nearest(nil, p, inf, 1, func(spatial.Item) bool { asked++; return true })
	}
	if asked > 500 {
		t.Errorf("100 searches had %d candidates", asked)
	}
}

func TestNoAllocationOnceWarm(t *testing.T) {
	var x spatial.Index
	points, found := scatter(2000), 0
	allocs := testing.AllocsPerRun(5, func() {
		for i := range points {
			points[i].X += float64(i % 7)
		}
		fill(&x, points)
		var room [4]spatial.Hit
		visit := func(spatial.Item) bool { found++; return true }
		x.Radius(points[0], 30, visit)
		x.Box(geom.V(0, 0), geom.V(50, 50), visit)
		x.Nearest(room[:0], points[0], inf, len(room), visit)
		x.Segment(room[:0], points[0], points[1], 1, len(room), visit)
	})
	if allocs != 0 || found == 0 {
		t.Errorf("%v allocations, %d found", allocs, found)
	}
}

func TestParallelReaders(t *testing.T) {
	var x spatial.Index
	points := scatter(500)
	fill(&x, points)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for _, p := range points {
				near, along := x.Nearest(nil, p, inf, 1, nil), x.Segment(nil, p, geom.V(0, 0), 0, 1, nil)
				if near[0].Distance != 0 || along[0].Distance != 0 || count(func(f func(spatial.Item) bool) { x.Radius(p, 0, f) }) == 0 {
					t.Errorf("nothing at %v", p)
				}
			}
		})
	}
	readers.Wait()
}

func BenchmarkIndex(b *testing.B) {
	var x spatial.Index
	points := scatter(100_000)
	fill(&x, points)
	hits := make([]spatial.Hit, 0, 8)
	visit := func(spatial.Item) bool { return true }
	run := func(name string, f func(p geom.Vec3)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				f(points[i%len(points)])
			}
		})
	}
	run("rebuild", func(geom.Vec3) { fill(&x, points) })
	run("radius-10", func(p geom.Vec3) { x.Radius(p, 10, visit) })
	run("radius-huge", func(p geom.Vec3) { x.Radius(p, 1e300, visit) })
	run("nearest-8", func(p geom.Vec3) { x.Nearest(hits, p, inf, 8, nil) })
	run("segment-100", func(p geom.Vec3) { x.Segment(hits, p, p.Add(geom.V(80, 60)), 0, 8, nil) })
}
