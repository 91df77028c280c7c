package server

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
	"github.com/dunlin-net/dunlin/transport"
)

// session is one client's stream of messages, which outlives its connections.
type session struct {
	server *Server
	// Peer is zero if the session has a seat, which stands for a peer on a gateway.
	stream.Peer
	seat     *seat
	remote   string
	identity any
	token    wire.Token
	// join is a request that has not been answered, and player is set once one has been granted.
	join      *wire.Join
	requested bool
	player    *Player
	// halfJoined is one that an OnJoin had taken in before a later one turned it away.
	halfJoined *Player
	// place is that of its ticket, and counted says that it counts against Limits.Players.
	place   *accept.Place
	counted bool
	// bye is set once the session has ended.
	bye *wire.Bye

	// since is when the session began or, if it is away, when it lost its connection.
	now, since time.Duration
	away       bool
	// aimed says that the player's views are as last worked out. Only a seat goes by it.
	aimed bool
	inbox inbox
	// horizon dates the ids in what the client sends. A gateway works out that of a seat.
	horizon stream.Horizon
	camera  camera
	// rank is its place in the order of the fan-out.
	rank uint64

	// origin and ledger serve Server.Breakdown.
	origin wire.Origin
	ledger *ledger
}

func newSession(s *Server, conn transport.Conn, now time.Duration) *session {
	info := conn.Info()
	return &session{server: s, Peer: stream.New(conn, now, s.options.Limits.CommandBytes), remote: info.Remote, identity: info.Identity, now: now, since: now}
}

func (s *session) ended() bool { return s.bye != nil }

func (s *session) departure() Departure { return Departure{Cause(s.bye.Code), s.bye.Text} }

// end marks the session as over. The first cause stands.
func (s *session) end(code wire.Code, text string) { s.endWith(&wire.Bye{Code: code, Text: text}) }

// endWith is end for a cause that may be nil.
func (s *session) endWith(bye *wire.Bye) {
	if s.bye == nil {
		s.bye = bye
	}
}

// attach carries the session on over a new connection.
func (s *session) attach(conn transport.Conn, now time.Duration) {
	s.Disconnect()
	s.Conn, s.remote, s.Heard, s.away = conn, conn.Info().Remote, now, false
	s.Link.Reconnect()
}

func (s *session) connected() bool { return s.Conn != nil || s.seat != nil && s.seat.gateway != nil }

// hangUp sends what can still be sent, and the cause of the end.
func (s *session) hangUp() {
	if s.seat != nil {
		s.seat.vacate(s.bye)
	} else {
		s.HangUp(s.now, s.bye)
	}
}

// receive reads what has arrived, and notices silence.
func (s *session) receive(now time.Duration) {
	s.now = now
	limits := &s.server.options.Limits
	if s.seat == nil && !s.ended() {
		bytes, bye := s.Receive(now, limits.PacketRate, s)
		s.server.figures.ReceivedBytes += int64(bytes)
		s.endWith(bye)
		s.horizon.Served(&s.Peer, s.server.tick-1, now)
		if s.endWith(s.Overrun(limits.Backlog)); now-s.Heard > limits.Timeout {
			s.Disconnect()
		}
	}
	if s.camera.advance(now) {
		s.aimed = false
	}
	if !s.away && !s.connected() {
		s.away, s.since = true, now
	}
	switch {
	case s.place.Replaced():
		s.endWith(&replacedBye)
	case s.player == nil && !s.admissible() && (s.away || now-s.since > limits.Timeout):
		s.end(wire.TimedOut, "the client did not finish joining")
	case s.away && now-s.since >= limits.Grace:
		s.end(wire.TimedOut, "the connection was lost")
	}
}

// admissible reports whether the session's request to join can be answered now.
func (s *session) admissible() bool {
	if s.join == nil || s.ended() || s.seat != nil && s.seat.verdict != nil {
		return false
	}
	// The session that this one replaces leaves first, unless its match hangs.
	return s.place.Vacant() || s.now-s.since > s.server.options.Limits.Timeout/2
}

// Inputs implements stream.Handler.
func (s *session) Inputs(packet []byte) error { return s.server.inputs.take(s, packet) }

// Message implements stream.Handler.
func (s *session) Message(message []byte) error {
	kind := wire.Kind(message[0])
	if s.requested == (kind == wire.JoinMessage) {
		return errors.New("a session has one join, which comes first")
	}
	switch {
	case kind == wire.JoinMessage:
		join, err := wire.ParseJoin(slices.Clone(message))
		if err == nil {
			s.join, s.requested = &join, true
		}
		return err
	case kind == wire.PingMessage && s.seat == nil:
		return s.horizon.Ping(&s.Peer, message)
	case kind == wire.RestartMessage && s.seat != nil:
		return s.seat.restart(message)
	case kind == wire.CommandMessage && s.seat != nil && s.seat.repeats > 0:
		s.seat.repeats--
		return nil
	case kind == wire.CommandMessage:
		return s.inbox.add(message[1:], s.horizon.Tick, s.now, s.server.options.Limits.CommandRate)
	case kind == wire.CameraMessage:
		camera, err := wire.ParseCamera(message)
		if err == nil {
			s.camera.asked, s.camera.waiting = camera, true
		}
		return err
	default:
		return fmt.Errorf("unknown message %d", kind)
	}
}

// Write queues a message for the client.
func (s *session) Write(message []byte) {
	if s.seat != nil {
		s.seat.tell(message)
		return
	}
	s.Link.Write(message)
	s.noteWrite(message)
}

// flush sends what is due, within an allowance, and returns how many bytes that was.
func (s *session) flush(allowance int, packet *[]byte) int {
	unsent, repaired := s.Link.Unsent(), s.Link.Repaired()
	sent := s.Flush(s.now, allowance, packet)
	s.noteFlush(sent, unsent, repaired)
	return sent
}
