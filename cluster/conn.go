package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

// conn is a connection to NATS that never makes its user wait. The library's own calls do, for
// as long as a server is not reading, so they are left to a goroutine, the writer.
type conn struct {
	address string
	options []nats.Option
	log     *slog.Logger
	// nats is replaced if the library gives up on it.
	nats atomic.Pointer[nats.Conn]
	// One channel for all subscriptions keeps a publisher's messages in order.
	messages chan *nats.Msg
	// news is signalled when something other than a chunk has arrived.
	news chan struct{}
	// The writer is signalled when there are orders, when the library has connected, and when NATS takes no more subscriptions.
	work, found, overflow chan struct{}

	closing   chan struct{}
	closeOnce sync.Once
	written   chan struct{}

	connected  atomic.Bool
	maxPayload atomic.Int64

	// subscriptions belong to the writer.
	subscriptions subscriptions

	mu     sync.Mutex
	orders orders
	// buses are found by their prefixes, and routes by each subject that they subscribe to.
	buses, routes map[string]*bus
	// waiting counts the bytes in all their queues.
	waiting int
}

const (
	// maxQueue is how many bytes may wait in each direction. What is dropped beyond that is repaired like any loss.
	maxQueue = 128 << 20
	patience = 2 * time.Second
)

func connect(address, name string, options []nats.Option, log *slog.Logger) (*conn, error) {
	if address == "" {
		return nil, errors.New("cluster: the URL of NATS is empty")
	}
	c := &conn{
		address:  address,
		options:  append(defaultOptions(name), options...),
		log:      quiet.Logger(cmp.Or(log, slog.Default())),
		messages: make(chan *nats.Msg, 1<<16),
		news:     make(chan struct{}, 1),
		work:     make(chan struct{}, 1),
		found:    make(chan struct{}, 1),
		overflow: make(chan struct{}, 1),
		closing:  make(chan struct{}),
		written:  make(chan struct{}),
		buses:    map[string]*bus{},
		routes:   map[string]*bus{},
	}
	c.subscriptions = subscriptions{conn: c, wanted: map[*bus]map[string]bool{}, held: map[string]*nats.Subscription{}}
	c.maxPayload.Store(trunk.MinPayload)
	if err := c.dial(); err != nil {
		return nil, fmt.Errorf("cluster: cannot connect to NATS: %w", err)
	}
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
			c.route(m)
		}
	}
}

// route goes by the exact subject, so a bus gets nothing more from a wildcard than it has asked for.
func (c *conn) route(m *nats.Msg) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.routes[m.Subject]
	switch {
	case b == nil:
	case strings.HasSuffix(m.Subject, nameSubject):
		select {
		case b.claims <- m:
		default: // claims are repeated
		}
	case c.waiting < maxQueue:
		b.answered.Store(true)
		b.queue = append(b.queue, arrival{m.Data, time.Now()})
		c.waiting += len(m.Data)
		if h, _, _ := trunk.ParseHead(m.Data); h.Kind != trunk.Chunk {
			signal(c.news)
		}
	}
}

// close waits for what has been published to be sent.
func (c *conn) close() {
	c.closeOnce.Do(func() { close(c.closing) })
	<-c.written
}
