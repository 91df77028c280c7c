package cluster

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/transport"
)

// name keeps a match to one world.
//
// Worlds publish claims, and whoever hears a stronger one than its own gives up. A holder's is stronger
// than a candidate's, and otherwise the later start wins. A candidate becomes the holder when nobody objects.
//
// So a holder that is silent loses its name, and learns so when it is back. To wait for it instead would
// not do: a paused world looks just like one whose machine has died, and like a stream that only listens.
type name struct {
	match string
	bus   *bus
	// claim has 1 for a holder, the time of the start and a random number, so that the stronger is the greater.
	claim [17]byte
	// decided is closed when the name is first held, or cannot be.
	decided chan struct{}
	held    atomic.Bool
	failure atomic.Pointer[error]
}

const (
	// objectionTime is how long a candidate waits, unless NATS says that nobody listens.
	objectionTime = time.Second
	// claimInterval is how often a holder speaks up, for rivals that it was cut off from.
	claimInterval = time.Second
	// askInterval is how soon a candidate asks again after NATS was out of reach.
	askInterval = 100 * time.Millisecond
)

// claimName starts to claim a name, and defends it until the connection closes.
func claimName(match string, b *bus) *name {
	n := &name{match: match, bus: b, decided: make(chan struct{})}
	binary.BigEndian.PutUint64(n.claim[1:], uint64(time.Now().UnixNano()))
	binary.BigEndian.PutUint64(n.claim[9:], rand.Uint64())
	b.claims = make(chan *nats.Msg, 64)
	b.Subscribe(nameSubject)
	go n.run()
	return n
}

// err says why the world must not go on.
func (n *name) err() error {
	if err := n.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (n *name) run() {
	err := n.acquire()
	if err != nil {
		n.failure.Store(&err)
		close(n.decided)
		return
	}
	n.claim[0] = 1
	n.held.Store(true)
	n.publish()
	_ = n.bus.conn.confirm() // a claim that was still under way when this world ended would turn the next one away
	close(n.decided)
	for err = n.listen(claimInterval); err == nil; err = n.listen(claimInterval) {
		n.publish()
	}
	n.failure.Store(&err)
}

func (n *name) acquire() error {
	c := n.bus.conn
	for {
		if c.confirm() != nil {
			if err := n.listen(askInterval); err != nil {
				return err
			}
			continue
		}
		nc := c.nats.Load()
		reconnects := nc.Stats().Reconnects
		n.ask(nc)
		if err := n.listen(objectionTime); err != nil {
			return err
		}
		// Silence means nothing if the connection broke meanwhile.
		if c.confirm() != nil || nc.IsClosed() || nc.Stats().Reconnects != reconnects {
			continue
		}
		if err := nc.LastError(); isRefusal(err) {
			return fmt.Errorf("cluster: NATS does not let the match %q use the subjects %s>: %w", n.match, n.bus.prefix, err)
		}
		return nil
	}
}

// ask publishes a candidate's claim. It also tries the other subjects of a world, so that a refusal shows at the start.
func (n *name) ask(nc *nats.Conn) {
	// Any failure here is that of the connection, which acquire looks at.
	prefix := n.bus.prefix
	_ = nc.Publish(prefix+trunk.GatewaySubject(0), probe)
	_ = nc.Publish(prefix+trunk.RegionSubject(0), probe)
	_ = nc.PublishRequest(prefix+nameSubject, prefix+nameSubject, n.claim[:])
}

// publish goes by the writer, so that no claim follows the connection's last round trip.
func (n *name) publish() {
	c := n.bus.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.order(order{verb: publish, subject: n.bus.prefix + nameSubject}, n.claim[:])
}

// listen answers weaker claims for a while, or until NATS says that nobody has heard ours. It fails on a stronger one.
func (n *name) listen(duration time.Duration) error {
	over := time.After(duration)
	for {
		select {
		case <-n.bus.conn.closing:
			return transport.ErrClosed
		case <-over:
			return nil
		case m := <-n.bus.claims:
			order := bytes.Compare(m.Data, n.claim[:])
			switch {
			case m.Header.Get("Status") == "503": // no responders
				return nil
			case len(m.Data) != len(n.claim) || m.Data[0] > 1: // such as a stream's acknowledgement
			case order < 0:
				n.publish()
			case order > 0 && n.held.Load():
				return fmt.Errorf("cluster: another world has taken over the match %q, while this one was paused or cut off from it", n.match)
			case order > 0:
				return fmt.Errorf("cluster: a world of the match %q is running on this NATS already", n.match)
			}
		}
	}
}
