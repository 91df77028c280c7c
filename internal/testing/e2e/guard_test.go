package e2e

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAPanicInAHandlerDropsOnlyItsPlayer(t *testing.T) {
	g := newGame(t, nil)
	unit, healths := g.spawn(0, 0), ecs.NewQuery1[Health](g.world)
	server.Handle(g.Server, func(_ *server.Player, o Order) error {
		healths.Each(func(_ ecs.Entity, h *Health) { h.HP /= o.Power })
		return nil
	})
	g.Server.OnJoin(func(p *server.Player) error {
		if len(p.Payload()) > 0 {
			panic("no payloads")
		}
		return nil
	})
	good, bad, odd := g.join(sim.Perfect()), g.join(sim.Perfect()), g.dial(sim.Perfect(), &client.Options{Payload: []byte{1}})
	for _, power := range []uint8{0, 5} {
		_, err := client.Send(bad.Client, Order{Power: power})
		g.must(err)
	}
	g.ended(bad, client.Kicked, "failed on this command")
	g.ended(odd, client.Kicked, "failed on this join")

	_, err := client.Send(good.Client, Order{Power: 2})
	g.must(err)
	later := g.spawn(1, 1)
	g.run(time.Second)
	if g.must(good.Err); seen[Health](g, good, unit).HP != 50 || seen[Health](g, good, later) == nil {
		t.Errorf("afterwards, the unit has %v", seen[Health](g, good, unit))
	}
}

// rogue speaks the protocol by hand, and reads nothing.
type rogue struct {
	conn   transport.Conn
	link   *reliable.Link
	player *server.Player
}

func (g *game) rogue() *rogue {
	r := &rogue{
		conn: g.Network.Path(sim.Link{Reliable: true}).Dial(),
		link: reliable.New(reliable.Options{SendWindow: 1 << 20}),
	}
	g.must(r.conn.Send(wire.Hello{Version: wire.Version}.Append(nil)))
	r.say(wire.Join{}.Append(nil))
	g.run(3 * tick)
	r.player = g.Server.Players()[len(g.Server.Players())-1]
	return r
}

// Errors show in what the server does.
func (r *rogue) say(message []byte) {
	r.link.Write(message)
	_, _ = r.link.Flush(r.conn, 0, math.MaxInt, new([]byte))
}

func (r *rogue) acknowledge(next uint32) {
	_ = r.conn.Send(binary.LittleEndian.AppendUint32([]byte{0x10}, next)[:4])
}

func TestAFloodOfPacketsEndsTheSession(t *testing.T) {
	g := newGame(t, nil)
	left, modest, flooder := g.departures(), g.rogue(), g.rogue()
	for range 20 * 20 {
		for i := range 100 {
			if flooder.acknowledge(0); i < 45 {
				modest.acknowledge(0)
			}
		}
		g.run(tick)
	}
	if len(*left) != 1 || (*left)[0] != server.Overrun || g.Server.Players()[0] != modest.player {
		t.Errorf("players left as %v", *left)
	}
}

func TestAForgedAcknowledgementEndsTheSession(t *testing.T) {
	g := newGame(t, nil)
	left := g.departures()
	g.rogue().acknowledge(500)
	if g.run(2 * tick); len(*left) != 1 || (*left)[0] != server.Malformed || g.Server.Stats().Ends["malformed packet"] != 1 {
		t.Errorf("players left as %v, counted as %v", *left, g.Server.Stats().Ends)
	}
}

func TestAJumpingCameraIsSlowedAndKeptToItsRange(t *testing.T) {
	g := newGame(t, nil)
	g.view = server.View{Radius: 50, Roam: 1000}
	r, moves, last := g.rogue(), 0, geom.Vec2{}
	for i := range 5 * 20 {
		r.say(wire.Camera{Area: lod.Area{Center: geom.Direction(float64(i)).Scale(1e9), Radius: math.Inf(1)}}.Append(nil))
		g.run(tick)
		view := r.player.Views(nil)[0]
		if view.Center != last {
			moves, last = moves+1, view.Center
		}
		if view.Center.Len() > 1000.001 || view.Radius > 50 {
			t.Fatalf("the view is %+v", view)
		}
	}
	if moves < 45 || moves > 53 {
		t.Errorf("the view moved %d times in 5 s", moves)
	}
}
