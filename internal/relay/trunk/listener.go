package trunk

import (
	"math/rand/v2"
	"sync"

	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// Listener is a world's end of a bus. Each connection that it accepts is the line of one
// gateway, and has the listener as its Info's Arrival. It is safe to share.
type Listener struct {
	// Authenticate, if set, checks the tickets of its gateways' players, in place of the world's gate.
	Authenticate accept.Authenticator

	mu     sync.Mutex
	bus    Bus
	caster caster
	lines  map[uint64]*lineConn
	fresh  []*lineConn
	closed bool
}

// Caster is a Listener, or what embeds one.
type Caster interface {
	Cast(region int, tick int64, changes []byte)
}

// Listen subscribes to what gateways say to a world.
func Listen(bus Bus, authenticate accept.Authenticator) *Listener {
	bus.Subscribe(WorldSubject)
	return &Listener{Authenticate: authenticate, bus: bus, caster: caster{bus: bus, epoch: rand.Uint64() | 1}, lines: map[uint64]*lineConn{}}
}

// Accept implements transport.Listener. It also hands each line what has arrived for it.
func (l *Listener) Accept() (transport.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, transport.ErrClosed
	}
	for packet := l.bus.Receive(); packet.Data != nil; packet = l.bus.Receive() {
		l.take(packet)
	}
	if len(l.fresh) == 0 {
		return nil, nil
	}
	conn := l.fresh[0]
	l.fresh = l.fresh[1:]
	return conn, nil
}

func (l *Listener) take(packet transport.Packet) {
	head, body, ok := ParseHead(packet.Data)
	conn := l.lines[head.About]
	switch {
	case !ok || head.Kind == Hangup && conn == nil:
		return
	case head.Kind == Hangup:
		delete(l.lines, head.About)
		return
	case head.Version != Version || head.Epoch != 0 && (conn == nil || head.Epoch != l.caster.epoch):
		stranger := End{Bus: l.bus, Subject: GatewaySubject(head.About), Epoch: l.caster.epoch, Line: head.About}
		stranger.Close()
		return
	case conn == nil:
		conn = &lineConn{listener: l, end: End{Bus: l.bus, Subject: GatewaySubject(head.About), Epoch: l.caster.epoch, Line: head.About}}
		l.lines[head.About] = conn
		l.fresh = append(l.fresh, conn)
	}
	conn.queue = append(conn.queue, transport.Packet{Data: body, Waited: packet.Waited})
}

// Cast publishes one region's changes of a tick, for all the gateways that follow it.
func (l *Listener) Cast(region int, tick int64, changes []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.caster.cast(region, tick, changes)
}

// Close implements transport.Listener.
func (l *Listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return nil
}

type lineConn struct {
	listener *Listener
	end      End
	queue    []transport.Packet
	next     int
}

func (c *lineConn) Info() transport.Info {
	info := c.end.Info()
	info.Remote = GatewaySubject(c.end.Line)
	info.Arrival = c.listener
	return info
}

func (c *lineConn) open() bool { return c.listener.lines[c.end.Line] == c }

func (c *lineConn) Send(packet []byte) error {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	return c.end.Send(packet)
}

func (c *lineConn) Receive() (transport.Packet, error) {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	if c.next < len(c.queue) {
		c.next++
		return c.queue[c.next-1], nil
	}
	clear(c.queue)
	c.queue, c.next = c.queue[:0], 0
	if !c.open() {
		return transport.Packet{}, transport.ErrClosed
	}
	return transport.Packet{}, nil
}

func (c *lineConn) Close() {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	if c.open() {
		delete(c.listener.lines, c.end.Line)
		c.end.Close()
	}
}
