package e2e

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// ended waits for a client's session to end, and demands a cause and some words.
func (g *game) ended(c *dunlintest.Client, cause client.Cause, words string) {
	g.t.Helper()
	g.until(func() bool { return c.Err != nil })
	if e, ok := errors.AsType[*client.Ended](c.Err); !ok || e.Cause != cause || !strings.Contains(e.Error(), words) {
		g.t.Errorf("ended with %q, but should with %v and %q", c.Err, cause, words)
	}
}

// departures collects the reasons for which players leave.
func (g *game) departures() *[]server.Cause {
	var all []server.Cause
	g.Server.OnLeave(func(_ *server.Player, why server.Departure) { all = append(all, why.Cause) })
	return &all
}

var links = []sim.Link{sim.Perfect(), sim.Bad(), sim.TCP()}

func TestSchemaConflictSaysWhatDiffers(t *testing.T) {
	type Health struct {
		HP string `net:"len=3"`
	}
	for _, link := range links {
		g := newGame(t, nil)
		c, err := g.JoinWith(schema.Must(schema.Component[Health]()), link, nil)
		g.must(err)
		g.ended(c, client.Mismatch, "Health.HP: the client has text, the server has a number")
		if c.Player != nil {
			t.Error("the game was told of the player")
		}
	}
}

func TestASchemaThatOnlyDiffersIsAdmitted(t *testing.T) {
	served := Health{HP: 200, Shield: 7}
	type Health struct{ HP uint16 }
	for _, link := range links {
		g := newGame(t, nil)
		e := g.spawn(0, 0, served, Mood{})
		c, err := g.JoinWith(schema.Must(schema.Component[Health]()), link, nil)
		g.must(err)
		g.converge()
		if got := seen[Health](g, c, e); got == nil || got.HP != 200 {
			t.Errorf("got %v", got)
		}
	}
}

func TestVersionMismatchNamesBoth(t *testing.T) {
	g := newGame(t, nil)
	conn := g.Network.Path(sim.Perfect()).Dial()
	g.must(conn.Send(wire.Hello{Version: 77}.Append(nil)))
	g.run(2 * tick)
	packet, err := conn.Receive()
	g.must(err)
	if bye := wire.ParseBye(packet.Data); bye == nil || bye.Code != wire.Mismatch || !strings.Contains(bye.Text, "version 2, the client 77") {
		t.Errorf("got %v", bye)
	}
}

func TestGameMayRefuseAPayload(t *testing.T) {
	for _, link := range links {
		g := newGame(t, nil)
		left := g.departures()
		g.Server.OnJoin(func(p *server.Player) error {
			if string(p.Payload()) != "open sesame" {
				return errors.New("wrong\npassword")
			}
			return nil
		})
		good := g.dial(link, &client.Options{Payload: []byte("open sesame")})
		g.ended(g.dial(link, &client.Options{Payload: []byte("please")}), client.Refused, "wrong password")
		g.until(good.Complete)
		// The game's first OnJoin had taken the other in, so OnLeave undoes that.
		if len(g.Server.Players()) != 1 || len(*left) != 1 || (*left)[0] != server.Refused {
			t.Errorf("%d players, and departures %v", len(g.Server.Players()), *left)
		}
	}
}

func TestEachEndHasItsReasonOnBothSides(t *testing.T) {
	for _, test := range []struct {
		end    func(g *game, c *dunlintest.Client)
		reason server.Cause
		cause  client.Cause
		words  string
	}{
		{func(_ *game, c *dunlintest.Client) { c.Close() }, server.Left, client.Left, ""},
		{func(_ *game, c *dunlintest.Client) { c.Player.Kick("idle") }, server.Kicked, client.Kicked, "idle"},
		{func(_ *game, c *dunlintest.Client) { c.Path.Cut(); c.Player.Kick("unheard") }, server.Kicked, client.Kicked, "unheard"},
		{func(g *game, _ *dunlintest.Client) { g.must(g.Server.Close()) }, server.Shutdown, client.Shutdown, ""},
		{func(_ *game, c *dunlintest.Client) { c.Path.SetDown(true); c.Path.Cut() }, server.TimedOut, client.TimedOut, ""},
		{func(_ *game, c *dunlintest.Client) { c.Path.Inject(sim.ToServer, []byte{0x7f, 1}) }, server.Malformed, client.Malformed, "bad header"},
	} {
		for _, link := range links {
			g := newGame(t, &dunlintest.Options{FrameRate: 20})
			left := g.departures()
			c := g.join(link)
			test.end(g, c)
			g.ended(c, test.cause, test.words)
			g.until(func() bool { return len(*left) > 0 })
			if !slices.Equal(*left, []server.Cause{test.reason}) || len(g.Server.Players()) != 0 {
				t.Errorf("%v: the server saw %v", test.cause, *left)
			}
		}
	}
}

func TestUnreachableServer(t *testing.T) {
	g := newGame(t, nil)
	c := g.dial(sim.Perfect(), nil)
	c.Path.SetDown(true)
	g.ended(c, client.Unreachable, "")
}

func TestFullServer(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{Players: 1}}})
	first := g.join(sim.Perfect())
	g.ended(g.dial(sim.Perfect(), nil), client.Full, "limit is 1 ")
	first.Path.Cut()
	g.run(tick)
	g.until(first.Connected)
	g.must(first.Err)
}

func TestResumeLeavesNoLeftoversOrDuplicates(t *testing.T) {
	for _, link := range links {
		g := newGame(t, nil)
		left := g.departures()
		var units []ecs.Entity
		for i := range 30 {
			units = append(units, g.spawn(float64(i), 0))
		}
		c := g.join(link)
		player, kept := c.Player, g.copyOf(c, units[20])
		c.Path.SetDown(true)
		c.Path.Cut()
		g.world.Despawn(units[:10]...)
		g.run(5 * time.Second)
		for i := range 5 {
			g.spawn(0, float64(i))
		}
		ecs.Remove[Health](g.world, units[20])
		g.run(15 * time.Second)
		if c.Connected() || player.Stats().Connected {
			t.Error("connected while the path is down")
		}
		c.Path.SetDown(false)
		g.converge()
		if c.World().Len() != 25 || c.Player != player || g.copyOf(c, units[20]) != kept || len(*left) != 0 {
			t.Errorf("%d entities, and departures %v", c.World().Len(), *left)
		}
	}
}

func TestGuessedTokenGainsNothing(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Perfect())
	conn := g.Network.Path(sim.Perfect()).Dial()
	g.must(conn.Send(wire.Hello{Version: wire.Version, Token: wire.Token{1}}.Append(nil)))
	g.run(time.Second)
	packet, err := conn.Receive()
	g.must(err)
	if wire.ParseBye(packet.Data) == nil || !c.Connected() || len(g.Server.Players()) != 1 {
		t.Errorf("got %q", packet.Data)
	}
}

func TestSilentConnectionIsClosed(t *testing.T) {
	for _, first := range [][]byte{nil, wire.Hello{Version: wire.Version}.Append(nil)} {
		g := newGame(t, nil)
		conn := g.Network.Path(sim.Perfect()).Dial()
		if first != nil {
			g.must(conn.Send(first))
		}
		g.run(11 * time.Second)
		for {
			packet, err := conn.Receive()
			if err != nil {
				break
			}
			if packet.Data == nil {
				t.Fatalf("still open after %q", first)
			}
		}
	}
}
