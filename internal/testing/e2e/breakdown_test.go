package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestBreakdownAccountsForEveryByte(t *testing.T) {
	g := newGame(t, nil)
	crowd(g, 200, 0, sim.Perfect())
	wounded := g.spawn(1, 1, Health{})
	g.must(g.Server.Systems().Add(ecs.System{Name: "heal", Run: func(now ecs.Time) { ecs.Get[Health](g.world, wounded).Shield = uint8(now.Tick / 2 % 100) }}))
	c := g.join(sim.Bad())
	before := c.Path.Stats().ToClient.Bytes
	g.Server.SetBreakdown(true)
	g.run(10 * time.Second)

	b, sum, bytes := g.Server.Breakdown(), 0.0, map[string]float64{}
	for _, s := range b.Bytes {
		sum += s.Bytes
		bytes[s.Kind+" "+s.Type+" "+s.Field] += s.Bytes
	}
	if sent := c.Path.Stats().ToClient.Bytes - before; b.Ticks != 200 || sum != float64(sent) {
		t.Errorf("%d ticks account for %g of %d bytes", b.Ticks, sum, sent)
	}
	if bytes["updates Health Shield"] != 100*7.0/8 || bytes["repairs  "] == 0 || bytes["unread  "] != 0 {
		t.Errorf("100 changes of seven bits on a bad link gave %v", bytes)
	}
	if !slices.ContainsFunc(b.Systems, func(s ecs.Timing) bool { return s.Name == "heal" }) || len(b.Stages) == 0 {
		t.Errorf("the timings are %v and %v", b.Stages, b.Systems)
	}
	if g.Server.SetBreakdown(false); g.Server.Breakdown().Ticks != 0 {
		t.Error("the counts outlive the breakdown")
	}
}
