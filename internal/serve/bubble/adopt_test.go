package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
)

func (c *client) suspend() {
	c.Suspend()
	c.away = true
}

func (c *client) resume(missed page.Missed) {
	c.Resume(&missed)
	c.away = false
}

func TestResumingBringsKeptEntitiesUpToDate(t *testing.T) {
	g := newGame(t)
	kept := g.spawn(5, audience.Owner(1), cargo{Ore: 3})
	gone, dead := g.spawn(6), g.spawn(7)
	c := g.join(sightOf(0, 20, audience.Owner(1)))
	g.step()
	c.suspend()
	set(g, kept, health{1})
	set(g, kept, at(15))
	set(g, kept, audience.Owner(2))
	set(g, gone, at(505))
	fresh := g.spawn(8)
	deadNetID := g.netID(dead)
	g.destroy(dead)
	g.steps(3)

	var data bitio.Writer
	part, _ := g.Store.Format.PartsOf(typeOf[health]())
	wire.Entry{Part: part, Op: wire.Set, Body: bitio.Span{Data: []byte{9}, To: 8}}.Write(&data, g.Store.Format)
	last := &page.LastState{Entries: []wire.Item{wire.NewItem(deadNetID, &data, 0)}}
	c.resume(page.Missed{Since: 1, Dead: map[uint32]*page.LastState{deadNetID: last}})
	g.step()
	c.holds(kept, fresh)
	c.agrees(g.Store)
	equal(t, "enters", c.enters, 4)
	equal(t, "health", c.get(kept).hp(), 1)
	equal(t, "ore that is no longer its own", c.get(kept).ore(), 0)
	c.lost(gone, wire.OutOfView)
	equal(t, "last health", c.lost(dead, wire.Destroyed).hp(), 9)
}

func TestMissedEventsTakeThePlaceOfTheTicks(t *testing.T) {
	g := newGame(t)
	first, second := g.spawn(5), g.spawn(6)
	c := g.join(sightOf(0, 20))
	g.step()
	c.suspend()
	var data bitio.Writer
	missed := page.Missed{Since: 1}
	for i, source := range []uint32{second, first} {
		g.emit(source, uint8(i), true)
		g.step()
		from := data.Len()
		g.Store.Events[0].CopyTo(&data)
		missed.Events = append(missed.Events, wire.NewItem(g.netID(source), &data, from))
	}
	g.emit(first, 9, true)
	c.resume(missed)
	g.step()
	equal(t, "events", c.damages, []uint64{0, 1})
}

func TestANewBubbleAdoptsOnlyWhatItsClientMaySee(t *testing.T) {
	g := newGame(t)
	kept, far := g.spawn(5), g.spawn(505)
	secret := g.spawn(6, audience.Secret{})
	c := g.join(sightOf(300, 1000, audience.Spectators))
	g.step()

	c.Bubble = bubble.New(g.Store, 0)
	c.suspend()
	c.Look(page.Sight{Viewer: new(page.Viewer), Pins: page.Pins{kept: true, secret: true}})
	c.AdoptTemplate(0)
	// The last two claims are false. The client holds a stand-in for each, which must leave.
	const twin, madeUp = 1000, 1001
	c.entities[twin], c.entities[madeUp] = new(entity), new(entity)
	clear(c.handles)
	for i, claim := range []struct{ id, netID uint32 }{
		{kept, g.netID(kept)}, {far, g.netID(far)}, {secret, g.netID(secret)}, {twin, g.netID(kept)}, {madeUp, 1 << 30},
	} {
		equal(t, "error in a claim", c.Adopt(claim.netID), nil)
		c.handles[uint32(i+1)] = claim.id
	}
	c.resume(page.Missed{Since: 1})
	g.step()
	c.holds(kept)
	c.agrees(g.Store) // though the client's origin was another
	c.lost(far, wire.OutOfView)
	c.lost(secret, wire.OutOfView)
	c.lost(twin, wire.OutOfView)
	c.lost(madeUp, wire.OutOfView)
	equal(t, "enters", c.enters, 3)
}

func TestAfterTheQuarantineEntitiesEnterAgain(t *testing.T) {
	g := newGame(t)
	id := g.spawn(5)
	c := g.join(sightOf(0, 20))
	g.step()
	c.suspend()
	g.steps(int(g.Store.Format.Ticks(wire.IDQuarantine)))
	c.resume(page.Missed{Since: 1})
	g.step()
	c.holds(id)
	equal(t, "enters", c.enters, 2)
}
