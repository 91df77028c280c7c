package e2e

import (
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestJoinGoesThroughTheBudgetNearestFirst(t *testing.T) {
	const budget = 3000
	g := newGame(t, &dunlintest.Options{Server: server.Options{Budget: budget}})
	g.view.Radius = 300
	for i := range 3600 {
		g.spawn(float64(i%60*7-210), float64(i/60*7-210))
	}
	c := g.dial(sim.Bad(), nil)
	farthest := 0.0
	c.OnAdd(func(e ecs.Entity) {
		d := ecs.Get[motion.Position](c.World(), e).Len()
		if farthest = max(farthest, d); d < farthest-g.Server.Margin() {
			t.Errorf("one at %.0f came after one at %.0f", d, farthest)
		}
	})
	c.OnRemove(func(ecs.Entity, client.Reason) { t.Error("the view shrank during the join") })
	g.until(c.Complete)
	sent, seconds := float64(c.Path.Stats().ToClient.Bytes), g.Now()
	if c.World().Len() != 3600 || sent > budget*(seconds+0.5)+transport.MinPayload || sent < 0.8*budget*seconds {
		t.Errorf("complete with %d entities, after %g bytes in %g s", c.World().Len(), sent, seconds)
	}
}

func TestLastingOverloadShrinksTheViewAndBuildsNoBacklog(t *testing.T) {
	for _, link := range links {
		g := newGame(t, &dunlintest.Options{FrameRate: 20})
		crowd(g, 1500, 0, link)
		g.view = server.View{Follow: g.spawn(100, 100), Radius: 150}
		c := g.join(link)
		rate := func(d time.Duration) int {
			before := c.Path.Stats().ToClient.Bytes
			g.run(d)
			return (c.Path.Stats().ToClient.Bytes - before) / int(d.Seconds())
		}
		budget := rate(4*time.Second) / 3
		c.Player.SetBudget(budget)
		for range 15 {
			if got := rate(2 * time.Second); got > budget*5/4+transport.MinPayload/2 {
				t.Fatalf("%d bytes a second, on a budget of %d", got, budget)
			}
		}
		stats, worst := c.Player.Stats(), 0.0
		ecs.NewQuery1[motion.Position](g.world).Each(func(e ecs.Entity, p *motion.Position) {
			if held := seen[motion.Position](g, c, e); held != nil {
				worst = max(worst, held.Sub(p.Vec3).Len())
			} else if math.Hypot(p.X-100, p.Y-100) < 15 {
				t.Errorf("one at %v is left out", p.Vec3)
			}
		})
		if stats.Held < 200 || stats.Omitted < 500 || worst > 4 {
			t.Errorf("%+v, and one is %g off", stats, worst)
		}
		g.must(g.Server.Systems().Remove("walk"))
		g.Heal()
		g.converge()
	}
}

func TestClientThatStopsReading(t *testing.T) {
	// Without a timeout it gets the present; with the default one, a clear end.
	for _, timeout := range []time.Duration{2 * time.Minute, 0} {
		g := newGame(t, &dunlintest.Options{FrameRate: 20, Server: server.Options{Workers: 1, Limits: server.Limits{Timeout: timeout, Backlog: 64 << 10}}})
		crowd(g, 100, 50, sim.Link{Reliable: true})
		slow := g.Clients[0]
		slow.Paused = true
		before := slow.Player.Stats().SentBytes
		g.run(time.Minute)
		if sent := slow.Player.Stats().SentBytes - before; sent > 20_000 {
			t.Errorf("%d bytes were piled up for it", sent)
		}
		for _, c := range g.Clients[1:] {
			if c.Err != nil || math.Abs(c.Time().Now-g.Now()) > 0.1 || c.Player.Stats().Omitted != 0 {
				t.Fatalf("another client is affected: %v", c.Err)
			}
		}
		g.must(g.Server.Systems().Remove("walk"))
		slow.Paused = false
		if timeout == 0 {
			g.ended(slow, client.TimedOut, "")
		} else {
			g.converge()
		}
	}
}

func TestReliableEventsBeyondTheBacklogEndTheSession(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Budget: 1000, Limits: server.Limits{Backlog: 64 << 10}}})
	c := g.join(sim.Perfect())
	g.must(g.Server.Systems().Add(ecs.System{Name: "flood", Run: func(ecs.Time) {
		for range 1000 {
			server.Emit(g.Server, server.To(c.Player.ID()), Shot{})
		}
	}}))
	g.ended(c, client.Overrun, "65536 bytes")
}

func TestUnreliableEventsGiveWayAndAreCounted(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Budget: 1000}})
	c := g.join(sim.Perfect())
	got := 0
	client.OnEvent(c.Client, func(client.Event[Shot]) { got++ })
	for range 100 {
		for range 100 {
			server.Emit(g.Server, server.To(c.Player.ID()).Unreliable(), Shot{})
		}
		g.run(tick)
	}
	g.converge()
	if dropped := c.Player.Stats().DroppedEvents; got < 500 || got+dropped != 10_000 || dropped == 0 {
		t.Errorf("%d arrived and %d were dropped", got, dropped)
	}
}
