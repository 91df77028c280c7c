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

// orders are what the library is still to be asked for. The messages lie end to end in data.
type orders struct {
	list []order
	data []byte
}

type order struct {
	verb    verb
	subject string
	size    int
}

type verb uint8

const (
	publish verb = iota
	subscribe
	unsubscribe
	// answer subscribes in order to answer requests, with nothing.
	answer
)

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

// watch is the option that follows the state of the connection. It keeps the handlers of the options before it.
func (c *conn) watch(o *nats.Options) error {
	given := *o
	found := func(then nats.ConnHandler, again bool) nats.ConnHandler {
		return func(nc *nats.Conn) {
			if c.note(nc); again {
				c.log.Info("NATS is back")
			}
			if then != nil {
				then(nc)
			}
		}
	}
	o.ConnectedCB, o.ReconnectedCB = found(given.ConnectedCB, false), found(given.ReconnectedCB, true)
	o.DisconnectedErrCB = func(nc *nats.Conn, err error) {
		if c.note(nc); !nc.IsClosed() {
			c.log.Warn("NATS is lost", "cause", err)
		}
		if given.DisconnectedErrCB != nil {
			given.DisconnectedErrCB(nc, err)
		}
	}
	o.AsyncErrorCB = func(nc *nats.Conn, s *nats.Subscription, err error) {
		if c.log.Warn("NATS reports an error", "cause", err); given.AsyncErrorCB != nil {
			given.AsyncErrorCB(nc, s, err)
		}
	}
	return nil
}

func (c *conn) note(nc *nats.Conn) {
	if nc != c.nats.Load() {
		return
	}
	c.maxPayload.Store(min(max(nc.MaxPayload(), trunk.MinPayload), largestPayload))
	c.connected.Store(nc.IsConnected())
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

// order queues a call of the library. The caller holds mu.
func (c *conn) order(v verb, subject string, data []byte) {
	if o := &c.orders; v != publish || len(o.data) < maxQueue {
		o.list, o.data = append(o.list, order{v, subject, len(data)}), append(o.data, data...)
		signal(c.work)
	}
}

func (c *conn) write() {
	defer close(c.written)
	subscriptions, checks := map[string]subscription{}, time.NewTicker(time.Second)
	defer checks.Stop()
	var taken orders
	for open := true; open; {
		select {
		case <-c.work:
		case <-checks.C:
			c.revive(subscriptions)
		case <-c.closing:
			open = false
		}
		if cap(taken.data) > 4<<20 {
			taken = orders{}
		}
		c.mu.Lock()
		taken, c.orders = c.orders, orders{taken.list[:0], taken.data[:0]}
		c.mu.Unlock()
		data := taken.data
		for _, o := range taken.list {
			if err := c.carryOut(o, data[:o.size], subscriptions); err != nil && c.nats.Load().IsConnected() {
				c.log.Warn("NATS refuses a request", "subject", o.subject, "cause", err)
			}
			data = data[o.size:]
		}
	}
	nc := c.nats.Load()
	if nc.IsConnected() {
		_ = nc.FlushTimeout(patience) // if the last words are lost, the silence says the same
	}
	nc.Close()
}

type subscription struct {
	*nats.Subscription
	order order
}

func (c *conn) carryOut(o order, data []byte, subscriptions map[string]subscription) (err error) {
	nc, s := c.nats.Load(), subscription{order: o}
	switch o.verb {
	case publish:
		return nc.Publish(o.subject, data)
	case unsubscribe:
		defer delete(subscriptions, o.subject)
		return subscriptions[o.subject].Unsubscribe()
	case subscribe:
		s.Subscription, err = nc.ChanSubscribe(o.subject, c.messages)
	case answer:
		s.Subscription, err = nc.Subscribe(o.subject, func(m *nats.Msg) { _ = m.Respond(nil) }) // the one who asks only loses a warning
	}
	subscriptions[o.subject] = s
	return err
}

// revive replaces a connection that the library has closed, as it does on an error from the server that it does not know.
func (c *conn) revive(subscriptions map[string]subscription) {
	old := c.nats.Load()
	if !old.IsClosed() {
		return
	}
	nc, err := c.dial()
	if c.log.Warn("the connection to NATS was closed, and is made again", "cause", old.LastError(), "failure", err); err != nil {
		return
	}
	c.nats.Store(nc)
	for _, s := range subscriptions {
		_ = c.carryOut(s.order, nil, subscriptions) // it fails only if this one is closed too
	}
	c.note(nc)
}

// close waits for what has been published to be sent.
func (c *conn) close() {
	c.closeOnce.Do(func() { close(c.closing) })
	<-c.written
}
