package reliable

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const (
	ms         = time.Millisecond
	maxMessage = 1 << 20
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// noise is what messages are cut from, each from another place.
var noise = func() []byte {
	b := make([]byte, maxMessage+1024)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it cannot fail
	return b
}()

func content(index, size int) []byte { return noise[index%1021:][:size] }

// end is one side of a pair. As a Handler it checks what arrives against what its peer wrote.
type end struct {
	*Link
	t         failer
	conn      transport.Conn
	peer      *end
	allowance int
	deaf      bool
	scratch   []byte

	sizes             []int // of the messages written
	got, bytes, early int   // what has arrived
}

func (e *end) write(size int) {
	e.Write(content(len(e.sizes), size))
	e.sizes = append(e.sizes, size)
}

// fill writes as much as is worth it, as a server does.
func (e *end) fill(now time.Duration, size int) {
	for e.Room(now) > 0 {
		e.write(size)
	}
}

func (e *end) is(message []byte, index int) bool {
	return index < len(e.peer.sizes) && bytes.Equal(message, content(index, e.peer.sizes[index]))
}

func (e *end) Message(message []byte) error {
	if !e.is(message, e.got) {
		e.t.Fatalf("message %d, of %d bytes, is not the one written", e.got, len(message))
	}
	e.got, e.bytes = e.got+1, e.bytes+len(message)
	return nil
}

func (e *end) Early(message []byte) {
	for i := e.got + 1; i < len(e.peer.sizes); i++ {
		if e.is(message, i) {
			e.early++
			return
		}
	}
	e.t.Fatalf("an early message of %d bytes is not one that is still to come", len(message))
}

func (e *end) update(now time.Duration) {
	for e.conn != nil && !e.deaf {
		packet, _ := e.conn.Receive()
		if packet.Data == nil {
			e.flush(now)
			return
		}
		if err := e.Receive(packet.Data, now-packet.Waited, e); err != nil {
			e.t.Fatalf("at %v: %v", now, err)
		}
	}
}

// flush fails on a packet that is too large, since the connection refuses it.
func (e *end) flush(now time.Duration) {
	sent, err := e.Flush(e.conn, now, e.allowance, &e.scratch)
	if err != nil && !errors.Is(err, transport.ErrClosed) {
		e.t.Fatalf("at %v: %v", now, err)
	}
	if sent-transport.MinPayload > e.allowance {
		e.t.Fatalf("sent %d bytes on an allowance of %d", sent, e.allowance)
	}
}

// pair is both ends of a link over a simulated path.
type pair struct {
	net            *sim.Network
	path           *sim.Path
	server, client *end
}

func newPair(t failer, seed uint64, link sim.Link, first uint64) *pair {
	p := &pair{net: sim.New(seed)}
	p.path = p.net.Path(link)
	p.server = &end{t: t, allowance: math.MaxInt, Link: New(Options{ServerWindow, ClientWindow, maxMessage, true, first})}
	p.client = &end{t: t, allowance: math.MaxInt, Link: New(Options{ClientWindow, ServerWindow, maxMessage, false, first})}
	p.server.peer, p.client.peer = p.client, p.server
	p.client.conn = p.path.Dial()
	return p
}

const step = 20 * ms

// run lets time pass. Before each step it calls each, if that is not nil.
func (p *pair) run(d time.Duration, each func(now time.Duration)) {
	for range d / step {
		p.net.Advance(step)
		if conn, _ := p.net.Accept(); conn != nil {
			p.server.conn = conn
		}
		if each != nil {
			each(p.net.Now())
		}
		p.server.update(p.net.Now())
		p.client.update(p.net.Now())
	}
}

// settle runs until all has arrived and been acknowledged.
func (p *pair) settle() {
	t := p.server.t
	t.Helper()
	for end := p.net.Now() + 10*time.Minute; p.server.Backlog()+p.client.Backlog() > 0 && p.net.Now() < end; {
		p.run(step, nil)
	}
	for _, e := range []*end{p.server, p.client} {
		if e.peer.got != len(e.sizes) || e.Backlog() != 0 || e.Unsent() != 0 || e.unacked != 0 {
			t.Fatalf("%d of %d messages arrived; backlog %d, unsent %d, unacknowledged %d", e.peer.got, len(e.sizes), e.Backlog(), e.Unsent(), e.unacked)
		}
	}
}

// wire is a connection that keeps what is sent, for tests that deliver by hand.
type wire struct {
	transport.Conn
	packets [][]byte
}

func (*wire) Info() transport.Info { return transport.Info{MaxPayload: transport.MinPayload} }

func (w *wire) Send(packet []byte) error {
	w.packets = append(w.packets, bytes.Clone(packet))
	return nil
}

func flush(l *Link, now time.Duration) [][]byte {
	var w wire
	_, _ = l.Flush(&w, now, math.MaxInt, new([]byte)) // a wire never fails
	return w.packets
}

// inbox is a Handler that keeps what arrives.
type inbox struct{ messages, early []string }

func (b *inbox) Message(message []byte) error {
	b.messages = append(b.messages, string(message))
	return nil
}

func (b *inbox) Early(message []byte) { b.early = append(b.early, string(message)) }
