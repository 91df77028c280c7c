package sim

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// Direction says which way a packet travels.
type Direction uint8

// The two directions.
const (
	ToClient Direction = iota
	ToServer
)

// String returns "to client" or "to server".
func (d Direction) String() string {
	if d == ToClient {
		return "to client"
	}
	return "to server"
}

// Fate is what happens to one packet, on top of the link's conditions. The zero value
// leaves it alone. It is a plain value, safe to copy and share.
type Fate struct {
	// Drop loses the packet. A reliable link sends it again, as after any loss.
	Drop bool
	// Delay is added to its time in flight.
	Delay time.Duration
	// Copies is how many extra times it arrives. A reliable link discards them.
	Copies int
}

// Traffic counts the packets that Send accepted, whether or not they arrived.
// It is a plain value, safe to copy and share.
type Traffic struct {
	Packets, Bytes int
	// Largest is the size of the largest packet in bytes.
	Largest int
}

// Stats is a path's traffic over all the connections it has had.
// It is a plain value, safe to copy and share.
type Stats struct{ ToClient, ToServer Traffic }

// Path is one client's route to the server, and a transport.Dialer. It is safe to share.
type Path struct {
	net   *Network
	index int

	// intercepting is apart from mu so that an interceptor may call the path's methods.
	intercepting sync.Mutex

	mu            sync.Mutex // guards the rest, and all of the path's sessions
	ways          [2]way     // by Direction
	down, stalled bool
	intercept     func(Direction, []byte) Fate
	dials         int
	open          []*session // oldest first
	traffic       [2]Traffic // by Direction
}

// Dial returns the client's end of a new connection.
func (p *Path) Dial() transport.Conn {
	p.mu.Lock()
	p.dials++
	s := newSession(p)
	down := p.down
	if down {
		s.fail(errDown)
	} else {
		p.open = append(p.open, s)
	}
	p.mu.Unlock()
	if !down {
		p.net.offer(s)
	}
	return &s.client
}

// SetLink changes the conditions for packets sent from now on, in both directions. Reliable and
// MaxPayload apply only to later connections. It panics if a field of l is out of range.
func (p *Path) SetLink(l Link) {
	p.SetOneWay(ToClient, l)
	p.SetOneWay(ToServer, l)
}

// SetOneWay is SetLink for one direction. A connection takes Reliable and MaxPayload from ToServer.
func (p *Path) SetOneWay(dir Direction, l Link) {
	l.mustBeValid()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ways[dir].link = l
}

// Cut makes both ends of the path's connections fail at once. Packets in flight are
// lost; those that have arrived can still be read.
func (p *Path) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.open) > 0 {
		p.open[0].fail(errCut)
	}
}

// SetDown sets whether dials fail. Open connections carry on.
func (p *Path) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

// Stall stops or restarts delivery both ways, without telling either end. Dials, closes
// and reliable packets wait for the restart. Unreliable ones, also those in flight, are lost.
func (p *Path) Stall(stalled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = stalled
	now := p.net.Now()
	for _, s := range p.open {
		for _, c := range s.ends() {
			switch {
			case !stalled:
				c.inbox.release(now)
			case c.info.Reliable:
				c.inbox.hold(now)
			default:
				c.inbox.loseInFlight(now)
				c.inbox.hold(now)
			}
		}
	}
}

// Intercept has f decide the fate of each packet that Send accepts; nil removes it.
// It is called inside Send, one call at a time, and must not keep or change data.
// It may use the path, but not the path's connections.
func (p *Path) Intercept(f func(dir Direction, data []byte) Fate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = f
}

// Inject makes a copy of data arrive now on the newest open connection, whatever the
// link's conditions and MaxPayload. It is not intercepted or counted. Inject reports
// false if data is empty, or if no connection is open or it has no room.
func (p *Path) Inject(dir Direction, data []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range slices.Backward(p.open) {
		if s.client.closed || s.server.closed {
			continue
		}
		q := &s.ends()[dir].inbox
		if len(data) == 0 || !q.fits(len(data)) {
			return false
		}
		q.push(data, p.net.Now(), false)
		return true
	}
	return false
}

// Stats returns the traffic so far.
func (p *Path) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Stats{ToClient: p.traffic[ToClient], ToServer: p.traffic[ToServer]}
}

// String names the path. At the server, the Info.Remote of its connections is that name, a slash and a number.
func (p *Path) String() string { return "sim:" + strconv.Itoa(p.index) }
