package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/lod"
)

func TestBandsGoByDistance(t *testing.T) {
	g := newGame(t, lod.ThreeBands()...)
	ids := []uint32{g.spawn(5.13), g.spawn(45.13), g.spawn(95.13)}
	c := g.join(sightOf(0, 200))
	calm := true
	bands := func() []uint8 {
		g.step()
		g.Publish(g.Store.Tick+1, nil)
		for _, id := range ids {
			g.Store.SetCalm(id, calm)
		}
		c.Update(&g.updater, c, c.allowed)
		c.agrees(g.Store)
		return []uint8{c.get(ids[0]).Band, c.get(ids[1]).Band, c.get(ids[2]).Band}
	}
	equal(t, "calm", bands(), []uint8{0, 0, 0})
	calm = false
	equal(t, "from the west", bands(), []uint8{0, 1, 2})
	c.Look(sightOf(100, 200))
	equal(t, "from the east", bands(), []uint8{2, 1, 0})
	calm = true
	equal(t, "calm again", bands(), []uint8{0, 0, 0})
}

func TestFieldsInASlowBandWaitForItsInterval(t *testing.T) {
	g := newGame(t, lod.ThreeBands()...)
	near, far := g.spawn(5), g.spawn(95)
	c := g.join(sightOf(0, 200))
	g.step()
	set(g, near, health{1})
	set(g, far, health{1})
	g.step()
	equal(t, "near", c.get(near).hp(), 1)
	g.steps(int(g.Store.Bands[2].Every) - 2)
	equal(t, "far, within the interval", c.get(far).hp(), 100)
	g.step()
	equal(t, "far, after it", c.get(far).hp(), 1)
}

func TestACapLeavesOutTheFarthest(t *testing.T) {
	g := newGame(t, lod.Band{Tolerance: 0.1, Max: 2})
	ids := g.spawnRow(5, 50)
	c := g.join(sightOf(0, 200))
	g.step()
	c.holds(ids[:2]...)
	equal(t, "omitted", c.Stats().Omitted, 3)
	c.LiftCaps()
	g.step()
	c.holds(ids...)
}
