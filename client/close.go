package client

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

const (
	// deliveryTimeout is how long a closed client tries to deliver its commands.
	deliveryTimeout = 2 * time.Second
	// goodbyeTimeout is how long it then waits for the answer to its goodbye.
	goodbyeTimeout = 250 * time.Millisecond
	// goodbyeInterval is how often the goodbye is repeated where packets can be lost.
	goodbyeInterval = 50 * time.Millisecond
	closePoll       = 2 * time.Millisecond
)

var goodbye = wire.Bye{Code: wire.Left}

// Close leaves the game. It waits up to 2 s for the server to take the commands that were sent, and
// then up to 250 ms for it to hear the goodbye, so a program may exit at once afterwards. The world
// can still be read, and changes no more. A callback may call Close.
//
// The wait usually takes a round trip or two. Meanwhile lost packets are repaired, and a lost
// connection is dialled again.
//
// A client that has never been updated has not dialled, and sends nothing. On a simulated network
// Close cannot wait, so later calls of Update deliver what is left; dunlintest makes those calls.
func (c *Client) Close() {
	s := &c.session
	if s.ended != nil {
		return
	}
	s.ended = &Ended{Cause: Left}
	if !s.dialed {
		return
	}
	s.closing = true
	s.closeDeadline = c.local + deliveryTimeout
	// An observer of the world is called while a packet is being read. Update goes on after that packet.
	if !s.receiving {
		c.finishClosing()
	}
}

// finishClosing delivers the last commands and says goodbye, as far as it can without simulated time passing.
func (c *Client) finishClosing() {
	s := &c.session
	start := time.Now()
	for now := c.local; c.deliverCommands(now); now = c.local + time.Since(start) {
		if s.simulated {
			return
		}
		time.Sleep(closePoll)
	}
	if s.conn != nil && !s.simulated {
		s.exchangeGoodbyes()
	}
	s.end(&goodbye, nil)
}

// deliverCommands serves the stream once, and reports whether there is reason to do so again.
// The goodbye has to wait for it, since a server reads nothing that a goodbye has overtaken.
func (c *Client) deliverCommands(now time.Duration) bool {
	s := &c.session
	if !c.hasUndeliveredCommands() {
		return false
	}
	s.receive(now, (*receiver)(c))
	s.send(now)
	return s.closing && now < s.closeDeadline && c.hasUndeliveredCommands()
}

func (c *Client) hasUndeliveredCommands() bool {
	return len(c.outbox.early)+len(c.outbox.unconfirmed.commands) > 0
}

// exchangeGoodbyes waits until the server has heard the goodbye. A transport writes in the
// background, so a process that exits any sooner may leave its place taken for the grace period.
func (s *session) exchangeGoodbyes() {
	packet := goodbye.Append(nil)
	var sentAt time.Time
	for start := time.Now(); time.Since(start) < goodbyeTimeout; {
		due := sentAt.IsZero() || !s.conn.Info().Reliable && time.Since(sentAt) >= goodbyeInterval
		if due && s.conn.Send(packet) == nil {
			sentAt = time.Now()
		}
		answer, err := s.conn.Receive()
		if err != nil || wire.ParseBye(answer.Data) != nil {
			return
		}
		if answer.Data == nil {
			time.Sleep(closePoll)
		}
	}
}
