package e2e

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// walkers adds a crowd in a square. Each walks at 3 m/s, and takes a new direction every 2 s on average.
func (d *duel) walkers(n int, side float64, style smooth.Style) (all []ecs.Entity) {
	r, template := rand.New(rand.NewPCG(1, 2)), d.define("walker", server.Rewindable{}, style, Walk{})
	d.must(d.c.SetStyle("walker", style))
	for range n {
		all = append(all, d.Server.Spawn(template, geom.V(side*(r.Float64()-0.5), side*(r.Float64()-0.5))))
	}
	q := ecs.NewQuery2[Walk, motion.Position](d.world)
	d.must(d.Server.Systems().Add(ecs.System{Name: "walk", Run: func(t ecs.Time) {
		q.Each(func(_ ecs.Entity, w *Walk, p *motion.Position) {
			if w.Velocity == (geom.Vec3{}) || r.Float64() < t.Delta/2 {
				w.Velocity = geom.Direction(2 * math.Pi * r.Float64()).Scale(3).XYZ()
			}
			p.Vec3 = p.Add(w.Velocity.Scale(t.Delta))
		})
	}}))
	d.run(3 * time.Second)
	return all
}

// shoot returns, in rising order, how far rewinding and the truth were from what the client drew at many clicks.
func (d *duel) shoot(targets []ecs.Entity) (rewound, unwound []float64) {
	var screens [][]geom.Vec3
	d.onInput = func(p *server.Player, in Stick) {
		for i := 0; in.Mark != 0 && i < len(targets); i++ {
			pose, ok := p.Drawn(targets[i])
			if !ok {
				d.t.Fatalf("target %d was not drawn", i)
			}
			at, _ := motion.Locate(d.world, targets[i], d.Server.Time().Now)
			rewound = append(rewound, pose.Position.Sub(screens[in.Mark-1][i]).Len())
			unwound = append(unwound, at.Sub(screens[in.Mark-1][i]).Len())
		}
	}
	for range 150 {
		var screen []geom.Vec3
		for _, e := range targets {
			screen = append(screen, seen[motion.Drawn](d.game, d.c, e).Position)
		}
		screens = append(screens, screen)
		d.must(client.SendInput(d.c.Client, Stick{Mark: uint16(len(screens))}))
		d.run(133 * time.Millisecond)
	}
	if d.run(time.Second); len(rewound) != 150*len(targets) {
		d.t.Fatalf("%d of 150 clicks arrived", len(rewound)/len(targets))
	}
	slices.Sort(rewound)
	slices.Sort(unwound)
	return rewound, unwound
}

func TestRewindGivesWhatWasDrawn(t *testing.T) {
	steady := sim.Link{Latency: 100 * time.Millisecond}
	far := []lod.Band{{Tolerance: 0.1}, {From: 40, Tolerance: 1, Interval: 200 * time.Millisecond}}
	for _, c := range []struct {
		name     string
		link     sim.Link
		style    smooth.Style
		bands    []lod.Band
		p90, p99 float64
	}{
		{"steady, extrapolated", steady, smooth.Extrapolated(), nil, 0.005, 0.03},
		{"steady, buffered", steady, smooth.Buffered(), nil, 0.005, 0.01},
		{"steady, blended", steady, smooth.Blended(), nil, 0.005, 0.03},
		{"steady, two bands", steady, smooth.Extrapolated(), far, 0.005, 0.3},
		{"bad, extrapolated", sim.Bad(), smooth.Extrapolated(), nil, 0.03, 0.6},
		{"bad, buffered", sim.Bad(), smooth.Buffered(), nil, 0.01, 0.3},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The worst hundredth of one run is a click or two, so on a lossy link it says more of the seed than of rewinding.
			seeds := uint64(1)
			if c.link.Loss > 0 {
				seeds = 10
			}
			var rewound, unwound []float64
			for seed := range seeds {
				d := newDuel(t, c.link, &dunlintest.Options{Seed: seed, Server: server.Options{Bands: c.bands}})
				with, without := d.shoot(d.walkers(100, 300, c.style))
				rewound = append(rewound, with...)
				unwound = append(unwound, without...)
			}
			slices.Sort(rewound)
			slices.Sort(unwound)
			at := func(errors []float64, percent int) float64 { return errors[len(errors)*percent/100] }
			t.Logf("p50, p90, p99: %.3f %.3f %.3f; without rewinding: %.3f %.3f %.3f",
				at(rewound, 50), at(rewound, 90), at(rewound, 99), at(unwound, 50), at(unwound, 90), at(unwound, 99))
			if at(rewound, 90) > c.p90 || at(rewound, 99) > c.p99 {
				t.Errorf("want at most %g and %g", c.p90, c.p99)
			}
		})
	}
}

func TestRewindFollowsRoutes(t *testing.T) {
	d := newDuel(t, sim.Bad(), nil)
	r, template := rand.New(rand.NewPCG(1, 2)), d.define("ship", server.Rewindable{}, motion.Route{})
	var ships []ecs.Entity
	for range 20 {
		ships = append(ships, d.world.Spawn(template, motion.NewRoute(randomLegs(r, motion.Leg{Start: d.Now()}, 40)...)))
	}
	d.run(2 * time.Second)
	rewound, unwound := d.shoot(ships)
	if got, without := rewound[len(rewound)*95/100], unwound[len(unwound)*95/100]; got > 0.05 || without < 0.5 {
		t.Errorf("p95 is %g, and %g without rewinding", got, without)
	}
}

func TestDrawnAlongAgreesWithDrawn(t *testing.T) {
	for _, style := range []smooth.Style{smooth.Extrapolated(), smooth.Buffered()} {
		d := newDuel(t, sim.Bad(), nil)
		all, r, hits := d.walkers(300, 60, style), rand.New(rand.NewPCG(3, 4)), 0
		place := func() geom.Vec3 { return geom.V(80*r.Float64()-40, 80*r.Float64()-40) }
		ecs.Set(d.world, d.hero, server.Rewindable{})
		d.onInput = func(p *server.Player, _ Stick) {
			from, to, radius := place(), place(), 2*r.Float64()
			var want []server.Hit
			for _, e := range all {
				pose, ok := p.Drawn(e)
				line := to.Sub(from)
				share := min(max(pose.Position.Sub(from).Dot(line)/line.Dot(line), 0), 1)
				if ok && !p.Sees(e) {
					t.Fatalf("%v is drawn, but not seen", e)
				} else if ok && from.Lerp(to, share).Sub(pose.Position).Len() <= radius {
					want = append(want, server.Hit{Entity: e, Drawn: pose, Along: share * line.Len()})
				}
			}
			got := p.DrawnAlong(nil, from, to, radius)
			for i, hit := range got {
				if i > 0 && hit.Along < got[i-1].Along || !slices.ContainsFunc(want, func(w server.Hit) bool {
					return w.Entity == hit.Entity && w.Drawn == hit.Drawn && math.Abs(w.Along-hit.Along) < 1e-9
				}) {
					t.Fatalf("%+v is wrong or out of order", hit)
				}
			}
			if hits += len(got); len(got) != len(want) {
				t.Fatalf("%d hits, want %d", len(got), len(want))
			}
			switch i := r.IntN(len(all)); r.IntN(6) {
			case 0:
				d.Server.Teleport(all[i], place())
			case 1:
				d.Server.Hide(all[i], audience.Everyone)
			case 2:
				ecs.Remove[server.Rewindable](d.world, all[i])
			case 3:
				ecs.Set(d.world, all[i], server.Rewindable{})
			default:
				d.world.Despawn(all[i])
				all[i] = d.Server.Spawn(d.world.Template("walker"), place())
			}
		}
		if d.run(20 * time.Second); hits < 1000 {
			t.Errorf("only %d hits", hits)
		}
	}
}

func TestRewindCannotBeStretched(t *testing.T) {
	for _, style := range []smooth.Style{{}, {Mode: smooth.Buffer}} {
		d := newDuel(t, sim.Perfect(), nil)
		// Never extrapolated, so where it is drawn tells how old that is.
		e := d.spawn(0, 0, server.Rewindable{}, motion.Plain{}, ecs.Share(style))
		start := d.Server.Time().Now
		d.drive(e, func(seconds float64) geom.Vec3 { return geom.V(10*seconds, 0) })
		value := d.record(east)
		d.run(2 * time.Second)
		var ages []float64
		d.onInput = func(p *server.Player, _ Stick) {
			pose, _ := p.Drawn(e)
			ages = append(ages, d.Server.Time().Now-start-pose.Position.X/10)
		}
		for i, m := range []wire.Moment{{}, {Late: time.Second, Lag: time.Second}, {Heard: 1 << 40, Late: time.Second, Lag: time.Second}, {Shown: 1 << 60, Heard: 1 << 40}, {}} {
			d.forge(uint64(1000+i), 1, m, value)
			d.run(tick)
		}
		if len(ages) != 5 || slices.Max(ages) > 0.76 || ages[0] < 0.7 || slices.Min(ages) < 0 || ages[4] > 0.11 {
			t.Errorf("mode %d: looked back by %.2f s", style.Mode, ages)
		}
	}
}

func TestHeroAllocatesNothing(t *testing.T) {
	d := newDuel(t, sim.Bad(), &dunlintest.Options{Server: server.Options{Workers: 1, CellSize: 1e6}})
	d.walkers(50, 20, smooth.Extrapolated())
	hits, turn := make([]server.Hit, 0, 50), 0.0
	d.onInput = func(p *server.Player, _ Stick) {
		hits, d.applied = p.DrawnAlong(hits[:0], geom.V(-100, 0), geom.V(100, 0), 50), d.applied[:0]
		ecs.Get[motion.Position](d.world, d.hero).Y += 0.01
	}
	d.AfterFrame = func() {
		turn += 0.1
		d.hold(Stick{Move: geom.Direction(turn)})
	}
	d.run(30 * time.Second)
	before := d.prediction.Corrections()
	// Buffers still reach a new size now and then, which the mean over half seconds rounds away.
	if n := testing.AllocsPerRun(40, func() { d.run(500 * time.Millisecond) }); n != 0 || len(hits) == 0 || d.prediction.Corrections()-before < 100 {
		t.Errorf("%g allocations in half a second, with %d hits and %d corrections", n, len(hits), d.prediction.Corrections()-before)
	}
}

// BenchmarkRewind has 30,000 walkers in a square of 500 m.
func BenchmarkRewind(b *testing.B) {
	d := newDuel(b, sim.Bad(), &dunlintest.Options{Server: server.Options{Workers: 1}})
	all, p := d.walkers(30_000, 500, smooth.Extrapolated()), d.c.Player
	for _, view := range []struct {
		name   string
		radius float64
	}{{"shot/all in view", 1000}, {"shot/view of 100 m", 100}} {
		p.See(server.View{Radius: view.radius})
		d.run(5 * time.Second)
		b.Run(view.name, func(b *testing.B) {
			var hits []server.Hit
			for angle := 0.0; b.Loop(); angle++ {
				hits = p.DrawnAlong(hits[:0], geom.Vec3{}, geom.Direction(angle).Scale(100).XYZ(), 0.4)
			}
			b.ReportMetric(float64(p.Stats().Held), "held")
		})
	}
	d.c.Close()
	for _, name := range []string{"tick/rewindable", "tick/plain"} {
		d.run(3 * time.Second)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d.run(tick)
			}
		})
		for _, e := range all {
			ecs.Remove[server.Rewindable](d.world, e)
		}
	}
}
