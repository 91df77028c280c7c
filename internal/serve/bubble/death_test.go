package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

func TestTheDestroyedLeaveWithWhatTheClientMayReadOfTheirLastState(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5, audience.Owner(1), cargo{Ore: 3})
	owner, stranger := g.join(sightOf(0, 20, audience.Owner(1))), g.join(sightOf(0, 20))
	swamped := g.join(sightOf(0, 20))
	g.step()
	for _, c := range g.clients {
		c.allowed = nothing
	}
	owner.allowed.LastStates = 1000
	stranger.allowed.LastStates = 1000
	set(g, id, health{1})
	g.step()
	set(g, id, cargo{Ore: 4})
	g.destroy(id)
	g.step()

	last := func(c *client) [2]uint64 {
		e := c.lost(id, wire.Destroyed)
		return [2]uint64{e.hp(), e.ore()}
	}
	equal(t, "owner", last(owner), [2]uint64{1, 4})
	equal(t, "stranger", last(stranger), [2]uint64{1, 0})
	equal(t, "client without room", last(swamped), [2]uint64{100, 0})
}

func TestADeathUnderCoverIsNotTold(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5)
	c := g.join(sightOf(0, 20))
	g.step()
	set(g, id, audience.Secret{})
	set(g, id, health{1})
	g.destroy(id)
	g.step()
	equal(t, "health", c.lost(id, wire.Hidden).hp(), 100)
}
