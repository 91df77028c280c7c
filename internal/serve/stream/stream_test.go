package stream

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const tick = 50 * time.Millisecond

var limits = Limits{CommandBytes: 100, PacketRate: 10, Backlog: 64 << 10, Timeout: 2 * time.Second}

// fakeSession keeps what its stream tells it.
type fakeSession struct {
	received    []string
	asked       []int64
	disconnects []*wire.Bye
}

func (s *fakeSession) Receive(data []byte, _ int64) { s.received = append(s.received, string(data)) }
func (s *fakeSession) AskMissed(after int64)        { s.asked = append(s.asked, after) }
func (s *fakeSession) Disconnect(bye *wire.Bye)     { s.disconnects = append(s.disconnects, bye) }

// fakeClient counts the messages of each kind, and the packets that ask for a restart.
type fakeClient struct {
	conn     transport.Conn
	link     *reliable.Link
	kinds    map[wire.Kind]int
	restarts int
	bye      *wire.Bye
	// deaf stops it from reading, and so from acknowledging.
	deaf bool
}

func (c *fakeClient) Early([]byte) {}

func (c *fakeClient) Message(message []byte) error {
	c.kinds[wire.KindOf(message)]++
	return nil
}

func (c *fakeClient) update(now time.Duration) error {
	for !c.deaf {
		packet, _ := c.conn.Receive()
		switch {
		case packet.Data == nil:
			_, _ = c.link.Flush(c.conn, now, 1<<20, new([]byte)) // it may have been closed
			return nil
		case string(packet.Data) == wire.RestartPacket:
			c.restarts++
		case wire.ParseBye(packet.Data) != nil:
			c.bye = wire.ParseBye(packet.Data)
		default:
			if err := c.link.Receive(packet.Data, now, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// fixture is one stream from a store whose first tick is still to come.
type fixture struct {
	*Stream
	t       *testing.T
	network *sim.Network
	session fakeSession
	client  fakeClient
}

func newFixture(t *testing.T, hello wire.Hello) *fixture {
	f := &fixture{t: t, network: sim.New(1)}
	types, err := wire.WithPose(new(codec.Set))
	f.check(err)
	format, err := wire.NewFormat(types, int(time.Second/tick), []float64{0.1})
	f.check(err)
	store := page.New(format, []lod.Band{{Tolerance: 0.1}}, page.Grid{Size: 32, Slack: 2})
	store.Tick = -1
	link := reliable.New(reliable.Options{SendWindow: reliable.ClientWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage})
	f.client = fakeClient{conn: f.network.Path(sim.Perfect()).Dial(), link: link, kinds: map[wire.Kind]int{}}
	conn, err := f.network.Accept()
	f.check(err)
	pool := ecs.NewWorkers(1)
	t.Cleanup(pool.Close)
	f.Stream = NewFanout(store, limits, pool).Add(conn, hello)
	f.Attach(&f.session)
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) admit() {
	f.Admit(-1)
	f.Look(page.Sight{Viewer: new(page.Viewer)}, 0)
}

func (f *fixture) run(ticks int) {
	for range ticks {
		f.check(f.client.update(f.network.Now()))
		f.network.Advance(tick)
		f.fanout.SetTime(f.network.Now())
		f.fanout.Receive()
		f.fanout.store.Begin(f.fanout.store.Tick + 1)
		f.fanout.store.Seal()
		f.fanout.Serve(Frames | Packets)
	}
}

func command(text string) []byte { return append([]byte{byte(wire.CommandMessage)}, text...) }

func TestAFaultEndsTheSessionAndALossOnlyTheStream(t *testing.T) {
	for name, c := range map[string]struct {
		do   func(f *fixture)
		want *wire.Bye
	}{
		"silence":         {func(f *fixture) { f.client.deaf = true }, nil},
		"a cut":           {func(f *fixture) { f.client.conn.Close() }, nil},
		"a goodbye":       {func(f *fixture) { (&wire.Bye{Code: wire.Kicked, Text: "bye"}).Close(f.client.conn) }, &wire.Bye{Code: wire.Left, Text: "bye"}},
		"a large command": {func(f *fixture) { f.client.link.Write(command(strings.Repeat("x", 100))) }, &wire.Bye{Code: wire.Overrun, Text: "too large"}},
		"a stray restart": {func(f *fixture) { f.client.link.Write(wire.Restart{}.Append(nil)) }, &wire.Bye{Code: wire.Malformed, Text: "unknown message"}},
		"a flood": {func(f *fixture) {
			for range 6 * limits.PacketRate {
				f.check(f.client.conn.Send(wire.Hello{}.Append(nil)))
			}
		}, &wire.Bye{Code: wire.Overrun, Text: "packets a second"}},
		"a backlog": {func(f *fixture) {
			f.Write(append([]byte{byte(wire.RefusalMessage)}, make([]byte, limits.Backlog)...))
		}, Overrun(limits.Backlog)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, wire.Hello{})
			f.admit()
			c.do(f)
			f.run(50)
			if len(f.session.disconnects) != 1 || len(f.fanout.streams) != 0 {
				t.Fatalf("after the disconnections %v, there are %d streams", f.session.disconnects, len(f.fanout.streams))
			}
			got := f.session.disconnects[0]
			if (got == nil) != (c.want == nil) || got != nil && (got.Code != c.want.Code || !strings.Contains(got.Text, c.want.Text)) {
				t.Errorf("it ends with %v, want %v", got, c.want)
			}
		})
	}
}

func TestAPausedStreamReadsNothingAndIsNotSilent(t *testing.T) {
	f := newFixture(t, wire.Hello{})
	f.Paused = true
	f.client.link.Write(command("a"))
	f.run(50)
	if len(f.session.received)+len(f.session.disconnects) != 0 {
		t.Fatalf("while paused: %+v", f.session)
	}
	f.Paused = false
	if f.run(1); !slices.Equal(f.session.received, []string{string(command("a"))}) {
		t.Errorf("afterwards: %+v", f.session)
	}
}

func TestOnlyTheLatestCameraAndHeroPass(t *testing.T) {
	f := newFixture(t, wire.Hello{})
	f.admit()
	for i := range 3 {
		f.client.link.Write(wire.Camera{Resolution: float64(i)}.Append(nil))
		f.Write([]byte{byte(wire.HeroMessage)})
	}
	f.run(5)
	if want := string(wire.Camera{Resolution: 2}.Append(nil)); !slices.Equal(f.session.received, []string{want}) || f.client.kinds[wire.HeroMessage] != 1 {
		t.Errorf("the session has %q, and the client %v", f.session.received, f.client.kinds)
	}
}

func TestAResumedStreamWaitsForTheRestartAndForWhatWasMissed(t *testing.T) {
	f := newFixture(t, wire.Hello{Token: wire.Token{1}})
	f.admit()
	f.run(10)
	if f.client.restarts < 2 || len(f.client.kinds) != 0 {
		t.Fatalf("before it restarts, the client has %+v", f.client)
	}
	restart := wire.Restart{Whole: 4}.Append(nil)
	wire.WriteHeld(f.client.link, nil, nil)
	f.client.link.Write(restart)
	f.run(10)
	if !slices.Equal(f.session.asked, []int64{4}) || !slices.Equal(f.session.received, []string{string(restart)}) || len(f.client.kinds) != 0 {
		t.Fatalf("then the session has %+v, and the client %v", f.session, f.client.kinds)
	}
	f.Resume(nil)
	if f.run(10); f.client.kinds[wire.FrameMessage] == 0 {
		t.Error("no frames follow the answer")
	}
}

func TestASuspendedStreamAsksOnceFromItsLastTick(t *testing.T) {
	f := newFixture(t, wire.Hello{})
	f.admit()
	f.run(5)
	f.Suspend()
	f.run(10)
	f.Suspend()
	if !slices.Equal(f.session.asked, []int64{4}) || f.Stats().Delivered != 4 {
		t.Errorf("it has asked from %v, and delivered tick %d", f.session.asked, f.Stats().Delivered)
	}
}

func TestWhatWasWrittenGoesBeforeTheGoodbye(t *testing.T) {
	f := newFixture(t, wire.Hello{})
	f.Write(wire.Refusal{Command: 1}.Append(nil))
	f.Close(&wire.Bye{Code: wire.Kicked})
	f.run(1)
	if f.client.kinds[wire.RefusalMessage] != 1 || f.client.bye == nil || len(f.session.disconnects) != 0 {
		t.Errorf("the client has %+v, and the session %+v", f.client, f.session)
	}
}

func TestNoTickIsDeliveredUntilItIsAcknowledged(t *testing.T) {
	f := newFixture(t, wire.Hello{})
	f.client.deaf = true
	// A world reads its streams before it admits their players, also in its first step.
	f.fanout.Receive()
	f.admit()
	if f.run(10); f.Stats().Delivered != -1 {
		t.Errorf("with no acknowledgement, tick %d counts as delivered", f.Stats().Delivered)
	}
	f.client.deaf = false
	if f.run(10); f.Stats().Delivered < 10 {
		t.Errorf("with them, only tick %d does", f.Stats().Delivered)
	}
}
