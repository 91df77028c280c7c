package client

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// session keeps in touch with the server, over as many connections as it takes. Each has a stream of its own.
type session struct {
	dialer  transport.Dialer
	link    *reliable.Link
	timeout time.Duration
	// The hello's token, and grace, are known once the server has admitted the player.
	hello wire.Hello
	grace time.Duration
	ended *Ended
	// closing lasts from Client.Close, which sets ended, until the last commands are delivered or closeDeadline has come.
	closing       bool
	closeDeadline time.Duration
	// receiving is true during receive, which cannot be entered twice.
	receiving bool

	// dialed says that there has been a connection. The latest began at dialedAt, and simulated is from its Info.
	dialed    bool
	dialedAt  time.Duration
	simulated bool
	// conn is nil between connections, and greeted says that the server has answered on it.
	conn    transport.Conn
	greeted bool
	// failures counts the connections lost since one was answered, the first of them at lost.
	failures int
	lost     time.Duration
	// heard is when the server's silence began. arrival is when the packet being read arrived, and latest the latest arrival.
	heard, arrival, latest time.Duration

	rest rest

	nextDial, nextHello, nextPing time.Duration
	pings                         int
	buffer                        []byte
}

const (
	helloInterval = 100 * time.Millisecond
	// The first pings come quickly, so that the clock is not set by one that a loss held up.
	firstPings, firstPingInterval, pingInterval = 20, 50 * time.Millisecond, 500 * time.Millisecond
	firstRetry, longestRetry                    = 100 * time.Millisecond, 2 * time.Second
)

func newSession(dialer transport.Dialer, timeout time.Duration, hello wire.Hello, join wire.Join) session {
	link := newLink()
	link.Write(join.Append(nil))
	return session{dialer: dialer, link: link, timeout: timeout, hello: hello}
}

func newLink() *reliable.Link {
	return reliable.New(reliable.Options{SendWindow: reliable.ClientWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage})
}

// receive hands over all that has arrived.
func (s *session) receive(now time.Duration, h *receiver) {
	s.receiving = true
	defer func() { s.receiving = false }()
	// A window's worth of segments is the most that an honest server can have under way.
	for range 4 * reliable.ServerWindow {
		if s.conn == nil {
			return
		}
		packet, err := s.conn.Receive()
		if err != nil {
			s.drop(now, err)
		}
		if packet.Data == nil {
			break
		}
		if bye := wire.ParseBye(packet.Data); bye != nil {
			if bye.Code == wire.Full && s.hello.Resumes() {
				s.drop(now, bye) // the session is still there, and a host's limit may pass
				return
			}
			s.conn.Close()
			s.conn = nil
			s.end(bye, nil)
			return
		}
		restart := s.hello.Resumes() && string(packet.Data) == wire.RestartPacket
		if restart && !s.greeted {
			s.link = newLink()
			h.Restart(s.link)
		}
		s.greeted, s.failures, s.heard, s.arrival = true, 0, now, max(0, now-packet.Waited)
		s.latest = max(s.latest, s.arrival)
		if s.grace > 0 {
			// After a long pause between updates, old packets must not hide a silence while there is still time to resume.
			s.heard = max(s.latest, s.dialedAt)
		}
		if !restart {
			s.fail(s.link.Receive(packet.Data, s.arrival, h))
		}
	}
	if s.conn != nil && now-s.heard > s.timeout {
		s.drop(now, fmt.Errorf("no answer for %v", s.timeout))
	}
}

// drop gives up a connection, and the session if there is no more hope for it.
func (s *session) drop(now time.Duration, cause error) {
	s.conn.Close()
	s.conn, s.greeted = nil, false
	s.endRest()
	if s.failures == 0 {
		s.lost = now
	}
	s.nextDial = now + min(firstRetry<<min(s.failures, 8)-firstRetry, longestRetry)
	s.failures++
	switch {
	case !s.hello.Resumes():
		s.end(&wire.Bye{Code: wire.Code(Unreachable), Text: cause.Error()}, cause)
	// The server may notice the loss a timeout later, and only then begin to count. Only an attempt
	// that began after that time is the last, so a client that was suspended tries again when it wakes.
	case s.grace == 0 || s.dialedAt-s.lost > s.grace+s.timeout:
		s.end(&wire.Bye{Code: wire.TimedOut, Text: cause.Error()}, cause)
	}
}

// send dials if need be, and sends what is due.
func (s *session) send(now time.Duration) {
	if s.ended != nil && !s.closing {
		return
	}
	if s.conn == nil {
		if now < s.nextDial {
			return
		}
		s.dial(now)
	}
	// Errors are left for receive, which reads the server's last words first.
	if !s.greeted && now >= s.nextHello {
		s.buffer = s.hello.Append(s.buffer[:0])
		_ = s.conn.Send(s.buffer)
		s.nextHello = now + helloInterval
		if s.conn.Info().Reliable {
			s.nextHello = math.MaxInt64
		}
	}
	if s.hello.Resumes() && !s.greeted {
		return // the stream is over, and the server will ask for a new one
	}
	// A ping that waited for the connection would count that wait as its trip.
	if s.greeted && !s.closing && now >= s.nextPing {
		s.buffer = wire.AppendTime(s.buffer[:0], wire.PingMessage, now)
		s.link.Write(s.buffer)
		s.pings++
		s.nextPing = now + s.pingInterval()
	}
	_, _ = s.link.Flush(s.conn, now, math.MaxInt, &s.buffer)
}

func (s *session) pingInterval() time.Duration {
	switch {
	case s.rest.span > 0:
		// Each rest message gets a ping. This one asks for a frame that is late, or that would come after the timeout.
		return min(s.rest.span*3/2, s.timeout/3)
	case s.pings < firstPings:
		return firstPingInterval
	}
	return pingInterval
}

func (s *session) dial(now time.Duration) {
	s.conn = s.dialer.Dial()
	s.dialed = true
	s.dialedAt = now
	s.simulated = s.conn.Info().Simulated
	s.heard, s.nextHello, s.nextPing = now, now, now
	s.pings = 0
}

// fail ends the session if err is not nil.
func (s *session) fail(err error) {
	if err == nil {
		return
	}
	bye, ok := errors.AsType[*wire.Bye](err)
	if !ok {
		bye = &wire.Bye{Code: wire.Malformed, Text: err.Error()}
	}
	s.end(bye, err)
}

// end closes the session for good, and tells the server if it can. The first cause stands.
func (s *session) end(bye *wire.Bye, cause error) {
	if s.conn != nil {
		bye.Close(s.conn)
	}
	s.conn, s.greeted = nil, false
	s.closing = false
	if s.ended == nil {
		s.ended = &Ended{Cause: Cause(bye.Code), Text: bye.Text, err: cause}
	}
}
