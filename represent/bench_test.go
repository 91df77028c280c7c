//go:build unix

package represent_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// plainLoop writes one matrix for each position and direction. It has no sines to work out.
func plainLoop(positions []geom.Vec3, directions []geom.Vec2, matrices []float32) {
	for i, p := range positions {
		sin, cos, m := float32(directions[i].Y), float32(directions[i].X), (*[16]float32)(matrices[16*i:])
		m[0], m[1], m[2], m[3] = cos, sin, 0, 0
		m[4], m[5], m[6], m[7] = -sin, cos, 0, 0
		m[8], m[9], m[10], m[11] = 0, 0, 1, 0
		m[12], m[13], m[14], m[15] = float32(p.X), float32(p.Y), float32(p.Z), 1
	}
}

// stopwatch times laps in processor time, so that waiting for other processes does not count.
type stopwatch struct {
	lap  time.Duration
	laps []time.Duration
}

func (s *stopwatch) time(f func()) {
	var before, after syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	f()
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	s.lap += time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

func (s *stopwatch) next() { s.laps, s.lap = append(s.laps, s.lap), 0 }

func (s *stopwatch) median() float64 {
	slices.Sort(s.laps)
	return float64(s.laps[len(s.laps)/2])
}

// BenchmarkFrame times whole client frames against the plain loop, at two sizes in turn.
// A lap is a server tick's three frames, so that each has its share of decoding.
func BenchmarkFrame(b *testing.B) {
	sizes := [2]int{5000, 50_000}
	var crowds [2]*crowd
	var whole, plain [2]stopwatch
	for i, n := range sizes {
		var positions []geom.Vec3
		var directions []geom.Vec2
		current, previous := make([]float32, 16*n), make([]float32, 16*n)
		crowds[i] = newCrowd(b, n, sim.Bad(), func(frame func()) {
			whole[i].time(frame)
			plain[i].time(func() {
				plainLoop(positions, directions, current)
				plainLoop(positions, directions, previous)
			})
		})
		ecs.NewQuery1[motion.Drawn](crowds[i].client.World()).Each(func(_ ecs.Entity, d *motion.Drawn) {
			positions, directions = append(positions, d.Position), append(directions, geom.Direction(d.Heading))
		})
	}
	for b.Loop() {
		for i, c := range crowds {
			check(c.harness.Run(50 * time.Millisecond))
			whole[i].next()
			plain[i].next()
		}
	}
	var each [2]float64
	for i, n := range sizes {
		each[i] = whole[i].median() / 3 / float64(n)
		b.ReportMetric(each[i], fmt.Sprintf("ns/entity@%d", n))
		b.ReportMetric(whole[i].median()/plain[i].median(), fmt.Sprintf("x-plain@%d", n))
	}
	b.ReportMetric(each[1]/each[0], "growth")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkScene times the scene's systems alone, on 50,000 entities and with a viewer at rest.
func BenchmarkScene(b *testing.B) {
	for _, stationary := range []bool{false, true} {
		b.Run(fmt.Sprint("stationary=", stationary), func(b *testing.B) {
			s, r := newStage(b, represent.Options{}), rand.New(rand.NewPCG(6, 6))
			check(s.SetViewers(represent.Viewer{Forward: geom.V(1, 0)}))
			style := s.meshes()
			style.Stationary = stationary
			for _, e := range s.spawn(style, make([]float64, 50_000)...) {
				*s.drawn(e) = motion.Drawn{Position: geom.V(56*r.Float64()-28, 56*r.Float64()-28), Heading: 6*r.Float64() - 3}
			}
			s.run(3)
			var watch stopwatch
			for b.Loop() {
				watch.time(func() { s.run(1) })
				watch.next()
			}
			b.ReportMetric(watch.median(), "ns/op")
		})
	}
}
