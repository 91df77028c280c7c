package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

var errEmpty = errors.New("sim: empty packet")

// session is both ends of one connection.
type session struct {
	path           *Path
	index          int
	arrives        time.Duration // when the server can accept it
	failed         bool
	client, server conn
}

func newSession(p *Path) *session {
	link := p.ways[ToServer].link
	s := &session{path: p, index: p.dials, arrives: p.net.Now() + link.Latency}
	s.client = conn{peer: &s.server, sends: ToServer}
	s.server = conn{peer: &s.client, sends: ToClient}
	for _, c := range s.ends() {
		c.session = s
		c.info = transport.Info{Reliable: link.Reliable, MaxPayload: link.maxPayload(), Remote: "sim:server", Simulated: true}
		c.rand = stream(p.net.seed, p.index, s.index, c.sends)
	}
	s.server.info.Remote = fmt.Sprintf("%v/%d", p, s.index)
	return s
}

// ends returns the two ends, indexed by the Direction that leads to each.
func (s *session) ends() [2]*conn { return [2]*conn{ToClient: &s.client, ToServer: &s.server} }

func (s *session) refuse() {
	s.path.mu.Lock()
	defer s.path.mu.Unlock()
	s.fail(errRefused)
}

func (s *session) fail(cause error) {
	now := s.path.net.Now()
	for _, c := range s.ends() {
		if !c.inbox.ended(now) {
			c.inbox.loseInFlight(now)
			c.inbox.finish(cause, now, false)
		}
	}
	s.failed = true
	s.forget()
}

func (s *session) forget() {
	s.path.open = slices.DeleteFunc(s.path.open, func(o *session) bool { return o == s })
}

// conn is one end of a session.
type conn struct {
	session  *session
	peer     *conn
	sends    Direction
	info     transport.Info
	rand     *rand.Rand // for the packets that this end sends
	inbox    queue
	received []byte // a copy, since the peer may move the inbox's bytes at any time
	closed   bool
}

func (c *conn) Info() transport.Info { return c.info }

func (c *conn) Send(data []byte) error {
	p := c.session.path
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.net.Now()
	switch {
	case c.closed:
		return transport.ErrClosed
	case c.inbox.ended(now):
		return c.inbox.cause
	case len(data) == 0:
		return errEmpty
	case len(data) > c.info.MaxPayload:
		return transport.ErrTooLarge
	case c.info.Reliable && !c.peer.inbox.fits(len(data)):
		return transport.ErrFull
	}
	t := &p.traffic[c.sends]
	t.Packets++
	t.Bytes += len(data)
	t.Largest = max(t.Largest, len(data))

	fate := c.fate(data)
	switch {
	case c.peer.closed || c.session.failed: // nobody is left to read it
	case c.info.Reliable:
		c.sendInOrder(data, now, fate)
	default:
		c.sendDatagram(data, now, fate)
	}
	return nil
}

// fate asks the interceptor, letting go of the path's lock meanwhile.
func (c *conn) fate(data []byte) Fate {
	p := c.session.path
	f := p.intercept
	if f == nil {
		return Fate{}
	}
	p.mu.Unlock()
	defer p.mu.Lock()
	p.intercepting.Lock()
	defer p.intercepting.Unlock()
	return f(c.sends, data)
}

func (c *conn) sendInOrder(data []byte, now time.Duration, fate Fate) {
	p, q := c.session.path, &c.peer.inbox
	way := &p.ways[c.sends]
	delay := max(0, way.link.delay(c.rand)+fate.Delay)
	if chance(c.rand, way.link.Loss) || fate.Drop {
		delay += way.link.recovery(c.rand)
	}
	q.push(data, max(way.carry(len(data), now)+delay, q.lastDue()), p.stalled)
}

func (c *conn) sendDatagram(data []byte, now time.Duration, fate Fate) {
	p, q := c.session.path, &c.peer.inbox
	way := &p.ways[c.sends]
	// The draws do not depend on the fate, so that meddling with one packet leaves the others alone.
	lost, delay := chance(c.rand, way.link.Loss), way.link.delay(c.rand)
	twice, second := chance(c.rand, way.link.Duplication), time.Duration(0)
	if twice {
		second = way.link.delay(c.rand)
	}
	if lost || fate.Drop || p.stalled || way.overflows(now) {
		return
	}
	leaves := way.carry(len(data), now)
	for i := 0; i <= max(0, fate.Copies) && q.fits(len(data)); i++ {
		q.push(data, leaves+max(0, delay+fate.Delay), false)
	}
	if twice && q.fits(len(data)) {
		q.push(data, leaves+max(0, second+fate.Delay), false)
	}
}

func (c *conn) Receive() (transport.Packet, error) {
	p := c.session.path
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.closed {
		return transport.Packet{}, transport.ErrClosed
	}
	now := p.net.Now()
	if data, due := c.inbox.pop(now); data != nil {
		c.received = append(emptied(c.received, len(data)), data...)
		return transport.Packet{Data: c.received, Waited: now - due}, nil
	}
	if c.inbox.ended(now) {
		return transport.Packet{}, c.inbox.cause
	}
	return transport.Packet{}, nil
}

func (c *conn) Close() {
	s, p := c.session, c.session.path
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.closed {
		return
	}
	c.closed, c.inbox = true, queue{}
	if c.peer.closed {
		s.forget()
	} else if !s.failed {
		q := &c.peer.inbox
		q.finish(errPeerClosed, max(p.net.Now()+p.ways[c.sends].link.Latency, q.lastDue()), p.stalled)
	}
}
