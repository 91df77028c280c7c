package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// countOrders returns how many orders the server has carried out, and demands that they are numbered from 0.
func (g *game) countOrders() *int {
	count := new(int)
	server.Handle(g.Server, func(_ *server.Player, o Order) error {
		if int(o.Number) != *count {
			g.t.Errorf("order %d came in place of %d", o.Number, *count)
		}
		*count++
		return nil
	})
	return count
}

func (g *game) sendOrders(c *dunlintest.Client, count int) {
	g.t.Helper()
	for i := range count {
		_, err := client.Send(c.Client, Order{Number: uint32(i)})
		g.must(err)
	}
}

func TestCloseDeliversWhatWasSent(t *testing.T) {
	for name, test := range map[string]struct {
		link   sim.Link
		orders int
		before func(c *dunlintest.Client)
	}{
		"on a bad link":          {sim.Bad(), 3, func(*dunlintest.Client) {}},
		"more than one window":   {sim.TCP(), 200, func(*dunlintest.Client) {}},
		"when the link was cut":  {sim.Perfect(), 3, func(c *dunlintest.Client) { c.Path.Cut() }},
		"when the last are lost": {sim.Perfect(), 3, loseNextToServer},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				g := newGame(t, &dunlintest.Options{Seed: seed})
				orders, left := g.countOrders(), g.departures()
				c := g.join(test.link)
				test.before(c)
				g.sendOrders(c, test.orders)
				c.Close()
				g.run(3 * time.Second)
				if *orders != test.orders || !slices.Equal(*left, []server.Cause{server.Left}) {
					t.Fatalf("seed %d: %d of %d orders arrived, and the departures are %v", seed, *orders, test.orders, *left)
				}
			}
		})
	}
}

func TestCloseDeliversThroughAGatewayThatDies(t *testing.T) {
	for seed := range uint64(10) {
		g, gateways := newCluster(t, seed)
		orders, left := g.countOrders(), g.departures()
		c := g.join(sim.Perfect())
		g.sendOrders(c, 3)
		c.Close()
		gateways.killAll()
		g.run(3 * time.Second)
		if *orders != 3 || !slices.Equal(*left, []server.Cause{server.Left}) {
			t.Fatalf("seed %d: %d orders arrived, and the departures are %v", seed, *orders, *left)
		}
	}
}

func loseNextToServer(c *dunlintest.Client) {
	toLose := 2
	c.Path.Intercept(func(to sim.Direction, _ []byte) sim.Fate {
		if to != sim.ToServer {
			return sim.Fate{}
		}
		toLose--
		return sim.Fate{Drop: toLose >= 0}
	})
}

func TestCloseDeliversWhatWasSentBeforeTheWelcome(t *testing.T) {
	g := newGame(t, nil)
	orders := g.countOrders()
	c := g.dial(sim.TCP(), nil)
	g.run(tick)
	g.sendOrders(c, 3)
	c.Close()
	g.run(3 * time.Second)
	if *orders != 3 || len(g.Server.Players()) != 0 {
		t.Errorf("%d orders arrived, and %d players stay", *orders, len(g.Server.Players()))
	}
}

func TestCloseFromACallback(t *testing.T) {
	for name, listen := range map[string]func(c *dunlintest.Client, f func()){
		"of the client": func(c *dunlintest.Client, f func()) { c.OnAdd(func(ecs.Entity) { f() }) },
		// This one runs while a packet is being read.
		"of its world": func(c *dunlintest.Client, f func()) { ecs.OnAdd(c.World(), func(ecs.Entity, *Health) { f() }) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, nil)
			orders, left := g.countOrders(), g.departures()
			c := g.join(sim.Perfect())
			listen(c, func() {
				loseNextToServer(c)
				g.sendOrders(c, 3)
				c.Close()
			})
			g.spawn(0, 0)
			g.ended(c, client.Left, "")
			g.spawn(1, 0)
			g.run(3 * time.Second)
			if *orders != 3 || !slices.Equal(*left, []server.Cause{server.Left}) {
				t.Errorf("%d orders arrived, and the departures are %v", *orders, *left)
			}
			if c.World().Len() != 1 || c.Connected() {
				t.Errorf("after Close, it has %d entities, and Connected is %v", c.World().Len(), c.Connected())
			}
		})
	}
}

func TestCloseGivesUpOnASilentServer(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Perfect())
	sent := 0
	c.Path.Intercept(func(to sim.Direction, _ []byte) sim.Fate {
		if to == sim.ToServer {
			sent++
		}
		return sim.Fate{Drop: true}
	})
	g.sendOrders(c, 1)
	c.Close()
	g.run(2*time.Second + tick)
	sent = 0
	g.run(5 * time.Second)
	if sent > 0 {
		t.Errorf("it sent %d packets after its time was up", sent)
	}
}

type forbiddenDialer struct{ t *testing.T }

func (d forbiddenDialer) Dial() transport.Conn {
	d.t.Fatal("the client dialled")
	return nil
}

func TestCloseBeforeAnyUpdateDoesNotDial(t *testing.T) {
	c, err := client.New(gameSchema, forbiddenDialer{t}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.Send(c, Order{}); err != nil {
		t.Fatal(err)
	}
	c.Close()
	if err := c.Update(time.Unix(0, 0)); err == nil || err.Error() != client.Left.String() {
		t.Errorf("Update returned %v", err)
	}
}
