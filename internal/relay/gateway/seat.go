package gateway

import (
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// seat is one connection. It passes on to the world what the client sends, and its feed serves the client.
type seat struct {
	stream.Peer
	feed
	relay  *relay
	number uint64
	gone   bool

	// restarting lasts from the hello of a client that resumes until it has said what it holds, and
	// streaming says that it has begun its new stream.
	restarting, streaming bool

	// Only the latest camera and hero matter, so they wait here.
	camera camera
	hero   []byte
	// horizon dates the ids in what the client sends, and toldHorizon is the tick of it that the world has.
	horizon     stream.Horizon
	toldHorizon int64
	// passed is the bytes that the world has been sent, less its share of each tick since.
	passed int
	// stats has the counts since the last report. The link's and the bubble's were repaired and dropped then.
	stats    trunk.Stats
	repaired uint64
	dropped  int
}

// A client is not read while the world has yet to take maxPassed bytes from it, at passRate a second. So
// no client can fill the line, and nothing piles up while the world is silent.
const maxPassed, passRate = 64 << 10, 1 << 20

func (r *relay) seat(c caller) {
	r.last++
	resumes := c.hello.Token != wire.Token{}
	op, credential, maxMessage := trunk.Join, []byte(c.hello.Ticket), r.setup.CommandBytes
	if resumes {
		op, credential, maxMessage = trunk.Resume, c.hello.Token[:], max(maxMessage, wire.MaxHeldMessage)
	}
	s := &seat{Peer: stream.New(c.conn, r.now, maxMessage), relay: r, number: r.last, restarting: resumes, streaming: !resumes}
	s.Link.RetransmitOnReliable()
	r.seats, r.byNumber[s.number] = append(r.seats, s), s
	w := r.line.Say(op, s.number)
	w.Blob([]byte(c.conn.Info().Remote))
	w.Blob(credential)
}

func (s *seat) receive() {
	r := s.relay
	if s.gone {
		return
	}
	var bye *wire.Bye
	if s.passed < maxPassed {
		var bytes int
		bytes, bye = s.Receive(r.now, r.setup.PacketRate, s)
		s.stats.Received += int64(bytes)
		s.horizon.Served(&s.Peer, s.served, r.now)
	} else {
		s.Heard = r.now
	}
	if s.camera.due(r.now, r.setup.Grid.Slack) {
		r.blob = s.camera.asked.Append(r.blob[:0])
		s.pass(trunk.Message, r.blob)
	}
	if bye == nil {
		bye = s.Overrun(r.setup.Backlog)
	}
	if bye != nil {
		r.line.Say(trunk.Bye, s.number).Blob(bye.Append(nil))
		s.close(bye)
	} else if s.Conn == nil || r.now-s.Heard > r.setup.Timeout {
		r.line.Say(trunk.Drop, s.number)
		s.close(nil)
	}
}

func (s *seat) pass(op trunk.Op, data []byte) {
	if s.horizon.Tick > s.toldHorizon {
		s.toldHorizon = s.horizon.Tick
		s.relay.line.Say(trunk.Horizon, s.number).Int(s.toldHorizon, 16)
	}
	s.relay.line.Say(op, s.number).Blob(data)
	s.passed += len(data) + 4
}

// Inputs implements stream.Handler.
func (s *seat) Inputs(packet []byte) error {
	s.pass(trunk.Inputs, packet)
	return nil
}

// Message implements stream.Handler. The world judges what it is passed.
func (s *seat) Message(message []byte) error {
	s.streaming = true
	limit := s.relay.setup.CommandBytes
	switch kind := wire.Kind(message[0]); {
	case s.restarting:
		return s.restart(kind, message)
	case len(message) > limit:
		return fmt.Errorf("%w: the limit is %d bytes", reliable.ErrTooLarge, limit)
	case kind == wire.PingMessage:
		return s.horizon.Ping(&s.Peer, message)
	case kind == wire.CameraMessage:
		return s.camera.ask(message, s.relay.now)
	default:
		s.pass(trunk.Message, message)
	}
	return nil
}

func (s *seat) restart(kind wire.Kind, message []byte) error {
	switch {
	case s.bubble == nil || kind != wire.HeldMessage && kind != wire.RestartMessage:
		return errors.New("a client that resumes at a gateway must wait for the restart, and then say what it holds")
	case kind == wire.HeldMessage:
		s.passed += len(message) // each id will cost work
		return wire.ParseHeld(message, s.bubble.Adopt, s.bubble.AdoptTemplate)
	}
	restart, err := wire.ParseRestart(message)
	if err == nil {
		s.served, s.restarting = max(s.served, min(restart.Whole, s.relay.tick)), false
		s.pass(trunk.Message, message)
	}
	return err
}

// tell passes one of the world's messages on to the client.
func (s *seat) tell(message []byte) {
	if wire.KindOf(message) == wire.HeroMessage {
		s.hero = append(s.hero[:0], message...)
	} else {
		s.Link.Write(message)
	}
}

func (s *seat) flush(w *worker) {
	r := s.relay
	switch {
	case s.streaming:
		if offset, known := r.clock.Offset(); s.Link.Room(r.now) > 0 && s.bubble != nil && known {
			s.Pong(s.Link, offset, &w.packet)
		}
		sent := s.Flush(r.now, s.budget.Credit(), &w.packet)
		s.budget.Spend(sent)
		s.stats.Sent, w.sent = s.stats.Sent+int64(sent), w.sent+int64(sent)
	case s.bubble != nil && s.Conn != nil:
		// It is repeated, and no segment goes, until the client has surely had it.
		_ = s.Conn.Send([]byte(wire.RestartPacket)) // a failure shows in Receive
	}
}

// report tells the world the seat's figures.
func (s *seat) report() {
	if s.gone || s.bubble == nil {
		return
	}
	b, f := s.bubble.Stats(), &s.stats
	f.Held, f.Waiting, f.Omitted, f.RoundTrip = int64(b.Held), int64(b.Waiting), int64(b.Omitted), int64(s.Link.RoundTrip()/time.Microsecond)
	f.DroppedEvents, f.Repaired = int64(b.DroppedEvents-s.dropped), int64(s.Link.Repaired()-s.repaired)
	f.Write(s.relay.line.Say(trunk.Figures, s.number))
	s.stats, s.dropped, s.repaired, s.rank = trunk.Stats{}, b.DroppedEvents, s.Link.Repaired(), s.bubble.Rank()
}

// close ends the connection. Without a bye, the client resumes.
func (s *seat) close(bye *wire.Bye) {
	if bye != nil && s.streaming {
		s.HangUp(s.relay.now, bye)
	} else if bye != nil && s.Conn != nil {
		bye.Close(s.Conn)
		s.Conn = nil
	}
	s.Disconnect()
	s.gone = true
	delete(s.relay.byNumber, s.number)
}
