package nav_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
)

type query struct {
	from, to geom.Vec2
	length   float64
}

// eachRealLevel calls f for every level in DUNLIN_DATA that has known answers.
func eachRealLevel(tb testing.TB, f func(name string, level *nav.Level, queries []query)) {
	dir := os.Getenv("DUNLIN_DATA")
	if dir == "" {
		tb.Skip("DUNLIN_DATA is not set")
	}
	files, err := filepath.Glob(filepath.Join(dir, "maps", "*.queries.tsv"))
	if err != nil || len(files) == 0 {
		tb.Fatalf("no queries in %s: %v", dir, err)
	}
	for _, file := range files {
		base := strings.TrimSuffix(file, ".queries.tsv")
		name := base + ".map"
		if _, err := os.Stat(name); err != nil {
			name = base + ".obj"
		}
		level, err := mapfile.Load(name, nil)
		if err != nil {
			tb.Fatal(err)
		}
		text, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		var queries []query
		for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			var q query
			if _, err := fmt.Sscan(line, &q.from.X, &q.from.Y, &q.to.X, &q.to.Y, &q.length); err != nil {
				tb.Fatal(file, err)
			}
			queries = append(queries, q)
		}
		f(filepath.Base(base), level, queries)
	}
}

func TestKnownShortestPaths(t *testing.T) {
	// The race detector makes searches ten times slower, so it gets a sample.
	stride := 1
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		stride = 50
	}
	eachRealLevel(t, func(name string, level *nav.Level, queries []query) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, worst := build(t, level, 0), 0.0
			for i := 0; i < len(queries); i += stride {
				q := queries[i]
				p := m.Path(q.from, q.to)
				if p.Status != nav.OK || math.Abs(p.Length-q.length) > 1e-6*q.length || !m.Walkable(p.Points) {
					t.Fatalf("row %d, %v: got %v", i+1, q, p)
				}
				worst = max(worst, math.Abs(p.Length-q.length)/max(q.length, 1e-9))
			}
			t.Logf("one in %d of %d rows, worst relative error %.1e", stride, len(queries), worst)
		})
	})
}

func BenchmarkRealLevels(b *testing.B) {
	eachRealLevel(b, func(name string, level *nav.Level, queries []query) {
		for _, radius := range []float64{0, 0.125} {
			b.Run(fmt.Sprintf("Build/%s/radius=%g", name, radius), func(b *testing.B) {
				for b.Loop() {
					build(b, level, radius)
				}
			})
		}
		b.Run("Change/"+name, func(b *testing.B) { benchmarkChange(b, level, 0.125) })
		b.Run("Path/"+name, func(b *testing.B) {
			m := build(b, level, 0)
			var s nav.Search
			steps := 0
			for b.Loop() {
				for _, q := range queries {
					s.Start(m, q.from, q.to)
					used, _ := s.Advance(math.MaxInt)
					steps += used
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(queries)), "ns/op")
			b.ReportMetric(float64(steps)/float64(b.N*len(queries)), "steps/op")
		})
	})
}
