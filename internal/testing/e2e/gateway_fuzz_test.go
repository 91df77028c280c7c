package e2e

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// rawClient speaks the protocol by hand, and keeps the messages that it gets.
type rawClient struct {
	conn transport.Conn
	link *reliable.Link
	got  [][]byte
}

func (r *rawClient) Early([]byte) {}

func (r *rawClient) Message(message []byte) error {
	r.got = append(r.got, slices.Clone(message))
	return nil
}

// talk dials, sends some messages once the gateway is ready for them, and listens for half a second.
func talk(g *game, token wire.Token, messages ...[]byte) [][]byte {
	got, _ := talkUntilBye(g, token, messages...)
	return got
}

// talkUntilBye is talk that also returns the server's goodbye, if there is one.
func talkUntilBye(g *game, token wire.Token, messages ...[]byte) (got [][]byte, bye *wire.Bye) {
	r := &rawClient{conn: g.Network.Path(sim.Link{Reliable: true}).Dial()}
	defer r.conn.Close()
	r.link = reliable.New(reliable.Options{SendWindow: reliable.ClientWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage})
	_ = r.conn.Send(wire.Hello{Version: wire.Version, Token: token}.Append(nil))
	g.run(5 * tick)
	for _, message := range messages {
		if len(message) > 0 {
			r.link.Write(message)
		}
	}
	var buffer []byte
	for range 10 {
		_, _ = r.link.Flush(r.conn, g.Network.Now(), 1<<20, &buffer)
		g.run(tick)
		for p, _ := r.conn.Receive(); p.Data != nil; p, _ = r.conn.Receive() {
			if said := wire.ParseBye(p.Data); said != nil {
				bye = said
			} else if string(p.Data) != wire.RestartPacket {
				g.must(r.link.Receive(p.Data, g.Network.Now(), r))
			}
		}
	}
	return r.got, bye
}

// commandMessage encodes a command in a schema.
func commandMessage[T any](g *game, declared *schema.Schema, command T) []byte {
	types, err := wire.WithPose(codec.SetOf(declared))
	g.must(err)
	typ, err := wire.TypeOf(types, reflect.TypeFor[T](), codec.Command)
	g.must(err)
	var w bitio.Writer
	wire.AppendCommand(&w, types, typ, unsafe.Pointer(&command), nil)
	return w.Bytes()
}

func joinRaw(g *game) wire.Token {
	got := talk(g, wire.Token{}, wire.Join{}.Append(nil))
	types, err := wire.WithPose(codec.SetOf(gameSchema))
	g.must(err)
	welcome, err := wire.ParseWelcome(got[1], types) // the schema comes first
	g.must(err)
	return wire.Token(welcome.Token)
}

// A client claims to hold id 1. What it is told must not depend on whether that is a secret nearby, far away or dead.
func TestAClaimToHoldAnEntityRevealsNothing(t *testing.T) {
	answer := func(x float64, dies bool) [][]byte {
		g, _ := newCluster(t, 1)
		g.ids.offer(1)
		secret := g.spawn(x, 0, audience.Secret{})
		g.spawn(2, 2)
		token := joinRaw(g)
		if server.Emit(g.Server, server.From(secret), Shot{Number: 1}); dies {
			g.world.Despawn(secret)
		}
		return talk(g, token, []byte{byte(wire.HeldMessage), 2 * 1}, wire.Restart{Whole: -1}.Append(nil))
	}
	near := answer(1, false)
	for _, other := range [][][]byte{answer(5000, false), answer(1, true)} {
		if len(near) == 0 || !slices.EqualFunc(near, other, slices.Equal) {
			t.Errorf("told % x, and otherwise % x", near, other)
		}
	}
}

// FuzzResume has a client say anything on a new stream. The gateway must not fail, nor another player suffer.
func FuzzResume(f *testing.F) {
	restart := wire.Restart{Whole: 12}.Append(nil)
	f.Add([]byte{10, 2, 4, 1}, restart, []byte{7, 0})
	f.Add([]byte{10, 0, 0xfe, 0xff, 0xff, 0xff, 0x0f, 0xff, 0xff, 0x07}, restart, restart)
	f.Add([]byte{10}, wire.Restart{Whole: 1 << 40}.Append(nil), []byte{8})
	f.Add([]byte{}, wire.Restart{Confirmed: 9}.Append(nil), []byte{5})
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		g, _ := newCluster(t, 1)
		g.ids.offer(1, 2) // so that short messages can name them
		e := g.spawn(1, 1, Cargo{Ore: 1}, audience.Owner(1))
		g.spawn(2, 2, audience.Secret{})
		server.Handle(g.Server, func(*server.Player, Order) error { return errors.New("no") })
		g.join(sim.Perfect())
		token := joinRaw(g)
		server.Emit(g.Server, server.At(geom.V(1, 1)), Shot{})
		talk(g, token, a, b, c)
		g.move(e, 5, 5)
		g.run(time.Second)
		g.converge()
	})
}

func TestAClientCannotHaveTheLogReadToItAgainAndAgain(t *testing.T) {
	g, _ := newCluster(t, 1)
	token := joinRaw(g)
	for range 20 {
		for range 5000 {
			server.Emit(g.Server, server.To(audience.Everyone), Shot{})
		}
		g.run(tick)
	}
	told := 0
	for range 4 {
		if len(talk(g, token, wire.Restart{Whole: -1}.Append(nil))) > 0 {
			told++
		}
	}
	if told == 0 || told > 2 {
		t.Errorf("100,000 events were told %d times in three seconds", told)
	}
}
