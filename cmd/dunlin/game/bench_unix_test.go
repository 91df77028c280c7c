//go:build unix

package game

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// cpu returns the processor time of the whole process, so the garbage collector and mesh building count.
func cpu(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkTick steps the default game on one core, from the moment that two captains join.
// Every three seconds each orders the whole fleet somewhere, and builds a fort.
func BenchmarkTick(b *testing.B) {
	for _, view := range []struct {
		name   string
		radius float64
	}{{"battle", 400}, {"world", size}} {
		b.Run(view.name, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			m := newMatch(b, Options{})
			m.run(time.Second) // the first two steps publish the whole world, which is part of loading
			captains := []*captain{m.join(sim.Bad(), Hello{Name: "a"}), m.join(sim.Bad(), Hello{Name: "b"})}
			var ticks []time.Duration
			m.Step = func() error {
				before := cpu(b)
				err := m.server.Step()
				ticks = append(ticks, cpu(b)-before)
				return err
			}
			for i := 0; b.Loop(); i++ {
				for team, c := range captains {
					must(b, c.Look(client.Camera{Center: m.sea.front(0.5), Radius: view.radius}))
					if s := m.sides[team]; i%60 == 59 && c.Connected() {
						c.send(Move{Ships: c.all(s.ship.Name()), To: m.sea.near(m.ahead(s, 0.5), 150, m.random)})
						c.send(Build{At: m.sea.near(m.vanguard(s), 60, m.random)})
					}
				}
				m.run(time.Second / tickRate)
			}
			report(b, ticks, m.Clients)
			b.ReportMetric(float64(len(m.sides[0].forts)+len(m.sides[1].forts)), "forts")
		})
	}
}

func report(b *testing.B, ticks []time.Duration, clients []*dunlintest.Client) {
	var total time.Duration
	for _, tick := range ticks {
		total += tick
	}
	b.ReportMetric(0, "ns/op") // it would count the clients too
	b.ReportMetric(total.Seconds()*1000/float64(len(ticks)), "mean-ms")
	b.ReportMetric(slices.Max(ticks).Seconds()*1000, "worst-ms")
	if p := clients[0].Player; p != nil {
		b.ReportMetric(float64(p.Stats().Held), "held")
		b.ReportMetric(float64(p.Stats().SentBytes)/1000*tickRate/float64(len(ticks)), "kB/s")
	}
}
