package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

// conn is a connection to NATS that never makes its user wait. The library's own calls do, for
// as long as a server is not reading, so they are left to a goroutine.
type conn struct {
	// nats is replaced, by dial, if the library gives up on it.
	nats atomic.Pointer[nats.Conn]
	dial func() (*nats.Conn, error)
	log  *slog.Logger
	// One channel for all subscriptions keeps a publisher's messages in order.
	messages chan *nats.Msg
	// news is signalled when something other than a chunk has arrived, and work when there are orders.
	news, work chan struct{}
	closing    chan struct{}
	closeOnce  sync.Once
	written    chan struct{}

	connected  atomic.Bool
	maxPayload atomic.Int64

	mu     sync.Mutex
	orders orders
	// routes has the bus of each subject, and waiting counts the bytes in all their queues.
	routes  map[string]*bus
	waiting int
}

const (
	// maxQueue is how many bytes may wait in each direction. What is dropped beyond that is repaired like any loss.
	maxQueue = 128 << 20
	// largestPayload keeps a message from holding up the others for long.
	largestPayload = 256 << 10
	patience       = 2 * time.Second
)

func connect(address, name string, options []nats.Option, log *slog.Logger) (*conn, error) {
	if address == "" {
		return nil, errors.New("cluster: the URL of NATS is empty")
	}
	c := &conn{
		log: quiet.Logger(cmp.Or(log, slog.Default())), messages: make(chan *nats.Msg, 1<<16), routes: map[string]*bus{},
		news: make(chan struct{}, 1), work: make(chan struct{}, 1), closing: make(chan struct{}), written: make(chan struct{}),
	}
	defaults := []nats.Option{
		nats.Name(name), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(2 * time.Second), nats.FlusherTimeout(patience), nats.ReconnectOnFlusherError(),
		nats.ReconnectBufSize(-1), // changes that have waited are of no use
	}
	c.dial = func() (*nats.Conn, error) {
		return nats.Connect(address, slices.Concat(defaults, options, []nats.Option{c.watch})...)
	}
	nc, err := c.dial()
	if _, bad := errors.AsType[*url.Error](err); bad {
		// Any part of that error may show a password.
		err = errors.New("its URL cannot be read: it must be such as nats://USER:PASSWORD@HOST:PORT, with signs in a password percent-encoded")
	}
	if err != nil {
		return nil, fmt.Errorf("cluster: cannot connect to NATS: %w", err)
	}
	if size := nc.MaxPayload(); nc.IsConnected() && size < trunk.MinPayload {
		nc.Close()
		return nil, fmt.Errorf("cluster: the max_payload of NATS is %d bytes, but must be at least %d", size, trunk.MinPayload)
	}
	c.nats.Store(nc)
	c.note(nc)
	go c.read()
	go c.write()
	return c, nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *conn) read() {
	for {
		select {
		case <-c.closing:
			return
		case m := <-c.messages:
			c.mu.Lock()
			if b := c.routes[m.Subject]; b != nil && c.waiting < maxQueue {
				b.queue, c.waiting = append(b.queue, arrival{m.Data, time.Now()}), c.waiting+len(m.Data)
			}
			c.mu.Unlock()
			if h, _, _ := trunk.ParseHead(m.Data); h.Kind != trunk.Chunk {
				signal(c.news)
			}
		}
	}
}

// close waits for what has been published to be sent.
func (c *conn) close() {
	c.closeOnce.Do(func() { close(c.closing) })
	<-c.written
}
