package server_test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// slowNetwork makes the players cost time. The clock is virtual, so to be slow is to wait.
type slowNetwork struct {
	*sim.Network
	cost *atomic.Int64
}

func (n slowNetwork) Accept() (transport.Conn, error) {
	conn, err := n.Network.Accept()
	if conn == nil {
		<-time.After(time.Duration(n.cost.Load()))
	}
	return conn, err
}

func TestOverloadShedsDetailWithoutASpiralAndRecovers(t *testing.T) {
	overload(t, false)
	overload(t, true)
}

func overload(t *testing.T, thin bool) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		var cost, gameCost atomic.Int64
		s, err := server.New(nil, &server.Options{Workers: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		must(t, err)
		rock, err := s.Define("rock")
		must(t, err)
		const rocks = 2500
		for i := range rocks {
			s.Spawn(rock, geom.V(float64(i%50-25)*10, float64(i/50-25)*10))
		}
		s.OnJoin(func(p *server.Player) error { p.See(server.View{Radius: 400, Thin: thin}); return nil })
		must(t, s.Systems().Add(ecs.System{Name: "slow", Run: func(ecs.Time) { <-time.After(time.Duration(gameCost.Load())) }}))
		network := sim.New(1)
		c, err := client.New(nil, network.Path(sim.Perfect()), nil)
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		served := make(chan error)
		go func() { served <- s.Serve(ctx, slowNetwork{network, &cost}) }()
		run := func(stepCost, span time.Duration) server.Stats {
			cost.Store(int64(stepCost))
			for range span / (20 * time.Millisecond) {
				network.Advance(20 * time.Millisecond)
				must(t, c.Update(<-time.After(20*time.Millisecond)))
			}
			return s.Stats()
		}

		if got := run(30*time.Millisecond, 5*time.Second); got.Overruns != 0 || got.Shedding != 0 || c.World().Len() != rocks {
			t.Errorf("with time to spare, the client holds %d, with %+v", c.World().Len(), got)
		}
		gameCost.Store(int64(100 * time.Millisecond))
		if got := run(0, 5*time.Second); got.Overruns < 40 || got.Shedding != 0 || c.World().Len() != rocks {
			t.Errorf("with a slow game, which shedding cannot help, the client holds %d, with %+v", c.World().Len(), got)
		}
		gameCost.Store(0)
		strained := run(100*time.Millisecond, 20*time.Second)
		if held := c.World().Len(); strained.Shedding != 6 || held > rocks/2 || held < 100 || strained.Omitted != rocks-held ||
			strained.Overruns < 190 || strained.Skipped < 9*time.Second {
			t.Errorf("overloaded, the client holds %d, with %+v", held, strained)
		}
		if caughtUp := run(0, time.Second).Steps - strained.Steps; caughtUp > 20+6 {
			t.Errorf("the next second had %d steps", caughtUp)
		}
		if got := run(0, 30*time.Second); got.Shedding != 0 || got.Omitted != 0 || c.World().Len() != rocks {
			t.Errorf("afterwards, the client holds %d, with %+v", c.World().Len(), got)
		}
		stop()
		must(t, <-served)
		if !strings.Contains(log.String(), "overloaded") || !strings.Contains(log.String(), "keeps up again") {
			t.Errorf("the log is:\n%s", &log)
		}
	})
}
