package e2e

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type lockOn struct{ Target ecs.Entity }

// reuseGame notes the entities that its handlers get.
type reuseGame struct {
	*game
	client         *dunlintest.Client
	old            ecs.Entity
	ordered, aimed []ecs.Entity
}

func newReuseGame(t *testing.T, link sim.Link, gateways bool, limits server.Limits) *reuseGame {
	options := server.Options{Workers: 1, Limits: limits, Logger: slog.New(slog.DiscardHandler)}
	o := &dunlintest.Options{Seed: 3, FrameRate: 30, Server: options}
	ids := steerIDs(o)
	h, err := dunlintest.New(schema.Must(schema.Command[Order](), schema.Input[lockOn]()), o)
	if err != nil {
		t.Fatal(err)
	}
	g := &reuseGame{game: &game{Harness: h, t: t, world: h.Server.World(), ids: ids}}
	if gateways {
		g.useGateways(2, 3)
	}
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 100})
		return nil
	})
	server.Handle(h.Server, func(_ *server.Player, o Order) error {
		g.ordered = append(g.ordered, o.Units...)
		return nil
	})
	server.HandleInput(h.Server, func(_ *server.Player, in lockOn) { g.aimed = append(g.aimed, in.Target) })
	g.unit = g.define("unit", motion.Position{})
	g.old = g.spawn(1, 1)
	g.client = g.join(link)
	g.run(2 * time.Second)
	return g
}

// replaceOld destroys the entity, and returns one that has its id a minute later.
func (g *reuseGame) replaceOld() ecs.Entity {
	id := g.Server.ID(g.old)
	g.world.Despawn(g.old)
	g.run(65 * time.Second)
	g.ids.offer(id)
	heir := g.spawn(2, 2)
	if g.Server.ID(heir) != id {
		g.t.Fatal("the id was not used again")
	}
	return heir
}

func (g *reuseGame) order(copied ecs.Entity) {
	_, err := client.Send(g.client.Client, Order{Units: []ecs.Entity{copied}})
	g.must(err)
}

func TestWhatIsSentAboutAnEntityNeverReachesTheHeirOfItsID(t *testing.T) {
	absences := map[string]func(*dunlintest.Client, bool){
		"down":    func(c *dunlintest.Client, away bool) { c.Path.SetDown(away); c.Path.Cut() },
		"stalled": func(c *dunlintest.Client, away bool) { c.Path.Stall(away) },
		"paused":  func(c *dunlintest.Client, away bool) { c.Paused = away },
	}
	links := map[string]sim.Link{"perfect": sim.Perfect(), "bad": sim.Bad()}
	limits := map[string]server.Limits{"grace": {Grace: 2 * time.Minute}, "timeout": {Grace: 2 * time.Minute, Timeout: 2 * time.Minute}}
	for absence, setAway := range absences {
		for linkName, link := range links {
			for limitName, limit := range limits {
				for _, gateways := range []bool{false, true} {
					t.Run(fmt.Sprintf("%s/%s/%s/gateways=%v", absence, linkName, limitName, gateways), func(t *testing.T) {
						g := newReuseGame(t, link, gateways, limit)
						c, stale := g.client, g.copyOf(g.client, g.old)
						setAway(c, true)
						g.must(client.SetInput(c.Client, lockOn{stale}))
						heir := g.replaceOld()
						g.run(time.Second)
						sent := 1000 // many windows' worth
						for range sent {
							g.order(stale)
						}
						setAway(c, false)
						for ; c.World().Alive(stale) && c.Err == nil; sent++ {
							g.order(stale)
							g.run(50 * time.Millisecond)
						}
						g.until(func() bool { return len(g.ordered) == sent })
						g.run(2 * time.Second)
						if len(g.aimed) == 0 || slices.Contains(g.ordered, heir) || slices.Contains(g.aimed, heir) {
							t.Fatalf("a command got the heir: %v; one of %d inputs did: %v", slices.Contains(g.ordered, heir), len(g.aimed), slices.Contains(g.aimed, heir))
						}
						g.order(g.copyOf(c, heir))
						g.until(func() bool { return len(g.ordered) > sent })
						if g.ordered[sent] != heir {
							t.Errorf("a command about the heir got %v", g.ordered[sent])
						}
					})
				}
			}
		}
	}
}

func TestAHeldInputDoesNotMoveOnToTheHeirOfAnID(t *testing.T) {
	for _, gateways := range []bool{false, true} {
		g := newReuseGame(t, sim.Perfect(), gateways, server.Limits{})
		c := g.client
		g.must(client.SetInput(c.Client, lockOn{g.copyOf(c, g.old)}))
		g.run(time.Second)
		heir := g.replaceOld()
		g.run(time.Second)
		g.must(client.SendInput(c.Client, lockOn{}))
		g.run(time.Second)
		if !slices.Contains(g.aimed, g.old) || slices.Contains(g.aimed, heir) {
			t.Fatalf("the inputs got %v", slices.Compact(g.aimed))
		}
		g.must(client.SetInput(c.Client, lockOn{}))
		g.run(time.Second)
		g.must(client.SetInput(c.Client, lockOn{g.copyOf(c, heir)}))
		g.order(g.copyOf(c, heir))
		g.run(time.Second)
		if !slices.Contains(g.aimed, heir) || !slices.Contains(g.ordered, heir) {
			t.Errorf("the heir cannot be named: the inputs got %v, and the command %v", slices.Compact(g.aimed), g.ordered)
		}
	}
}

func TestIDsAreUnderstoodAgainAfterAClientsClockStoodStill(t *testing.T) {
	g := newReuseGame(t, sim.Perfect(), false, server.Limits{Grace: 10 * time.Minute})
	g.client.Paused, g.client.Drift = true, -1
	g.run(5 * time.Minute)
	g.client.Paused, g.client.Drift = false, 0
	heir := g.replaceOld()
	g.run(time.Second)
	g.order(g.copyOf(g.client, heir))
	g.run(time.Second)
	if !slices.Equal(g.ordered, []ecs.Entity{heir}) {
		t.Errorf("the handler got %v", g.ordered)
	}
}
