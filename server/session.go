package server

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/bucket"
	"github.com/dunlin-net/dunlin/internal/reliable"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// session is one client's stream of messages, which outlives its connections.
type session struct {
	server *Server
	link   *reliable.Link
	// conn is nil while the client is away.
	conn     transport.Conn
	remote   string
	identity any
	token    wire.Token
	// join is a request that has not been answered, and player is set once one has been granted.
	join      *wire.Join
	requested bool
	player    *Player
	// bye is set once the session has ended.
	bye *wire.Bye

	// since is when the session began or, with no connection, when it lost the last.
	now, since, heard time.Duration
	// arrival is that of the packet being read.
	arrival time.Duration
	// pong is the least of this tick's answers to pings, or noPong.
	pong    time.Duration
	inbox   inbox
	camera  camera
	packets bucket.Bucket
	// rank is its place in the order of the fan-out.
	rank uint64

	// origin and ledger serve Server.Breakdown.
	origin wire.Origin
	ledger *ledger
}

const (
	// maxPackets and maxBytes bound what is read from one connection in a tick.
	maxPackets = 256
	maxBytes   = 256 << 10

	// packetBurstSeconds covers a client whose packets waited out a stall.
	packetBurstSeconds = 5
	// Each packetUnit bytes count as one more packet.
	packetUnit = 2 << 10

	noPong = time.Duration(math.MaxInt64)
)

func newSession(s *Server, conn transport.Conn, now time.Duration) *session {
	return &session{
		server: s, conn: conn, remote: conn.Info().Remote, identity: conn.Info().Identity, now: now, since: now, heard: now, pong: noPong,
		link: reliable.New(reliable.Options{
			SendWindow: reliable.ServerWindow, ReceiveWindow: reliable.ClientWindow, MaxMessage: s.options.Limits.CommandBytes,
		}),
	}
}

func (s *session) ended() bool { return s.bye != nil }

// end marks the session as over. The first cause stands.
func (s *session) end(code wire.Code, text string) {
	if s.bye == nil {
		s.bye = &wire.Bye{Code: code, Text: text}
	}
}

// attach carries the session on over a new connection.
func (s *session) attach(conn transport.Conn, now time.Duration) {
	s.detach()
	s.conn, s.remote, s.heard = conn, conn.Info().Remote, now
	s.link.Reconnect()
}

func (s *session) detach() {
	if s.conn != nil {
		s.conn.Close()
		s.conn, s.since = nil, s.now
	}
}

// hangUp sends what can still be sent, and the cause of the end.
func (s *session) hangUp() {
	if s.conn != nil {
		var packet []byte
		_, _ = s.link.Flush(s.conn, s.now, maxBytes, &packet) // a failure changes nothing now
		s.bye.Close(s.conn)
		s.conn = nil
	}
}

// receive reads what has arrived, and notices silence.
func (s *session) receive(now time.Duration) {
	s.now = now
	limits := &s.server.options.Limits
	for packets, bytes := 0, 0; s.conn != nil && s.bye == nil && packets < maxPackets && bytes < maxBytes; packets++ {
		packet, err := s.conn.Receive()
		if err != nil {
			s.detach()
		}
		if packet.Data == nil {
			break
		}
		bytes += len(packet.Data)
		s.heard, s.arrival = now, now-packet.Waited
		s.server.figures.ReceivedBytes += int64(len(packet.Data))
		if rate := float64(limits.PacketRate); !s.packets.Take(now, rate, packetBurstSeconds*rate) {
			s.end(wire.Overrun, fmt.Sprintf("more than %d packets a second", limits.PacketRate))
			break
		}
		s.packets.Add(float64(len(packet.Data) / packetUnit))
		s.take(packet.Data)
	}
	s.camera.advance(now)
	if now-s.heard > limits.Timeout {
		s.detach()
	}
	switch {
	case s.player == nil && s.join == nil && (s.conn == nil || now-s.since > limits.Timeout):
		s.end(wire.TimedOut, "the client did not finish joining")
	case s.conn == nil && now-s.since >= limits.Grace:
		s.end(wire.TimedOut, "the connection was lost")
	case s.link.Backlog() > limits.Backlog:
		s.end(wire.Overrun, fmt.Sprintf("more than %d bytes are waiting for the client", limits.Backlog))
	}
}

func (s *session) take(packet []byte) {
	if wire.IsHello(packet) {
		return // repeated, because our answer had not arrived
	}
	if bye := wire.ParseBye(packet); bye != nil {
		s.end(wire.Left, bye.Text)
		return
	}
	if wire.IsInputs(packet) {
		if err := s.server.inputs.take(s, packet); err != nil {
			s.end(wire.Malformed, err.Error())
		}
		return
	}
	switch err := s.link.Receive(packet, s.arrival, s); {
	case errors.Is(err, reliable.ErrTooLarge), errors.Is(err, errFlood):
		s.end(wire.Overrun, err.Error())
	case err != nil:
		s.end(wire.Malformed, err.Error())
	}
}

// Message implements reliable.Handler.
func (s *session) Message(message []byte) error {
	kind := wire.Kind(message[0])
	if s.requested == (kind == wire.JoinMessage) {
		return errors.New("a session has one join, which comes first")
	}
	switch kind {
	case wire.JoinMessage:
		join, err := wire.ParseJoin(slices.Clone(message))
		if err == nil {
			s.join, s.requested = &join, true
		}
		return err
	case wire.PingMessage:
		return s.hearPing(message)
	case wire.CommandMessage:
		return s.inbox.add(message[1:], s.now, s.server.options.Limits.CommandRate)
	case wire.CameraMessage:
		camera, err := wire.ParseCamera(message)
		if err == nil {
			s.camera.asked, s.camera.waiting = camera, true
		}
		return err
	default:
		return fmt.Errorf("unknown message %d", kind)
	}
}

// Early implements reliable.Handler. Only a ping is of use out of order: it would go stale behind a lost message.
func (s *session) Early(message []byte) {
	if wire.Kind(message[0]) == wire.PingMessage {
		_ = s.hearPing(message) // a fault is found again in its turn
	}
}

func (s *session) hearPing(message []byte) error {
	sent, err := wire.ParseTime(message)
	if err == nil {
		s.pong = min(s.pong, s.arrival-sent)
	}
	return err
}

// flush sends what is due, within an allowance, and returns how many bytes that was.
func (s *session) flush(allowance int, packet *[]byte) int {
	if s.conn == nil {
		return 0
	}
	unsent, repaired := s.link.Unsent(), s.link.Repaired()
	sent, err := s.link.Flush(s.conn, s.now, allowance, packet)
	s.noteFlush(sent, unsent, repaired)
	if err != nil && !errors.Is(err, transport.ErrClosed) { // a closed one may still have a goodbye to read
		s.detach()
	}
	return sent
}
