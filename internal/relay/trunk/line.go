package trunk

import (
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/transport"
)

// Line is one end of the reliable stream between a world and a gateway. It is not safe to share.
type Line struct {
	Conn transport.Conn
	// Heard is when a packet last came, and Arrival when the one being read did.
	Heard, Arrival time.Duration

	handle func(op Op, about uint64, r *bitio.Reader)
	link   *reliable.Link
	out    bitio.Writer
	in     bitio.Reader
	packet []byte
}

// window is in segments of 1 KiB. A world looks for acknowledgements once a tick.
const window = 8192

// NewLine returns an end that sends on a connection. handle is called for each operation
// that arrives, and reads the rest of it. It fails the reader if it cannot go on.
func NewLine(conn transport.Conn, now time.Duration, handle func(op Op, about uint64, r *bitio.Reader)) *Line {
	link := reliable.New(reliable.Options{SendWindow: window, ReceiveWindow: window, MaxMessage: math.MaxInt32})
	return &Line{Conn: conn, Heard: now, handle: handle, link: link}
}

const opBits = 5

// Say starts an operation, and returns where to write the rest of it. All up to the next Flush arrive together.
func (l *Line) Say(op Op, about uint64) *bitio.Writer {
	l.out.Bits(uint64(op), opBits)
	l.out.Uint(about, 8)
	return &l.out
}

// Flush sends what has been said, and what is due again.
func (l *Line) Flush(now time.Duration) {
	if l.out.Len() > 0 {
		l.out.Bits(uint64(end), opBits)
		l.link.Write(l.out.Bytes())
		l.out.Empty()
	}
	_, _ = l.link.Flush(l.Conn, now, math.MaxInt, &l.packet) // a bus reports no errors
}

// Backlog returns how many bytes the other end has yet to acknowledge.
func (l *Line) Backlog() int { return l.link.Backlog() + l.out.Len()/8 }

// Take reads the body of a Segments message. After an error the line is of no more use.
func (l *Line) Take(packet transport.Packet, now time.Duration) error {
	l.Heard, l.Arrival = now, now-packet.Waited
	return l.link.Receive(packet.Data, l.Arrival, (*handler)(l))
}

// handler is a Line as the reliable.Handler of its link.
type handler Line

func (l *handler) Early([]byte) {}

func (l *handler) Message(message []byte) error {
	r := &l.in
	for r.Reset(message); r.Err() == nil; {
		op := Op(r.Bits(opBits))
		if op == end {
			break
		}
		l.handle(op, r.Uint(8), r)
	}
	return r.Err()
}

// End is the connection on which one end of a line sends. What arrives is picked from the bus by its owner.
type End struct {
	Bus         Bus
	Subject     string
	Epoch, Line uint64

	message []byte
}

// Info implements transport.Conn, as do the methods below.
func (e *End) Info() transport.Info { return transport.Info{MaxPayload: e.Bus.MaxPayload() - headSize} }

// Send publishes a packet.
func (e *End) Send(packet []byte) error {
	e.message = append(Head{Kind: Segments, Epoch: e.Epoch, About: e.Line}.append(e.message[:0]), packet...)
	e.Bus.Publish(e.Subject, e.message)
	return nil
}

// Receive has nothing.
func (e *End) Receive() (transport.Packet, error) { return transport.Packet{}, nil }

// Close tells the other end that the line is no more.
func (e *End) Close() {
	e.Bus.Publish(e.Subject, Head{Kind: Hangup, Epoch: e.Epoch, About: e.Line}.append(nil))
}
