package client

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// rest is the server's word that nothing moves, and that frames are a span apart. The next is due at the local time end.
// The zero value says that the stream does not rest.
type rest struct{ span, end time.Duration }

// beginRest takes a rest message. The ping that answers it carries the acknowledgement, so that the server gets one packet.
func (s *session) beginRest(message []byte) error {
	span, err := wire.ParseRest(message)
	if err == nil {
		s.rest = rest{span, s.arrival + span}
		s.nextPing = 0
	}
	return err
}

// endRest goes back to expecting frames, and to pinging, at the usual rate.
func (s *session) endRest() {
	if s.rest.span > 0 {
		s.rest = rest{}
		s.nextPing = 0
	}
}

// followRest has a stream that rests stand for empty frames that keep arriving, until its next is due.
// So the client is not waiting for news when something starts to move, and waits in time if no more comes.
func (c *Client) followRest() {
	if r := c.session.rest; r.span > 0 {
		overdue := max(0, c.local-r.end)
		c.mirror.ExpectNews(c.real - overdue.Seconds())
	}
}
