package ecs_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
)

const crowd = 100_000

func movers(tb testing.TB, w *ecs.World, n int) (*ecs.Template, []ecs.Entity) {
	t := define(tb, w, "mover", position{}, velocity{1, 2})
	es := make([]ecs.Entity, n)
	w.SpawnBatch(t, n, func(i int, e ecs.Entity) { es[i] = e })
	return t, es
}

//go:noinline
func integrate(ps []position, vs []velocity) {
	for i := range ps {
		ps[i].X += vs[i].X
		ps[i].Y += vs[i].Y
	}
}

// BenchmarkAgainstPlainLoop gives each way of visiting 100,000 entities as a
// multiple of a loop over two slices. The ways take turns and their medians are
// compared, so that a busy machine slows them alike.
func BenchmarkAgainstPlainLoop(b *testing.B) {
	w := ecs.NewWorld(nil)
	_, es := movers(b, w, crowd)
	q := ecs.NewQuery2[position, velocity](w)
	positions := ecs.NewAccess[position](w)
	ps, vs := make([]position, crowd), slices.Repeat([]velocity{{1, 2}}, crowd)
	shuffled := slices.Clone(es)
	rand.New(rand.NewPCG(1, 2)).Shuffle(crowd, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })

	ways := []struct {
		unit string
		run  func()
	}{
		{"plain-ns/entity", func() { integrate(ps, vs) }},
		{"chunks/plain", func() { q.Chunks(func(_ *ecs.Chunk, ps []position, vs []velocity) { integrate(ps, vs) }) }},
		{"each/plain", func() { q.Each(func(_ ecs.Entity, p *position, v *velocity) { p.X += v.X; p.Y += v.Y }) }},
		{"access/plain", func() { nudge(positions, es) }},
		{"access-shuffled/plain", func() { nudge(positions, shuffled) }},
		{"get/plain", func() {
			for _, e := range es {
				ecs.Get[position](w, e).X++
			}
		}},
	}
	times := make([][]time.Duration, len(ways))
	for b.Loop() {
		for i, way := range ways {
			way.run() // so that each starts with its own data in the cache
			start := time.Now()
			way.run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return float64(slices.Sorted(slices.Values(times[i]))[len(times[i])/2]) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0)/crowd, ways[0].unit)
	for i := 1; i < len(ways); i++ {
		b.ReportMetric(median(i)/median(0), ways[i].unit)
	}
}

func nudge(positions ecs.Access[position], es []ecs.Entity) {
	for _, e := range es {
		positions.Get(e).X++
	}
}

func BenchmarkSpawnDespawn(b *testing.B) {
	w := ecs.NewWorld(nil)
	t, _ := movers(b, w, crowd)
	for b.Loop() {
		w.Despawn(w.Spawn(t))
	}
}

func BenchmarkSpawnBatch(b *testing.B) {
	for b.Loop() {
		w := ecs.NewWorld(nil)
		w.SpawnBatch(define(b, w, "mover", position{}, velocity{}), crowd, nil)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/crowd, "ns/entity")
}

func BenchmarkTagOnAndOff(b *testing.B) {
	w := ecs.NewWorld(nil)
	_, es := movers(b, w, crowd)
	for i := 0; b.Loop(); i++ {
		ecs.Set(w, es[i%crowd], frozen{})
		ecs.Remove[frozen](w, es[i%crowd])
	}
}

// BenchmarkMemory reports the live heap, of which the components take 32 bytes per entity.
func BenchmarkMemory(b *testing.B) {
	measure := func(name, unit string, n int, fill func(w *ecs.World, t *ecs.Template, i int)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				before := liveHeap()
				w := ecs.NewWorld(nil)
				t := define(b, w, "mover", position{}, velocity{})
				for i := range n {
					fill(w, t, i)
				}
				b.ReportMetric((liveHeap()-before)/float64(n), unit)
				runtime.KeepAlive(w)
			}
		})
	}
	measure("million", "B/entity", 1_000_000, func(w *ecs.World, t *ecs.Template, _ int) { w.Spawn(t) })
	measure("small-archetypes", "B/archetype", 10_000, func(w *ecs.World, t *ecs.Template, i int) {
		w.Spawn(t, ecs.Share(team{i}))
	})
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
