package server_test

import (
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// BenchmarkPile has many entities on one point or with no position. Ten times as many should cost about ten times as much.
func BenchmarkPile(b *testing.B) {
	kinds := []struct {
		name  string
		parts []any
	}{
		{"point", []any{motion.Position{}}},
		{"nowhere", nil},
		{"fog", []any{motion.Position{}, fog.Sight{Radius: 10}, audience.Team(1)}},
	}
	for _, kind := range kinds {
		for _, watched := range []bool{false, true} {
			for _, size := range []int{50_000, 500_000} {
				b.Run(fmt.Sprintf("%s/watched=%t/%d", kind.name, watched, size), func(b *testing.B) {
					for b.Loop() {
						measurePile(b, kind.parts, watched, size)
					}
				})
			}
		}
	}
}

func measurePile(b *testing.B, parts []any, watched bool, size int) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	options := server.Options{Workers: 1, Logger: slog.New(slog.NewTextHandler(io.Discard, nil))}
	h, err := dunlintest.New(nil, &dunlintest.Options{Server: options})
	must(err)
	defer func() { must(h.Close()) }()
	template, err := h.Server.Define("unit", parts...)
	must(err)
	h.Server.OnJoin(func(p *server.Player) error {
		p.Join(audience.Team(1))
		p.See(server.View{Radius: 1000})
		return nil
	})
	if watched {
		_, err = h.Join(sim.Perfect(), nil)
		must(err)
	}
	must(h.Run(time.Second))

	measure := func(name string, change func()) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		began := time.Now()
		change()
		must(h.Run(100 * time.Millisecond))
		b.ReportMetric(time.Since(began).Seconds()*1000, name+"-ms")
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, name+"-MB")
	}
	world := h.Server.World()
	all := make([]ecs.Entity, size)
	measure("spawn", func() {
		world.SpawnBatch(template, size, func(i int, e ecs.Entity) { all[i] = e })
	})
	measure("move", func() {
		ecs.NewQuery1[motion.Position](world).Each(func(_ ecs.Entity, p *motion.Position) { p.X += 100 })
	})
	measure("despawn", func() {
		world.Despawn(all...)
	})
	// Empty pages are given up some seconds later.
	measure("tidy", func() {
		must(h.Run(6 * time.Second))
	})
}
