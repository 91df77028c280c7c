//go:build unix

package replay

import (
	"bytes"
	"math"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
	"github.com/dunlin-net/dunlin/server"
)

// walkers returns a server with 100,000 of them, each of which takes a new direction every four seconds.
func walkers(b *testing.B) *server.Server {
	type walk struct{ step geom.Vec3 }
	s, err := server.New(gameSchema, &server.Options{Workers: 1, Logger: quiet()})
	must(b, err)
	walker, err := s.Define("walker", Unit{HP: 100}, walk{}, motion.FaceVelocity{})
	must(b, err)
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		s.Spawn(walker, geom.V(2000*random.Float64(), 2000*random.Float64()))
	}
	all := ecs.NewQuery2[motion.Position, walk](s.World())
	must(b, s.Systems().Add(ecs.System{Name: "walk", Run: func(t ecs.Time) {
		all.Each(func(e ecs.Entity, p *motion.Position, w *walk) {
			if t.Tick == 0 || (t.Tick+int64(e.Index()))%(4*tickRate) == 0 {
				w.step = geom.Direction(2 * math.Pi * random.Float64()).Scale(1.4 * t.Delta).XYZ()
			}
			p.Vec3 = p.Add(w.step)
		})
	}}))
	return s
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkWalkers gives the CPU time of each stage, for 30 s of a match.
func BenchmarkWalkers(b *testing.B) {
	const ticks = 30 * tickRate
	// timed takes its functions in turns, so that a busy machine slows all alike.
	timed := func(times int, byUnit map[string]func()) {
		spent := map[string]time.Duration{}
		for range times {
			for unit, f := range byUnit {
				began := cpuTime(b)
				f()
				spent[unit] += cpuTime(b) - began
			}
		}
		for unit, sum := range spent {
			b.ReportMetric(sum.Seconds()*1000/float64(times), unit)
		}
	}
	step := func(s *server.Server) func() { return func() { must(b, s.Step()) } }
	for b.Loop() {
		plain, s := walkers(b), walkers(b)
		// With no goroutine to empty it, the queue gathers the whole match.
		outlet, r := tap.OutletOf(s), &Recorder{options: Options{Buffer: math.MaxInt, Patience: time.Hour}}
		outlet.Attach(&sink{Recorder: r})
		timed(ticks, map[string]func(){"ms/step": step(plain), "ms/recorded-step": step(s)})

		var file bytes.Buffer
		w := newWriter(&file, newHeader(outlet.Format, matchView, time.Time{}), outlet.Format, 0, 10*time.Second)
		timed(1, map[string]func(){"ms/writing-30s": func() { w.take(r.queue.frames, ticks); w.end() }})
		must(b, w.err)
		b.ReportMetric(float64(file.Len())/100_000/30, "B/entity/s")

		reader, err := newReader(bytes.NewReader(file.Bytes()), int64(file.Len()), scene.MaxWeight)
		must(b, err)
		p, err := newPlayback(reader, &PlayOptions{Logger: quiet()})
		must(b, err)
		p.begun = true
		timed(ticks, map[string]func(){"ms/played-step": step(p.server)})
		timed(3, map[string]func(){"ms/worst-seek": func() {
			p.SeekTo(19900 * time.Millisecond)
			must(b, p.server.Step())
		}})
	}
}
