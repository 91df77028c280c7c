package e2e

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// swarm is a game of erratic entities, all in view, with a reliable event on each tick.
type swarm struct {
	*game
	entities []ecs.Entity
}

func newSwarm(t *testing.T, seed uint64, count, gateways int) *swarm {
	s := &swarm{game: newGame(t, &dunlintest.Options{Seed: seed, FrameRate: 30, Server: server.Options{Workers: 1}})}
	s.view = server.View{Radius: 400}
	if gateways > 0 {
		s.useGateways(gateways, seed)
	}
	r := rand.New(rand.NewPCG(seed, 3))
	for range count {
		s.entities = append(s.entities, s.spawn(400*r.Float64()-200, 400*r.Float64()-200, Walk{}))
	}
	walkers := ecs.NewQuery2[Walk, motion.Position](s.world)
	s.must(s.Server.Systems().Add(ecs.System{Name: "swerve", Run: func(t ecs.Time) {
		walkers.Each(func(_ ecs.Entity, w *Walk, p *motion.Position) {
			if r.IntN(6) == 0 {
				w.Velocity = geom.Direction(2 * math.Pi * r.Float64()).Scale(4).XYZ()
			}
			p.Vec3 = p.Add(w.Velocity.Scale(t.Delta))
		})
		server.Emit(s.Server, server.To(audience.Everyone), Shot{})
	}}))
	return s
}

// picture is how well a client has shown the swarm: its mean error, and the share of the entities that it held.
type picture struct{ meanError, held float64 }

func (s *swarm) watch(span time.Duration, clients ...*dunlintest.Client) []picture {
	pictures := make([]picture, len(clients))
	ticks := int(span / tick)
	for range ticks {
		s.run(tick)
		for i, c := range clients {
			s.must(c.Err)
			for _, e := range s.entities {
				if drawn := seen[motion.Drawn](s.game, c, e); drawn != nil {
					pictures[i].meanError += drawn.Position.Sub(ecs.Get[motion.Position](s.world, e).Vec3).Len()
					pictures[i].held++
				}
			}
		}
	}
	for i := range pictures {
		pictures[i].meanError /= pictures[i].held
		pictures[i].held /= float64(ticks * len(s.entities))
	}
	return pictures
}

// phase is a link, and how long it lasts.
type phase struct {
	link sim.Link
	span time.Duration
}

func TestAClientFaresAsIfItsLinkHadAlwaysBeenSo(t *testing.T) {
	const ms, second = time.Millisecond, time.Second
	near, middling, far := sim.Link{Latency: 10 * ms}, sim.Link{Latency: 50 * ms}, sim.Link{Latency: 230 * ms}
	thin := func(l sim.Link, capacity int, buffer time.Duration) sim.Link {
		l.Capacity, l.Buffer = capacity, buffer
		return l
	}
	stream := func(l sim.Link) sim.Link {
		l.Reliable = true
		return l
	}
	for name, c := range map[string]struct {
		before   []phase
		last     sim.Link
		gateways int
	}{
		"delay rises":                 {before: []phase{{near, 4 * second}}, last: far},
		"delay rises at a gateway":    {before: []phase{{near, 4 * second}}, last: far, gateways: 1},
		"delay rises on a stream":     {before: []phase{{stream(near), 4 * second}}, last: stream(sim.Link{Latency: 400 * ms})},
		"delay falls":                 {before: []phase{{far, 4 * second}}, last: near},
		"loss begins":                 {before: []phase{{near, 4 * second}}, last: sim.Bad()},
		"capacity returns":            {before: []phase{{middling, 4 * second}, {thin(middling, 10_000, 0), 10 * second}}, last: middling},
		"capacity returns, no buffer": {before: []phase{{middling, 4 * second}, {thin(middling, 10_000, 100*ms), 10 * second}}, last: middling},
		"capacity returns, far":       {before: []phase{{far, 4 * second}, {thin(far, 20_000, 2*second), 15 * second}}, last: far},
		"capacity returns, farther":   {before: []phase{{near, 4 * second}, {thin(near, 20_000, 0), 10 * second}}, last: far},
		"capacity returns, stream":    {before: []phase{{stream(middling), 4 * second}, {stream(thin(middling, 10_000, 0)), 10 * second}}, last: stream(middling)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Where packets are lost, either client can have a run of bad luck. So the median of some seeds counts.
			seeds := uint64(1)
			if c.last.Loss > 0 {
				seeds = 5
			}
			spans := [...]time.Duration{second, 3 * second, 6 * second} // a stall can also begin late
			var ratios [len(spans)][]float64
			for seed := range seeds {
				s := newSwarm(t, 1+seed, 3000, c.gateways)
				changing, steady := s.join(c.before[0].link), s.join(c.last)
				for _, p := range c.before {
					changing.Path.SetLink(p.link)
					s.run(p.span)
				}
				changing.Path.SetLink(c.last)
				s.run(5 * second)
				for i, span := range spans {
					pictures := s.watch(span, changing, steady)
					got, want := pictures[0], pictures[1]
					t.Logf("over %v: %.3f times the error, with %.2f of the entities", span, got.meanError/want.meanError, got.held)
					ratios[i] = append(ratios[i], got.meanError/want.meanError)
					// A view that has shrunk takes some seconds more to grow back.
					if i == len(spans)-1 && got.held < 1 {
						t.Errorf("it holds only %.3f of the entities", got.held)
					}
				}
			}
			for i, span := range spans {
				slices.Sort(ratios[i])
				if median := ratios[i][seeds/2]; median > 1.25 {
					t.Errorf("over %v, the mean error is %.3f times that of a steady client", span, median)
				}
			}
		})
	}
}

func TestAViewSettlesUnderABudget(t *testing.T) {
	s := newSwarm(t, 1, 1500, 0)
	c := s.join(sim.Link{Latency: 20 * time.Millisecond})
	c.Player.SetBudget(10_000)
	s.run(15 * time.Second)
	least, most := math.MaxInt, 0
	for range 20 {
		s.run(time.Second)
		least = min(least, c.World().Len())
		most = max(most, c.World().Len())
	}
	if least < 400 || 5*most > 6*least {
		t.Errorf("it held from %d to %d entities", least, most)
	}
}

func TestAViewShrinksToFitAVeryThinLink(t *testing.T) {
	s := newSwarm(t, 1, 1200, 0)
	c := s.join(sim.Link{Latency: 20 * time.Millisecond})
	s.run(4 * time.Second)
	c.Path.SetOneWay(sim.ToClient, sim.Link{Latency: 20 * time.Millisecond, Capacity: 4000})
	s.run(20 * time.Second)
	// Entities that had no news for a second would be off by about 3.
	if got := s.watch(30*time.Second, c)[0]; got.meanError > 3 || got.held < 0.1 {
		t.Errorf("it shows %+v", got)
	}
}
