package stream

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

const (
	// maxBytes and maxPackets bound what is read from one connection at a time.
	maxBytes, maxPackets = 256 << 10, 256

	// packetBurstSeconds covers a client whose packets waited out a stall.
	packetBurstSeconds = 5
	// Each packetUnit bytes count as one more packet.
	packetUnit = 2 << 10

	noPong = time.Duration(math.MaxInt64)

	// A camera moves so many times a second, since each move can cost a whole view. The burst allows for jitter.
	cameraRate, cameraBurst = 10, 3
)

// errLost ends a connection, but not its session.
var errLost = errors.New("the connection is lost")

// camera is the latest CameraMessage, until the rate lets it through.
type camera struct {
	message []byte
	moves   bucket.Bucket
}

// receive reads what has arrived, and closes a stream that is over.
func (s *Stream) receive(now time.Duration) {
	limits := &s.fanout.limits
	err := s.readPackets(now)
	if s.conn == nil {
		return // its session has closed it
	}
	s.horizon.advance(s.link, s.served, now)
	if c := &s.camera; len(c.message) > 0 && c.moves.Take(now, cameraRate, cameraBurst) {
		s.session.Receive(c.message, s.horizon.applied)
		c.message = c.message[:0]
	}
	switch {
	case errors.Is(err, errLost) || now-s.heard > limits.Timeout:
		s.fail(nil)
	case err != nil:
		s.fail(ByeFor(err))
	case s.link.Backlog() > limits.Backlog:
		s.fail(Overrun(limits.Backlog))
	}
}

func (s *Stream) readPackets(now time.Duration) error {
	if s.Paused {
		s.heard = now
		return nil
	}
	rate := float64(s.fanout.limits.PacketRate)
	for packets, bytes := 0, 0; packets < maxPackets && bytes < maxBytes && s.conn != nil; packets++ {
		packet, err := s.conn.Receive()
		if err != nil {
			return errLost
		}
		if packet.Data == nil {
			break
		}
		bytes += len(packet.Data)
		s.totals.Received += int64(len(packet.Data))
		s.fanout.Totals.Received += int64(len(packet.Data))
		s.heard = now
		s.rest.packets++
		s.arrival = now - packet.Waited
		if !s.packets.Take(now, rate, packetBurstSeconds*rate) {
			return &wire.Bye{Code: wire.Overrun, Text: fmt.Sprintf("more than %g packets a second", rate)}
		}
		s.packets.Add(float64(len(packet.Data) / packetUnit))
		if err := s.readPacket(packet.Data); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) readPacket(packet []byte) error {
	switch bye := wire.ParseBye(packet); {
	case wire.IsHello(packet):
		return nil // repeated, because our answer had not arrived
	case bye != nil:
		return &wire.Bye{Code: wire.Left, Text: bye.Text}
	case wire.IsInputs(packet):
		s.stir()
		s.session.Receive(packet, s.horizon.applied)
		return nil
	}
	return s.link.Receive(packet, s.arrival, (*handler)(s))
}

// handler is a Stream as the reliable.Handler of its link.
type handler Stream

// Early takes only a ping, which would go stale behind a lost message.
func (s *handler) Early(message []byte) {
	if wire.Kind(message[0]) == wire.PingMessage {
		_, _ = s.ping(message) // a fault is found again in its turn
	}
}

func (s *handler) Message(message []byte) error {
	s.begun = true
	kind, limit := wire.Kind(message[0]), s.fanout.limits.CommandBytes
	if kind != wire.PingMessage {
		(*Stream)(s).stir()
	}
	switch {
	case s.restarting:
		return s.restart(kind, message)
	case len(message) > limit:
		return fmt.Errorf("%w: the limit is %d bytes", reliable.ErrTooLarge, limit)
	case kind == wire.PingMessage:
		written, err := s.ping(message)
		if err == nil {
			s.horizon.ping(written, s.arrival)
		}
		return err
	case kind == wire.CameraMessage:
		_, err := wire.ParseCamera(message)
		s.camera.message = append(s.camera.message[:0], message...)
		return err
	case kind == wire.JoinMessage || kind == wire.AcceptMessage || kind == wire.CommandMessage:
		s.session.Receive(message, s.horizon.applied)
		return nil
	}
	return fmt.Errorf("unknown message %d", kind)
}

// ping notes the answer to one, and returns the client's time in it.
func (s *handler) ping(message []byte) (written time.Duration, err error) {
	written, err = wire.ParseTime(message)
	if err == nil {
		s.pong = min(s.pong, s.arrival-written)
	}
	return written, err
}

// restart takes the first messages of a client that resumes.
func (s *handler) restart(kind wire.Kind, message []byte) error {
	switch {
	case s.bubble == nil || kind != wire.HeldMessage && kind != wire.RestartMessage:
		return errors.New("a client that resumes must wait for the restart, and then say what it holds")
	case kind == wire.HeldMessage:
		return wire.ParseHeld(message, s.bubble.Adopt, s.bubble.AdoptTemplate)
	}
	restart, err := wire.ParseRestart(message)
	if err != nil {
		return err
	}
	s.restarting = false
	s.served = max(s.served, min(restart.Whole, s.fanout.store.Tick))
	s.session.Receive(message, s.horizon.applied)
	s.session.AskMissed(s.served)
	return nil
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

// Overrun is the end of a client for which more than so many bytes are waiting.
func Overrun(backlog int) *wire.Bye {
	return &wire.Bye{Code: wire.Overrun, Text: fmt.Sprintf("more than %d bytes are waiting for the client", backlog)}
}
