// Package stream is the serving end of one client's stream, in a server or in a gateway.
package stream

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// Peer reads a client's packets within limits, and answers its pings. It is not safe to share.
type Peer struct {
	Link *reliable.Link
	// Conn is nil while there is none.
	Conn  transport.Conn
	Heard time.Duration

	// arrival is that of the packet being read.
	arrival time.Duration
	// pong is the least of the answers to pings that are due, or noPong.
	pong    time.Duration
	packets bucket.Bucket
}

// Handler takes what a client sends. An error that is a *wire.Bye says how to end the session.
type Handler interface {
	reliable.Handler
	// Inputs takes a packet of them.
	Inputs(packet []byte) error
}

const (
	// MaxBytes and maxPackets bound what is read from one connection at a time.
	MaxBytes, maxPackets = 256 << 10, 256

	// packetBurstSeconds covers a client whose packets waited out a stall.
	packetBurstSeconds = 5
	// Each packetUnit bytes count as one more packet.
	packetUnit = 2 << 10

	noPong = time.Duration(math.MaxInt64)
)

// New returns the peer for a new stream, whose messages have at most so many bytes.
func New(conn transport.Conn, now time.Duration, maxMessage int) Peer {
	link := reliable.New(reliable.Options{SendWindow: reliable.ServerWindow, ReceiveWindow: reliable.ClientWindow, MaxMessage: maxMessage})
	return Peer{Link: link, Conn: conn, Heard: now, pong: noPong}
}

// Receive reads what has arrived, and returns how many bytes that was, and why the session is over if it is.
// It disconnects a connection that has ended.
func (p *Peer) Receive(now time.Duration, packetRate int, h Handler) (bytes int, bye *wire.Bye) {
	for packets := 0; p.Conn != nil && bye == nil && packets < maxPackets && bytes < MaxBytes; packets++ {
		packet, err := p.Conn.Receive()
		if err != nil {
			p.Disconnect()
		}
		if packet.Data == nil {
			break
		}
		bytes += len(packet.Data)
		p.Heard, p.arrival = now, now-packet.Waited
		if rate := float64(packetRate); !p.packets.Take(now, rate, packetBurstSeconds*rate) {
			return bytes, &wire.Bye{Code: wire.Overrun, Text: fmt.Sprintf("more than %d packets a second", packetRate)}
		}
		p.packets.Add(float64(len(packet.Data) / packetUnit))
		bye = p.take(packet.Data, h)
	}
	return bytes, bye
}

func (p *Peer) take(packet []byte, h Handler) *wire.Bye {
	switch bye := wire.ParseBye(packet); {
	case wire.IsHello(packet):
		return nil // repeated, because our answer had not arrived
	case bye != nil:
		return &wire.Bye{Code: wire.Left, Text: bye.Text}
	case wire.IsInputs(packet):
		return ByeFor(h.Inputs(packet))
	}
	return ByeFor(p.Link.Receive(packet, p.arrival, h))
}

// ByeFor returns how an error in what a client sent ends its session, or nil for none.
func ByeFor(err error) *wire.Bye {
	if err == nil {
		return nil
	}
	if bye, ok := errors.AsType[*wire.Bye](err); ok {
		return bye
	}
	if errors.Is(err, reliable.ErrTooLarge) {
		return &wire.Bye{Code: wire.Overrun, Text: err.Error()}
	}
	return &wire.Bye{Code: wire.Malformed, Text: err.Error()}
}

// Early is the Early of a Handler. Only a ping is of use out of order: it would go stale behind a lost message.
func (p *Peer) Early(message []byte) {
	if wire.Kind(message[0]) == wire.PingMessage {
		_ = p.Ping(message) // a fault is found again in its turn
	}
}

// Ping takes a PingMessage.
func (p *Peer) Ping(message []byte) error {
	sent, err := wire.ParseTime(message)
	if err == nil {
		p.pong = min(p.pong, p.arrival-sent)
	}
	return err
}

// Pong answers the pings so far, if there are any. The server's clock is offset ahead of the one that Receive is given.
// Call it only when the link has room: an answer is no less true later, and a client that pings but does not read gains nothing.
func (p *Peer) Pong(out wire.Sink, offset time.Duration, buffer *[]byte) {
	if p.pong != noPong {
		*buffer = wire.AppendTime((*buffer)[:0], wire.PongMessage, p.pong+offset)
		out.Write(*buffer)
		p.pong = noPong
	}
}

// Flush sends what is due, within an allowance, and returns how many bytes that was.
func (p *Peer) Flush(now time.Duration, allowance int, buffer *[]byte) int {
	if p.Conn == nil {
		return 0
	}
	sent, err := p.Link.Flush(p.Conn, now, allowance, buffer)
	if err != nil && !errors.Is(err, transport.ErrClosed) { // a closed one may still have a goodbye to read
		p.Disconnect()
	}
	return sent
}

// Overrun returns the end of a client for which more than so many bytes are waiting, or nil.
func (p *Peer) Overrun(backlog int) *wire.Bye {
	if p.Link.Backlog() <= backlog {
		return nil
	}
	return &wire.Bye{Code: wire.Overrun, Text: fmt.Sprintf("more than %d bytes are waiting for the client", backlog)}
}

// Disconnect closes the connection without a word, which leaves the client to resume.
func (p *Peer) Disconnect() {
	if p.Conn != nil {
		p.Conn.Close()
		p.Conn = nil
	}
}

// HangUp sends what can still be sent, and the cause of the end.
func (p *Peer) HangUp(now time.Duration, bye *wire.Bye) {
	if p.Conn != nil {
		var packet []byte
		_, _ = p.Link.Flush(p.Conn, now, MaxBytes, &packet) // a failure changes nothing now
		bye.Close(p.Conn)
		p.Conn = nil
	}
}
