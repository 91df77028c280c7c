package sim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var (
	datagrams = sim.Link{Latency: 100 * ms}
	stream    = sim.Link{Latency: 100 * ms, Reliable: true}
)

// send sends each word as a packet.
func send(t *testing.T, c transport.Conn, words string) {
	t.Helper()
	for word := range strings.FieldsSeq(words) {
		transporttest.Send(t, c, []byte(word))
	}
}

// expect checks all that can be received now, as words. The end of the connection is a full stop.
func expect(t *testing.T, c transport.Conn, want string) {
	t.Helper()
	var got []string
	p, err := c.Receive()
	for ; p.Data != nil; p, err = c.Receive() {
		got = append(got, string(p.Data))
	}
	if errors.Is(err, transport.ErrClosed) {
		got = append(got, ".")
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("received %q, want %q", got, want)
	}
}

func TestZeroLatencyIsImmediate(t *testing.T) {
	p := connect(t, sim.New(1), sim.Perfect())
	send(t, p.client, "a b")
	p.client.Close()
	expect(t, p.server, "a b .")
}

func TestCloseFollowsThePacketsInFlight(t *testing.T) {
	p := connect(t, sim.New(1), datagrams)
	p.path.Intercept(func(sim.Direction, []byte) sim.Fate { return sim.Fate{Delay: time.Second} })
	send(t, p.server, "bye")
	p.server.Close()
	p.Advance(time.Second)
	send(t, p.client, "unaware")
	expect(t, p.client, "")
	p.Advance(100 * ms)
	expect(t, p.client, "bye .")
}

func TestCut(t *testing.T) {
	p := connect(t, sim.New(1), stream)
	other := connect(t, p.Network, stream)
	send(t, p.server, "arrived")
	p.Advance(100 * ms)
	send(t, p.server, "flying")
	p.path.Dial()
	p.path.Cut()
	expect(t, p.server, ".")
	p.Advance(time.Second)
	expect(t, p.client, "arrived .")
	expect(t, other.client, "")
	if c, _ := p.Accept(); c != nil {
		t.Error("a dial that was cut reached the server")
	}
}

func TestSetDown(t *testing.T) {
	p := connect(t, sim.New(1), sim.Perfect())
	p.path.SetDown(true)
	expect(t, p.path.Dial(), ".")
	send(t, p.client, "open")
	expect(t, p.server, "open")
	p.path.SetDown(false)
	send(t, p.path.Dial(), "back")
	expect(t, accept(t, p.Network), "back")
}

func TestStall(t *testing.T) {
	for link, want := range map[sim.Link]string{datagrams: ".", stream: "flying during ."} {
		p := connect(t, sim.New(1), link)
		send(t, p.server, "arrived")
		p.Advance(100 * ms)
		send(t, p.server, "flying")
		p.path.Stall(true)
		send(t, p.server, "during")
		p.server.Close()
		p.path.Dial()
		p.Advance(time.Minute)
		expect(t, p.client, "arrived")
		if c, _ := p.Accept(); c != nil {
			t.Error("a dial got through the stall")
		}
		p.path.Stall(false)
		expect(t, p.client, want)
		accept(t, p.Network)
	}
}

func TestStalledStreamFillsUp(t *testing.T) {
	p := connect(t, sim.New(1), stream)
	p.path.Stall(true)
	send(t, p.client, strings.Repeat("x ", 1024))
	if err := p.client.Send([]byte("y")); !errors.Is(err, transport.ErrFull) {
		t.Errorf("Send = %v, want ErrFull", err)
	}
	p.Advance(time.Minute)
	p.path.Stall(false)
	p.Advance(ms)
	if got, _ := p.server.Receive(); got.Waited != ms {
		t.Errorf("Waited = %v, want the time since the stall ended", got.Waited)
	}
	expect(t, p.server, strings.Repeat("x ", 1023))
}

func TestUnreadDatagramsAreBounded(t *testing.T) {
	p := connect(t, sim.New(1), sim.Perfect())
	send(t, p.client, strings.Repeat("x ", 1024)+"lost")
	expect(t, p.server, strings.Repeat("x ", 1024))
}

func TestSetLink(t *testing.T) {
	p := connect(t, sim.New(1), sim.Perfect())
	before := p.client.Info()
	p.path.SetLink(sim.Link{Loss: 1, Reliable: true, MaxPayload: 2000})
	send(t, p.client, "lost")
	p.Advance(time.Hour)
	expect(t, p.server, "")
	if old, fresh := p.client.Info(), p.path.Dial().Info(); old != before || !fresh.Reliable || fresh.MaxPayload != 2000 {
		t.Errorf("old connection %+v, new %+v", old, fresh)
	}
}

func TestIntercept(t *testing.T) {
	fates := map[string]sim.Fate{"drop": {Drop: true}, "late": {Delay: time.Second}, "copy": {Copies: 2}}
	for link, want := range map[sim.Link][2]string{
		datagrams: {"a copy copy copy last drop", "late"},
		stream:    {"a", "drop late copy last drop"},
	} {
		p := connect(t, sim.New(1), link)
		p.path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
			if dir != sim.ToServer {
				t.Errorf("direction = %v", dir)
			}
			if string(data) == "last" {
				p.path.Intercept(nil)
			}
			return fates[string(data)]
		})
		send(t, p.client, "a drop late copy last drop")
		p.Advance(100 * ms)
		expect(t, p.server, want[0])
		p.Advance(time.Second)
		expect(t, p.server, want[1])
	}
}

func TestInjectAndStats(t *testing.T) {
	p := connect(t, sim.New(1), stream)
	send(t, p.server, "three a")
	send(t, p.client, "up")
	if !p.path.Inject(sim.ToClient, []byte("forged")) || !p.path.Inject(sim.ToServer, []byte("junk")) {
		t.Fatal("Inject found no connection")
	}
	expect(t, p.server, "junk")
	p.Advance(100 * ms)
	expect(t, p.client, "forged three a")
	p.path.Cut()
	if p.path.Inject(sim.ToClient, []byte("late")) {
		t.Error("Inject reported success with no connection open")
	}
	want := sim.Stats{
		ToClient: sim.Traffic{Packets: 2, Bytes: 6, Largest: 5},
		ToServer: sim.Traffic{Packets: 1, Bytes: 2, Largest: 2},
	}
	if got := p.path.Stats(); got != want {
		t.Errorf("Stats = %+v, want %+v", got, want)
	}
}

func TestAcceptOrderIgnoresDialOrder(t *testing.T) {
	n := sim.New(1)
	slow, first, second := n.Path(datagrams), n.Path(sim.Perfect()), n.Path(sim.Perfect())
	send(t, slow.Dial(), "slow")
	send(t, second.Dial(), "second")
	send(t, first.Dial(), "first")
	expect(t, accept(t, n), "first")
	expect(t, accept(t, n), "second")
	if c, _ := n.Accept(); c != nil {
		t.Fatal("a dial arrived before its latency had passed")
	}
	n.Advance(100 * ms)
	expect(t, accept(t, n), "slow")
}
