package e2e

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// alike runs a test in one process, and again through a gateway.
func alike(t *testing.T, o dunlintest.Options, test func(t *testing.T, g *game)) {
	for _, name := range []string{"direct", "gateway"} {
		t.Run(name, func(t *testing.T) {
			own := o
			g := newGame(t, &own)
			if name == "gateway" {
				g.useGateways(1, 1)
			}
			test(t, g)
		})
	}
}

func TestADeathIsSeenByOneWhoLooksAwayInThatTick(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		e := g.spawn(1, 1)
		c := g.join(sim.Perfect())
		got := shotsOf(c)
		var why []client.Reason
		c.OnRemove(func(_ ecs.Entity, r client.Reason) { why = append(why, r) })
		g.run(time.Second)
		server.Emit(g.Server, server.From(e), Shot{Number: 1})
		g.world.Despawn(e)
		c.Player.See(server.View{Center: geom.Vec2{X: 3000}, Radius: 100})
		g.run(2 * time.Second)
		if len(*got) != 1 || len(why) != 1 || why[0] != client.Destroyed {
			t.Errorf("events %v, reasons %v", *got, why)
		}
	})
}

func TestAPinnedEntityDiesWhileItsClientIsAway(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		e := g.spawn(3000, 1)
		c := g.join(sim.Perfect())
		c.Player.Pin(e)
		g.converge()
		got := shotsOf(c)
		var why []client.Reason
		c.OnRemove(func(_ ecs.Entity, r client.Reason) { why = append(why, r) })
		c.Path.Cut()
		c.Paused = true
		g.run(time.Second)
		server.Emit(g.Server, server.From(e), Shot{Number: 1})
		g.world.Despawn(e)
		g.run(time.Second)
		g.Heal()
		g.run(3 * time.Second)
		if len(*got) != 1 || len(why) != 1 || why[0] != client.Destroyed {
			t.Errorf("events %v, reasons %v", *got, why)
		}
	})
}

func TestALastEventIsOnlyForThoseWhoSawTheEntity(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		e := g.spawn(3000, 1, audience.Secret{}, audience.Team(1))
		c := g.join(sim.Perfect())
		got := shotsOf(c)
		g.run(time.Second)
		server.Emit(g.Server, server.From(e), Shot{Number: 1})
		g.world.Despawn(e)
		c.Player.Join(audience.Team(1))
		c.Player.See(server.View{Center: geom.Vec2{X: 3000}, Radius: 100})
		g.run(2 * time.Second)
		if len(*got) != 0 {
			t.Errorf("events %v", *got)
		}
	})
}

func TestAnOverviewEmptiesWhileItsClientIsAway(t *testing.T) {
	alike(t, dunlintest.Options{Server: server.Options{OverviewCell: 64}}, func(t *testing.T, g *game) {
		e := g.spawn(3000, 1)
		c := g.join(sim.Perfect())
		g.run(3 * time.Second)
		c.Path.Cut()
		c.Paused = true
		g.world.Despawn(e)
		g.run(3 * time.Second)
		g.Heal()
		g.run(10 * time.Second)
		if o := slices.Collect(c.Overview()); len(o) > 0 {
			t.Errorf("the world is empty, and the overview is %+v", o)
		}
	})
}

func TestAnEventAtTheJoinNamesItsEntities(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		g.Server.OnJoin(func(p *server.Player) error {
			e := g.spawn(1, 1)
			server.Emit(g.Server, server.To(p.ID()), Shot{Number: 1, Shooter: e})
			server.Emit(g.Server, server.From(e), Shot{Number: 2, Shooter: e})
			return nil
		})
		c := g.dial(sim.Perfect(), nil)
		got := shotsOf(c)
		client.OnEvent(c.Client, func(e client.Event[Shot]) {
			if e.Value.Shooter.IsZero() || e.Value.Number == 2 && e.Source.IsZero() {
				t.Errorf("an entity is missing from %+v", e)
			}
		})
		if g.run(2 * time.Second); len(*got) != 2 {
			t.Errorf("the events are %v", *got)
		}
	})
}

func TestAnEventToAPlayerReachesAllInItsAudience(t *testing.T) {
	for _, n := range []int{0, 2} {
		g := newGame(t, nil)
		if n > 0 {
			g.useGateways(n, 1)
		}
		a := g.join(sim.Perfect())
		var got []*[]uint32
		for range 6 {
			w := g.join(sim.Perfect())
			w.Player.Join(a.Player.ID())
			got = append(got, shotsOf(w))
		}
		g.run(time.Second)
		server.Emit(g.Server, server.To(a.Player.ID()), Shot{Number: 1})
		g.run(time.Second)
		for i, s := range got {
			if len(*s) != 1 {
				t.Errorf("%d gateways: watcher %d got %v", n, i, *s)
			}
		}
	}
}

func TestAHeroIsPredictedAndRewoundThroughGateways(t *testing.T) {
	d := newDuel(t, sim.Link{Latency: 100 * time.Millisecond}, nil, func(g *game) { g.useGateways(2, 1) })
	d.hold(east)
	d.run(time.Second)
	d.cluster.killAll()
	d.run(4 * time.Second)
	corrections, from := d.prediction.Corrections(), d.truth().X
	d.run(4 * time.Second)
	if way := d.truth().X - from; d.prediction.Corrections() != corrections || math.Abs(way-4*heroSpeed) > 1 {
		t.Errorf("after a resume: %d more corrections, and a way of %g", d.prediction.Corrections()-corrections, way)
	}
	d.settle()
	if rewound, _ := d.shoot(d.walkers(100, 300, smooth.Extrapolated())); rewound[len(rewound)*9/10] > 0.005 {
		t.Errorf("a tenth of the rewound positions are off by %g or more", rewound[len(rewound)*9/10])
	}
}

func TestACameraEndsExactlyWhereItStops(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		g.view.Roam = 1000
		c := g.join(sim.Perfect())
		for x := range 45 {
			g.must(c.Look(client.Camera{Center: geom.XY(float64(x)/4, 0), Radius: 50}))
			if g.run(2 * tick); float64(x)/4-c.Player.Views(nil)[0].Center.X > g.Server.Options().Hysteresis+0.5 {
				t.Fatalf("the view is at %v, and the camera at %g", c.Player.Views(nil)[0].Center, float64(x)/4)
			}
		}
		if g.run(time.Second); c.Player.Views(nil)[0].Center.X != 11 {
			t.Errorf("the view rests at %v", c.Player.Views(nil)[0].Center)
		}
	})
}
