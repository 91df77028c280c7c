package inspect

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
)

// mine has so many carts whose cargo changes on every tick.
func (r *rig) mine(carts int) {
	random := rand.New(rand.NewPCG(1, 2))
	cart := r.define("cart", Cargo{})
	for range carts {
		r.Server.Spawn(cart, geom.V(20*random.Float64(), 20*random.Float64()))
	}
	all := ecs.NewQuery1[Cargo](r.Server.World())
	noError(r.Server.Systems().Add(ecs.System{Name: "mining", Run: func(ecs.Time) {
		all.Each(func(_ ecs.Entity, c *Cargo) { *c = Cargo{c.Crates + 1, random.Uint32N(1e6)} })
	}}))
}

func TestCountingLastsOnlyWhileAPageAsks(t *testing.T) {
	withRig(t, func(r *rig) {
		r.mine(10)
		r.join()
		r.get("costs")
		noError(r.Run(time.Second))
		c := getJSON[costs](r, "costs")
		if c.Ticks != 20 || c.Bytes[0].Field != "Ore" || len(c.Systems) != 1 || len(c.Stages) == 0 {
			t.Errorf("after a second, the costs are %+v", c)
		}
		if b := r.Server.Breakdown(); b.Ticks != 0 {
			t.Errorf("the game has a breakdown that it did not ask for: %+v", b)
		}
		noError(r.Run(4 * time.Second))
		if timings := r.Server.Systems().Timings(); timings != nil {
			t.Errorf("the systems are still timed: %v", timings)
		}
		if c := getJSON[costs](r, "costs"); c.Ticks != 0 {
			t.Errorf("counting went on for %d ticks", c.Ticks)
		}
	})
}

func TestAGamesOwnBreakdownIsNotDisturbed(t *testing.T) {
	run := func(inspected bool) (b server.Breakdown) {
		withRig(t, func(r *rig) {
			r.mine(3000)
			r.join()
			r.join()
			r.Server.SetBreakdown(true)
			for step := range 80 {
				if inspected && step == 5 {
					r.get("costs")
				} else {
					r.step()
				}
			}
			b = r.Server.Breakdown()
		})
		return b
	}
	alone, inspected := run(false), run(true)
	if alone.Ticks != 80 || len(alone.Systems) != 1 || !reflect.DeepEqual(alone, inspected) {
		t.Errorf("alone it is %+v, and inspected %+v", alone, inspected)
	}
}

func TestAGamesOwnClockIsLeftRunning(t *testing.T) {
	withRig(t, func(r *rig) {
		r.mine(1)
		now := time.Now()
		r.Server.Systems().SetClock(func() time.Time {
			now = now.Add(time.Second)
			return now
		})
		r.step()
		r.get("costs")
		noError(r.Run(98 * tick))
		if timings := r.Server.Systems().Timings(); len(timings) != 1 || timings[0].Total != 100*time.Second {
			t.Errorf("after 100 ticks of a second each, the timings are %v", timings)
		}
	})
}

// The players join while it counts, since the frames of a join lean on each other.
func TestASampleIsCloseToTheFullCount(t *testing.T) {
	run := func(exact bool) (c costs) {
		withRig(t, func(r *rig) {
			r.mine(2000)
			r.Server.SetBreakdown(exact)
			for range 12 {
				r.get("costs")
				r.join()
			}
			c = getJSON[costs](r, "costs")
		})
		return c
	}
	exact, sampled := run(true), run(false)
	if reflect.DeepEqual(exact.Bytes, sampled.Bytes) || slices.ContainsFunc(sampled.Bytes, func(s share) bool { return s.Kind == "unread" }) {
		t.Errorf("the sample is %v", sampled.Bytes)
	}
	for i, want := range exact.Bytes[:2] {
		if got := sampled.Bytes[i]; got.Field != want.Field || math.Abs(got.Bytes/want.Bytes-1) > 0.1 {
			t.Errorf("share %d is %+v, want about %+v", i, got, want)
		}
	}
}
