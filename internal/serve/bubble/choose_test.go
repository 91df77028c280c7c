package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/internal/serve/bubble"
)

func TestASmallAllowanceLetsTheNearestEnterFirst(t *testing.T) {
	g := newGame(t)
	ids := g.spawnRow(20, 200)
	c := g.join(sightOf(200, 300))
	c.allowed = bubble.Allowance{Updates: 50, Enters: 50}
	g.step()
	waiting := c.Stats().Waiting
	if waiting < 10 || waiting == len(ids) || c.header.Complete {
		t.Fatalf("%d wait, and complete is %v", waiting, c.header.Complete)
	}
	c.holds(ids[waiting:]...)
	g.steps(10)
	c.holds(ids...)
	equal(t, "complete", c.header.Complete, true)
}

func TestAStallLeavesNoBacklog(t *testing.T) {
	costOfCatchingUp := func(stall int) int {
		g := newGame(t)
		ids := g.spawnRow(20, 100)
		c := g.join(sightOf(0, 200))
		g.step()
		c.allowed = nothing
		for left := stall; left > 0; left-- {
			for i, id := range ids {
				set(g, id, health{uint8(left)})
				set(g, id, at(float64(5*i+left%2*15)))
			}
			g.step()
			equal(t, "bytes during the stall", c.bytes, 0)
		}
		c.allowed = plenty
		g.step()
		c.agrees(g.Store)
		for _, id := range ids {
			equal(t, "health", c.get(id).hp(), 1)
		}
		return c.bytes
	}
	if short, long := costOfCatchingUp(4), costOfCatchingUp(80); long > short*5/4 {
		t.Fatalf("a short stall costs %d bytes, and a long one %d", short, long)
	}
}

func TestAFarPageDoesNotStarve(t *testing.T) {
	g := newGame(t)
	near, far := g.spawn(5), g.spawn(55)
	c := g.join(sightOf(0, 200))
	g.step()
	c.allowed = bubble.Allowance{Updates: 1} // a page for each tick
	set(g, far, health{1})
	for i := range 10 {
		set(g, near, health{uint8(i)})
		g.step()
		if i == 0 {
			equal(t, "healths at first", []uint64{c.get(near).hp(), c.get(far).hp()}, []uint64{0, 100})
		}
	}
	equal(t, "far health", c.get(far).hp(), 1)
}

func TestOnlyUnreliableEventsAreDropped(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5)
	c := g.join(sightOf(0, 20))
	g.emit(id, 1, false)
	g.step()
	c.allowed = nothing
	g.emit(id, 2, false)
	g.emit(id, 3, true)
	g.step()
	equal(t, "events", c.damages, []uint64{1, 3})
	equal(t, "dropped", c.Stats().DroppedEvents, 1)
}
