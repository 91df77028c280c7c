package bubble_test

import (
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/internal/serve/bubble"
)

func TestAViewShrinksToWhatALinkCarriesAndGrowsBack(t *testing.T) {
	g := newGame(t)
	ids := g.spawnRow(100, 500)
	c := g.join(sightOf(0, 600))
	run := func(seconds int) {
		for i := range seconds * tickRate {
			for _, id := range ids {
				set(g, id, health{uint8(i)})
			}
			g.step()
		}
	}
	run(1)
	c.allowed = bubble.Allowance{Updates: 100, Enters: 100}
	run(12)
	held := len(c.entities)
	if held < 10 || held > 50 {
		t.Fatalf("a link for about 35 entities has %d", held)
	}
	c.holds(ids[:held]...)
	// The edge of the view may have a cell that is yet to enter.
	stats := c.Stats()
	equal(t, "omitted or waiting", stats.Omitted+stats.Waiting, len(ids)-held)
	equal(t, "at most one cell waits", stats.Waiting <= 2, true)
	c.allowed = plenty
	run(10)
	c.holds(ids...)
}

func TestAStallDoesNotShrinkTheView(t *testing.T) {
	g := newGame(t)
	ids := g.spawnRow(20, 200)
	c := g.join(sightOf(0, 600))
	g.step()
	c.allowed = nothing
	set(g, ids[0], health{1})
	g.steps(5 * tickRate)
	c.holds(ids...)
}

func TestSheddingShrinksOrThinsAViewUntilItEnds(t *testing.T) {
	// Two steps take 15% off the distance twice. Thinning takes as much as that would off an area.
	// It goes by random ids, so it takes thousands to come near that.
	for thin, want := range map[bool]int{false: 2890, true: 2090} {
		g := newGame(t)
		ids := g.spawnRow(4000, 1000)
		sight := sightOf(0, 2000)
		sight.Views[0].Thin = thin
		c := g.join(sight)
		c.Shed(2)
		g.steps(8 * tickRate)
		if held := len(c.entities); held < want-150 || held > want+150 {
			t.Fatalf("thin %v: %d of 4000 are left, not about %d", thin, held, want)
		}
		hasFar := slices.ContainsFunc(ids[3800:], func(id uint32) bool { return c.entities[id] != nil })
		equal(t, "some of the farthest are held", hasFar, thin)
		c.Shed(0)
		g.steps(8 * tickRate)
		c.holds(ids...)
	}
}
