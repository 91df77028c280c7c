package e2e

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/relay/gateway"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func newCluster(t *testing.T, seed uint64) (*game, *cluster) {
	g := newGame(t, &dunlintest.Options{Seed: seed})
	return g, g.useGateways(2, seed)
}

func shotsOf(c *dunlintest.Client) *[]uint32 {
	var got []uint32
	client.OnEvent(c.Client, func(e client.Event[Shot]) { got = append(got, e.Value.Number) })
	return &got
}

func endOf(t *testing.T, g *game, c *dunlintest.Client, cause client.Cause, text string) (after time.Duration) {
	t.Helper()
	began := g.Network.Now()
	g.until(func() bool { return c.Err != nil })
	if ended, _ := errors.AsType[*client.Ended](c.Err); ended == nil || ended.Cause != cause || !strings.Contains(ended.Text, text) {
		t.Errorf("the client ended with %q, want %v and %q", c.Err, cause, text)
	}
	return g.Network.Now() - began
}

// Every kind of reliable message goes in both directions on every tick, while everything between is broken in turn.
func TestGatewaysLoseAndRepeatNoMessage(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			g, cl := newCluster(t, seed)
			r := rand.New(rand.NewPCG(seed, 3))
			g.ids.offer(1, 2, 3) // a tick has its events in order of source
			near, far, secret := g.spawn(50, 0), g.spawn(900, 0), g.spawn(-50, 0, audience.Secret{}, audience.Team(1))
			c := g.join(sim.Link{Latency: 30 * time.Millisecond, Reliable: seed%2 == 0})
			c.Path.SetLink(sim.Link{Latency: 30 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, Reliable: seed%2 == 0})
			got := shotsOf(c)
			var due []uint32
			var refused, toRefuse []uint64
			var shots, sent, handled uint32
			c.OnRefusal(func(r client.Refusal) { refused = append(refused, r.Command) })
			server.Handle(g.Server, func(_ *server.Player, o Order) error {
				if handled++; o.Number != handled {
					t.Fatalf("command %d came as number %d", o.Number, handled)
				}
				return []error{errors.New("no"), nil, nil}[o.Number%3]
			})
			emit := func(to server.Target, reaches bool) {
				if shots++; reaches {
					due = append(due, shots)
				}
				server.Emit(g.Server, to, Shot{Number: shots})
			}
			member, away := false, false
			for range 500 {
				switch r.IntN(60) {
				case 0:
					cl.killAll()
				case 1:
					cl.down = true
				case 2:
					cl.loss = 0.2
				case 3:
					c.Path.Cut()
				case 4, 5:
					if member = !member; member {
						c.Player.Join(audience.Team(1))
					} else {
						c.Player.Leave(audience.Team(1))
					}
				case 6:
					away = !away
					c.Player.See(server.View{Center: geom.Vec2{X: map[bool]float64{true: 900}[away]}, Radius: 100})
				case 7, 8, 9, 10:
					cl.heal()
				}
				// In the order in which a tick's events arrive: those without a source, then by source.
				for range 1 + r.IntN(8)/7*600 { // now and then, more than a segment holds
					emit(server.To(c.Player.ID()), true)
				}
				emit(server.To(audience.Team(1)), member)
				emit(server.To(audience.Player(99)), false)
				emit(server.At(geom.V(10, 10)), !away)
				emit(server.From(near), !away)
				emit(server.From(far), away)
				emit(server.From(secret), member && !away)
				sent++
				number, err := client.Send(c.Client, Order{Number: sent, Units: make([]ecs.Entity, r.IntN(2)*r.IntN(9000))})
				if g.must(err); sent%3 == 0 {
					toRefuse = append(toRefuse, number)
				}
				g.run(tick)
			}
			cl.heal()
			g.Heal()
			g.converge()
			g.until(func() bool { return handled == sent && len(refused) >= len(toRefuse) && len(*got) >= len(due) })
			g.run(time.Second)
			if !slices.Equal(*got, due) {
				i := 0
				for i < len(due) && (*got)[i] == due[i] {
					i++
				}
				t.Errorf("%d events came of %d; from number %d on they are %v, want %v", len(*got), len(due), i, (*got)[i:][:1], due[i:][:min(1, len(due)-i)])
			}
			if !slices.Equal(refused, toRefuse) {
				t.Errorf("refused %v, want %v", refused, toRefuse)
			}
		})
	}
}

func TestAClientKeepsItsEntitiesWhenItsGatewayDies(t *testing.T) {
	g, cl := newCluster(t, 1)
	stays, dies, hides := g.spawn(1, 1, Purse{5}, audience.Owner(7)), g.spawn(2, 2), g.spawn(3, 3)
	diesUnseen := g.spawn(4, 4)
	c := g.join(sim.Perfect())
	c.Player.Join(audience.Owner(7))
	g.converge()
	before, removed, added := g.copyOf(c, stays), map[uint32]client.Reason{}, 0
	c.OnRemove(func(e ecs.Entity, why client.Reason) { removed[c.ID(e)] = why })
	c.OnAdd(func(ecs.Entity) { added++ })
	want := map[uint32]client.Reason{g.Server.ID(dies): client.Destroyed, g.Server.ID(hides): client.OutOfView, g.Server.ID(diesUnseen): client.OutOfView}

	c.Paused = true
	cl.killAll()
	g.move(stays, 20, 20)
	g.world.Despawn(dies)
	g.Server.Hide(hides, audience.Everyone)
	g.Server.Hide(diesUnseen, audience.Everyone)
	c.Player.Leave(audience.Owner(7))
	g.run(time.Second)
	g.world.Despawn(diesUnseen)
	g.spawn(5, 5)
	g.Heal()
	g.converge()

	if g.copyOf(c, stays) != before || added != 1 || seen[Purse](g, c, stays) != nil {
		t.Errorf("the entity that stayed is %v, was %v, with the purse %v; %d were added", g.copyOf(c, stays), before, seen[Purse](g, c, stays), added)
	}
	if fmt.Sprint(removed) != fmt.Sprint(want) {
		t.Errorf("removed %v, want %v", removed, want)
	}
}

func TestAGapHoldsUpOnlyThoseWhoLookThere(t *testing.T) {
	g, cl := newCluster(t, 1)
	for _, x := range []float64{100, 2100} {
		g.drive(g.spawn(x, 100), func(s float64) geom.Vec3 { return geom.V(x+20*math.Sin(3*s), 100) })
	}
	g.view = server.View{Center: geom.Vec2{X: 100, Y: 100}, Radius: 30}
	struck := g.join(sim.Perfect())
	g.view.Center.X = 2100
	other := g.join(sim.Perfect())
	g.run(time.Second)
	sent := func(c *dunlintest.Client) int64 { return int64(c.Path.Stats().ToClient.Bytes) }
	usual := sent(other)
	g.run(2 * time.Second)
	usual, from := sent(other)-usual, sent(other)
	var removed int
	struck.OnRemove(func(ecs.Entity, client.Reason) { removed++ })
	cl.lose = func(subject string) bool { return subject == trunk.RegionSubject(0) }
	g.run(2 * time.Second)
	if gaps := cl.sum(func(s gateway.Stats) int { return int(s.Gaps) }); gaps == 0 || removed > 0 {
		t.Errorf("%d gaps were noticed, and %d entities removed", gaps, removed)
	}
	if during := sent(other) - from; during < usual*8/10 || during > usual*12/10 {
		t.Errorf("the other client got %d bytes, and usually %d", during, usual)
	}
}

func TestOnlyWatchedRegionsArePublishedAndOnce(t *testing.T) {
	volume := func(players int) map[string]int {
		g, cl := newCluster(t, 1)
		for _, x := range []float64{100, 3100} {
			g.drive(g.spawn(x, 100), func(s float64) geom.Vec3 { return geom.V(x+20*math.Sin(3*s), 100) })
		}
		g.view = server.View{Center: geom.Vec2{X: 100, Y: 100}, Radius: 20}
		for range players {
			g.dial(sim.Perfect(), nil)
		}
		g.run(2 * time.Second)
		clear(cl.published)
		g.run(2 * time.Second)
		regions := map[string]int{}
		for subject, bytes := range cl.published {
			if strings.HasPrefix(subject, "region.") {
				regions[subject] = bytes
			}
		}
		for _, c := range g.Clients {
			c.Close()
		}
		g.run(40 * time.Second)
		clear(cl.published)
		if g.run(time.Second); len(cl.published) > 0 || len(g.Server.Players()) > 0 {
			t.Errorf("with no one left, %v is published, and there are %d players", cl.published, len(g.Server.Players()))
		}
		return regions
	}
	one, many := volume(1), volume(30)
	if len(one) != 1 || one[trunk.RegionSubject(0)] == 0 || fmt.Sprint(one) != fmt.Sprint(many) {
		t.Errorf("published for one player: %v; for 30 on two gateways: %v", one, many)
	}
}

func TestClientsAreToldWhenTheWorldIsGone(t *testing.T) {
	t.Run("closed", func(t *testing.T) {
		g, cl := newCluster(t, 1)
		c := g.join(sim.Perfect())
		server.Emit(g.Server, server.To(c.Player.ID()), Shot{Number: 1})
		got := shotsOf(c)
		g.run(2 * tick)
		g.must(g.Server.Close())
		cl.halted = true
		if after := endOf(t, g, c, client.Shutdown, ""); after > time.Second || len(*got) != 1 {
			t.Errorf("told after %v, with the events %v", after, *got)
		}
	})
	t.Run("crashed", func(t *testing.T) {
		g, cl := newCluster(t, 1)
		c := g.join(sim.Perfect())
		cl.halted = true
		if after := endOf(t, g, c, client.Shutdown, "the world is gone"); after < 9*time.Second || after > 11*time.Second {
			t.Errorf("told after %v", after)
		}
	})
	t.Run("crashed with the gateway", func(t *testing.T) {
		g, cl := newCluster(t, 1)
		c := g.join(sim.Perfect())
		cl.halted = true
		cl.killAll()
		endOf(t, g, c, client.Shutdown, "the world is gone")
	})
	t.Run("never there", func(t *testing.T) {
		g, _ := newCluster(t, 1)
		endOf(t, g, g.dial(sim.Perfect(), &client.Options{Match: "other"}), client.Refused, `there is no match "other"`)
	})
	t.Run("out of reach", func(t *testing.T) {
		g, cl := newCluster(t, 1)
		c := g.join(sim.Perfect())
		cl.down = true
		if after := endOf(t, g, c, client.TimedOut, ""); after < 39*time.Second {
			t.Errorf("told after %v, when the world would still have had it back", after)
		}
	})
}

func TestPlayersOutlastAnOutageThatOutlastsTheLine(t *testing.T) {
	g, cl := newCluster(t, 1)
	e := g.spawn(1, 1)
	c := g.join(sim.Perfect())
	player, got, handled := c.Player, shotsOf(c), 0
	server.Handle(g.Server, func(*server.Player, Order) error { handled++; return nil })
	cl.down = true
	_, err := client.Send(c.Client, Order{})
	g.must(err)
	g.run(25 * time.Second)
	if player.Stats().Connected {
		t.Error("the player counts as connected")
	}
	g.move(e, 9, 9)
	server.Emit(g.Server, server.From(e), Shot{Number: 1})
	cl.heal()
	g.converge()
	if c.Player != player || handled != 1 || len(*got) != 1 || !player.Stats().Connected {
		t.Errorf("%d commands, the events %v, and %+v", handled, *got, player.Stats())
	}
}

func TestTicketsAreCheckedAtTheWorld(t *testing.T) { synctest.Test(t, ticketsAreCheckedAtTheWorld) }

func ticketsAreCheckedAtTheWorld(t *testing.T) {
	g, cl := newCluster(t, 1)
	verdicts := map[string]chan error{"good": make(chan error, 1), "bad": make(chan error, 1)}
	cl.authenticate(func(_ context.Context, r accept.Request) (any, error) {
		select {
		case err := <-verdicts[r.Ticket]:
			return "ada", err
		case <-t.Context().Done():
			return nil, t.Context().Err()
		}
	})
	var handled []any
	server.Handle(g.Server, func(p *server.Player, _ Order) error { handled = append(handled, p.Identity()); return nil })
	dial := func(ticket string) *dunlintest.Client {
		c := g.dial(sim.Perfect(), &client.Options{Ticket: ticket, Timeout: time.Minute})
		_, err := client.Send(c.Client, Order{})
		g.must(err)
		return c
	}
	good, bad, slow := dial("good"), dial("bad"), dial("slow")
	if g.run(2 * time.Second); len(g.Server.Players()) > 0 {
		t.Fatal("a player got in before its verdict")
	}
	verdicts["good"] <- nil
	verdicts["bad"] <- errors.New("expired")
	endOf(t, g, bad, client.Refused, "expired")
	endOf(t, g, slow, client.TimedOut, "")
	if !good.Complete() || fmt.Sprint(handled) != "[ada]" {
		t.Errorf("commands were handled for %v", handled)
	}
}

func TestTheGameSeesPlayersOfGatewaysAsAnyOthers(t *testing.T) {
	g, _ := newCluster(t, 1)
	hidden := g.spawn(6, 0, audience.Secret{})
	g.unit = g.define("tagged", g.unit, lod.Tagged{})
	near, far, pinned := g.spawn(5, 0), g.spawn(500, 0), g.spawn(5000, 0)
	c := g.join(sim.Perfect())
	c.Player.Pin(pinned)
	g.converge()
	if p := c.Player; !p.Sees(near) || p.Sees(far) || !p.Sees(pinned) || p.Sees(hidden) ||
		!ecs.Has[lod.High](g.world, near) || !ecs.Has[lod.Off](g.world, far) || !ecs.Has[lod.High](g.world, pinned) {
		t.Error("Sees or the level tags are wrong")
	}
	g.run(time.Second)
	if stats := c.Player.Stats(); stats.Held != 2 || stats.SentBytes == 0 || stats.RoundTrip == 0 || g.Server.Stats().SentBytes != stats.SentBytes {
		t.Errorf("figures: %+v", stats)
	}
	if off := c.Time().Now - g.Now(); math.Abs(off) > 0.02 {
		t.Errorf("the client's clock is %g s off", off)
	}
	c.Player.Kick("enough")
	endOf(t, g, c, client.Kicked, "enough")
}
