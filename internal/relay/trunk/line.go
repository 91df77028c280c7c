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
	ID, Epoch uint64
	// Heard is when a packet last came, and Arrival when the one being read did.
	Heard, Arrival time.Duration

	bus     Bus
	subject string
	handle  func(op Op, about uint64, r *bitio.Reader)
	link    *reliable.Link
	out     bitio.Writer
	in      bitio.Reader
	// packet is the link's, and message that with its head.
	packet, message []byte
}

// window is in segments of 1 KiB. A world looks for acknowledgements once a tick.
const window = 8192

// NewLine returns an end that publishes to a subject. handle is called for each operation that arrives, and reads
// the rest of it. It fails the reader if it cannot go on.
func NewLine(bus Bus, subject string, id uint64, now time.Duration, handle func(op Op, about uint64, r *bitio.Reader)) *Line {
	link := reliable.New(reliable.Options{SendWindow: window, ReceiveWindow: window, MaxMessage: math.MaxInt32})
	return &Line{ID: id, Heard: now, bus: bus, subject: subject, handle: handle, link: link}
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
	_, _ = l.link.Flush((*lineConn)(l), now, math.MaxInt, &l.packet) // a bus reports no errors
}

// Backlog returns how many bytes the other end has yet to acknowledge.
func (l *Line) Backlog() int { return l.link.Backlog() + l.out.Len()/8 }

// Take reads the body of a Segments message. After an error the line is of no more use.
func (l *Line) Take(body []byte, now, waited time.Duration) error {
	l.Heard, l.Arrival = now, now-waited
	return l.link.Receive(body, l.Arrival, (*lineConn)(l))
}

// HangUp tells the other end that the line is no more.
func (l *Line) HangUp() { HangUp(l.bus, l.subject, l.Epoch, l.ID) }

// lineConn is a line as the connection and the handler of its link.
type lineConn Line

func (l *lineConn) Info() transport.Info {
	return transport.Info{MaxPayload: l.bus.MaxPayload() - headSize}
}

func (l *lineConn) Send(packet []byte) error {
	l.message = append(Head{Kind: Segments, Epoch: l.Epoch, About: l.ID}.append(l.message[:0]), packet...)
	l.bus.Publish(l.subject, l.message)
	return nil
}

func (l *lineConn) Receive() (transport.Packet, error) { return transport.Packet{}, nil }

func (l *lineConn) Close() {}

func (l *lineConn) Early([]byte) {}

func (l *lineConn) Message(message []byte) error {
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
