package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func TestEntitiesEnterAndLeaveWithTheView(t *testing.T) {
	g := newGame(t)
	near, far := g.spawn(5), g.spawn(505)
	everywhere := g.spawn(905, lod.AlwaysRelevant{})
	c := g.join(sightOf(0, 20))
	g.step()
	c.holds(near, everywhere)

	c.Look(sightOf(500, 20))
	g.step()
	c.holds(far, everywhere)
	c.lost(near, wire.OutOfView)
	c.agrees(g.Store)

	set(g, near, at(495))
	set(g, far, at(705))
	g.step()
	c.holds(near, everywhere)
	c.lost(far, wire.OutOfView)
}

func TestAnEntityThatCrossesCellsEntersOnce(t *testing.T) {
	g := newGame(t, lod.ThreeBands()...)
	id := g.spawn(0)
	c := g.join(sightOf(0, 200))
	for i := range 100 {
		set(g, id, at(float64(i*i)/80))
		g.step()
		c.agrees(g.Store)
	}
	equal(t, "enters", c.enters, 1)
	equal(t, "band", c.get(id).Band, 2)
}

func TestAPinFollowsItsEntityAndBringsNoNeighbour(t *testing.T) {
	g := newGame(t, lod.ThreeBands()...)
	pinned := g.spawn(505)
	g.spawn(506)
	sight := sightOf(0, 20)
	sight.Pins = page.Pins{pinned: true}
	c := g.join(sight)
	g.step()
	c.holds(pinned)

	set(g, pinned, at(905))
	g.step()
	equal(t, "enters", c.enters, 1)
	equal(t, "band", c.get(pinned).Band, 0)
	c.agrees(g.Store)

	c.Look(sightOf(0, 20))
	g.step()
	c.holds()
}

func TestASecretGoesOnlyToItsTeam(t *testing.T) {
	g := newGame(t)
	public := g.spawn(5)
	spy := g.spawn(5, audience.Team(1), audience.Secret{})
	friend, foe := g.join(sightOf(0, 20, audience.Team(1))), g.join(sightOf(0, 20, audience.Team(2)))
	g.emit(spy, 7, true)
	g.step()
	friend.holds(public, spy)
	foe.holds(public)
	equal(t, "friend's events", friend.damages, []uint64{7})
	equal(t, "foe's events", foe.damages, nil)

	friend.Look(sightOf(0, 20))
	g.step()
	friend.lost(spy, wire.Hidden)
}

func TestAnEntityThatHidesAsItLeavesTheViewIsCalledHidden(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5)
	c := g.join(sightOf(0, 20))
	g.step()
	set(g, id, audience.Secret{})
	set(g, id, at(505))
	g.step()
	c.lost(id, wire.Hidden)
}

func TestOwnersFieldsFollowTheOwner(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5, audience.Owner(1), cargo{Ore: 3})
	first, second := g.join(sightOf(0, 20, audience.Owner(1))), g.join(sightOf(0, 20, audience.Owner(2)))
	ores := func() [2]uint64 {
		g.step()
		return [2]uint64{first.get(id).ore(), second.get(id).ore()}
	}
	equal(t, "on entering", ores(), [2]uint64{3, 0})
	set(g, id, cargo{Ore: 4})
	equal(t, "after a change", ores(), [2]uint64{4, 0})

	// What may no longer be known is taken away even when nothing can be afforded.
	first.allowed = nothing
	set(g, id, audience.Owner(2))
	equal(t, "after changing hands", ores(), [2]uint64{0, 4})
}

func TestClientsShareFramesOnlyIfTheyHoldTheSame(t *testing.T) {
	g := newGame(t)
	west, east := g.spawn(5), g.spawn(505)
	a, b, c := g.join(sightOf(0, 20)), g.join(sightOf(0, 20)), g.join(sightOf(500, 20))
	g.step()
	set(g, west, health{1})
	set(g, east, health{2})
	g.step()
	equal(t, "healths", []uint64{a.get(west).hp(), b.get(west).hp(), c.get(east).hp()}, []uint64{1, 1, 2})
}

func TestAnIdleClientGetsOnlyHeartbeats(t *testing.T) {
	g := newGame(t)
	g.spawn(5)
	c := g.join(sightOf(0, 20))
	g.step()
	g.steps(int(g.Store.Format.Ticks(wire.Heartbeat)) - 1)
	equal(t, "tick of the latest frame", c.header.Tick, 1)
	g.step()
	equal(t, "bytes of a heartbeat", c.bytes, 2)
}
