package e2e

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestTheServerCanBeClosedFromAnyCallback(t *testing.T) {
	callbacks := map[string]func(g *reuseGame, f func()){
		"command": func(g *reuseGame, f func()) {
			server.Handle(g.Server, func(*server.Player, Order) error { f(); return nil })
			for _, c := range g.Clients {
				_, err := client.Send(c.Client, Order{})
				g.must(err)
			}
		},
		"input": func(g *reuseGame, f func()) {
			server.HandleInput(g.Server, func(*server.Player, lockOn) { f() })
			g.must(client.SetInput(g.client.Client, lockOn{}))
		},
		"join": func(g *reuseGame, f func()) {
			g.Server.OnJoin(func(*server.Player) error { f(); return nil })
			g.dial(sim.Perfect(), nil)
			g.dial(sim.Perfect(), nil)
		},
		"leave": func(g *reuseGame, f func()) {
			g.Server.OnLeave(func(*server.Player, server.Departure) { f() })
			g.client.Close()
		},
		"posted work": func(g *reuseGame, f func()) { g.must(g.Server.Post(f)) },
		"system": func(g *reuseGame, f func()) {
			g.must(g.Server.Systems().Add(ecs.System{Name: "end", Run: func(ecs.Time) {
				for _, p := range g.Server.Players() {
					f()
					p.See()
				}
			}}))
		},
	}
	for name, arrange := range callbacks {
		for _, gateways := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				g := newReuseGame(t, sim.Perfect(), gateways, server.Limits{})
				g.join(sim.Perfect())
				g.join(sim.Perfect())
				present := 3
				g.Server.OnJoin(func(*server.Player) error { present++; return nil })
				g.Server.OnLeave(func(*server.Player, server.Departure) { present-- })
				arrange(g, func() { g.must(g.Server.Close()) })
				for _, c := range g.Clients[1:] {
					endOf(t, g.game, c, client.Shutdown, "")
				}
				closedAt := g.Server.Time()
				g.run(time.Second)
				if present != 0 || len(g.Server.Players()) > 0 || g.Server.Time() != closedAt {
					t.Errorf("the game counts %d players and the server %d; time went from %v to %v", present, len(g.Server.Players()), closedAt, g.Server.Time())
				}
			})
		}
	}
}

func TestOnLeaveUndoesAJoinThatGotHalfway(t *testing.T) {
	for name, c := range map[string]struct {
		second func(*server.Player) error
		cause  client.Cause
	}{
		"refuses": {func(*server.Player) error { return errors.New("no") }, client.Refused},
		"kicks":   {func(p *server.Player) error { p.Kick("no"); return nil }, client.Kicked},
		"panics":  {func(*server.Player) error { panic("no") }, client.Kicked},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, nil)
			var calls []string
			g.Server.OnJoin(func(*server.Player) error { calls = append(calls, "join"); return nil })
			g.Server.OnJoin(c.second)
			g.Server.OnLeave(func(p *server.Player, _ server.Departure) { _ = p.Data.(string) }) // it counts on the second
			g.Server.OnLeave(func(_ *server.Player, why server.Departure) { calls = append(calls, why.Cause.String()) })
			g.dial(sim.Perfect(), nil)
			endOf(t, g, g.dial(sim.Perfect(), nil), c.cause, "")
			if want := []string{"join", c.cause.String(), "join", c.cause.String()}; !slices.Equal(calls, want) {
				t.Errorf("the calls were %v, want %v", calls, want)
			}
		})
	}
}

func TestOnLeaveDoesNotFollowARefusalByTheFirstOnJoin(t *testing.T) {
	h, err := dunlintest.New(nil, &dunlintest.Options{Server: server.Options{Workers: 1}})
	if err != nil {
		t.Fatal(err)
	}
	g := &game{Harness: h, t: t}
	h.Server.OnJoin(func(*server.Player) error { return errors.New("no") })
	h.Server.OnLeave(func(*server.Player, server.Departure) { t.Error("OnLeave was called") })
	endOf(t, g, g.dial(sim.Perfect(), nil), client.Refused, "no")
}
