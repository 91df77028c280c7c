package e2e

import (
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// BenchmarkPlayersOfGateways times the steps of an empty world with 20,000 players at 20 gateways, without NATS.
// Each moves its camera ten times a second, at 5 m/s, and sends a command every second, which gets an event in answer.
func BenchmarkPlayersOfGateways(b *testing.B) {
	const players = 20_000
	g := newGame(b, &dunlintest.Options{FrameRate: 20, Server: server.Options{Workers: 1, Limits: server.Limits{Players: players}}})
	g.useGateways(20, 1)
	g.view = server.View{Radius: 113, Roam: math.Inf(1)}
	server.Handle(g.Server, func(p *server.Player, o Order) error {
		server.Emit(g.Server, server.To(p.ID()), Shot{Number: o.Number})
		return nil
	})
	for i := range players {
		if g.dial(sim.Perfect(), nil); i%1000 == 0 {
			g.run(tick)
		}
	}
	ticks := 0
	play := func() time.Duration {
		ticks++
		for i, c := range g.Clients {
			if g.must(c.Err); (ticks+i)%2 == 0 {
				g.must(c.Look(client.Camera{Center: geom.Vec2{X: float64(ticks+i%9) / 4}, Radius: 113}))
			}
			if (ticks+i)%20 == 0 {
				_, err := client.Send(c.Client, Order{})
				g.must(err)
			}
		}
		g.run(tick)
		return g.Server.Stats().StepTime
	}
	for range 60 {
		play()
	}
	var total time.Duration
	for b.Loop() {
		total += play()
	}
	b.ReportMetric(float64(total)/float64(b.N)/players, "world-ns/player/tick")
}
