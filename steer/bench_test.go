package steer_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
	"github.com/dunlin-net/dunlin/steer"
)

// scatter spawns 10,000 ships all over a level, and returns them and a goal that they can reach.
func scatter(s *sea, parts ...any) ([]ecs.Entity, geom.Vec2) {
	random, mesh := rand.New(rand.NewPCG(6, 2)), must(s.level.Mesh(0.5))
	goal, _ := mesh.Nearest(xy(float64(s.grid.Width), float64(s.grid.Height)).Scale(s.grid.CellSize / 2))
	places := make([]geom.Vec2, 10_000)
	for i := range places {
		p, _ := mesh.RandomReachable(goal.Pos, random)
		places[i] = p.Pos
	}
	return s.spawnAll(places, parts...), goal.Pos
}

func (s *sea) underWay(units []ecs.Entity) bool {
	return !slices.ContainsFunc(units, func(e ecs.Entity) bool { return s.leg(e).Motor() == 0 && s.leg(e).Speed == 0 })
}

// BenchmarkOneOrder reports how many ticks it takes to get 10,000 scattered ships under way, and
// the dearest tick of the next ten seconds beside the median of the last two. Every run does the
// same work, so each tick counts with its least time.
func BenchmarkOneOrder(b *testing.B) {
	levels := map[string]*nav.Grid{"rubble": rubble(rand.New(rand.NewPCG(6, 1)), 512, 4, 40, 0.25)}
	if folder := os.Getenv("DUNLIN_DATA"); folder != "" {
		levels["BigGameHunters"] = must(mapfile.Load(filepath.Join(folder, "maps", "BigGameHunters.map"), &mapfile.Options{CellSize: 4})).Grid
	}
	for name, grid := range levels {
		b.Run(name, func(b *testing.B) {
			least, ticks := slices.Repeat([]time.Duration{time.Hour}, 200), 0
			for b.Loop() {
				s := newSea(b, grid)
				units, goal := scatter(s, frigate, steer.Separate{})
				s.tick()
				runtime.GC()
				ticks = 0
				for i := range least {
					start := time.Now()
					if i == 0 {
						s.move(goal, units...)
					}
					s.tick()
					if least[i] = min(least[i], time.Since(start)); ticks == 0 && s.underWay(units) {
						ticks = i + 1
					}
				}
			}
			steady := slices.Sorted(slices.Values(least[160:]))[20]
			b.ReportMetric(float64(ticks), "ticks-to-start")
			b.ReportMetric(steady.Seconds()*1000, "steady-ms")
			b.ReportMetric(slices.Max(least).Seconds()*1000, "worst-ms")
			b.ReportMetric(float64(slices.Max(least))/float64(steady), "worst/steady")
		})
	}
}

// BenchmarkCruise steps 10,000 ships that cross open water, and reports the memory of each, with its components.
func BenchmarkCruise(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	empty := heap()
	s := newSea(b, nil)
	ships := s.spawnAll(block(xy(0, 0), 10_000, 2), frigate)
	s.move(xy(1e7, 0), ships...)
	for range 600 {
		s.tick()
	}
	bytes := (heap() - empty) / float64(len(ships))
	b.ReportAllocs()
	for b.Loop() {
		s.tick()
	}
	b.ReportMetric(bytes, "bytes/ship")
}
