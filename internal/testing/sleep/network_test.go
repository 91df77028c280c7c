package sleep_test

import (
	"bytes"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// network is a simulated one whose server side can wake a sleeper, as real sockets do.
type network struct {
	*sim.Network
	mu      sync.Mutex
	conns   []*conn
	waiting []*conn
	failure error
	sleeper wakeup.Request
	polls   int
}

// advance moves the clock, and delivers what has arrived by then.
func (n *network) advance(d time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Advance(d)
	for n.failure == nil {
		inner, err := n.Network.Accept()
		if inner == nil && err == nil {
			break
		}
		n.failure = err
		if inner != nil {
			c := &conn{Conn: inner, network: n}
			n.conns = append(n.conns, c)
			n.waiting = append(n.waiting, c)
		}
		n.sleeper.Wake()
	}
	for _, c := range n.conns {
		c.fetch()
	}
}

func (n *network) Accept() (transport.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.polls++
	if len(n.waiting) == 0 {
		return nil, n.failure
	}
	c := n.waiting[0]
	n.waiting = n.waiting[1:]
	return c, nil
}

func (n *network) Notify(wake func()) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sleeper.Set(wake, len(n.waiting) > 0 || n.failure != nil)
	return true
}

// takePolls returns how often the listener has been asked for a connection since the last call.
func (n *network) takePolls() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	polls := n.polls
	n.polls = 0
	return polls
}

// conn is guarded by its network's lock.
type conn struct {
	transport.Conn
	network *network
	arrived []arrival
	end     error
	sleeper wakeup.Request
}

type arrival struct {
	data []byte
	at   time.Time
}

func (c *conn) fetch() {
	for c.end == nil {
		p, err := c.Conn.Receive()
		if p.Data == nil && err == nil {
			return
		}
		c.end = err
		if err == nil {
			c.arrived = append(c.arrived, arrival{bytes.Clone(p.Data), time.Now().Add(-p.Waited)})
		}
		c.sleeper.Wake()
	}
}

func (c *conn) Receive() (transport.Packet, error) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if len(c.arrived) == 0 {
		return transport.Packet{}, c.end
	}
	a := c.arrived[0]
	c.arrived = c.arrived[1:]
	return transport.Packet{Data: a.data, Waited: time.Since(a.at)}, nil
}

func (c *conn) Notify(wake func()) bool {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.sleeper.Set(wake, len(c.arrived) > 0 || c.end != nil)
	return true
}
