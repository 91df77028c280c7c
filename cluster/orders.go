package cluster

import (
	"time"

	"github.com/nats-io/nats.go"
)

// orders are what the library is still to be asked for. The messages lie end to end in data.
type orders struct {
	list []order
	data []byte
}

type order struct {
	verb    verb
	bus     *bus
	subject string
	size    int
	// done gets the outcome of confirm, and has room for it.
	done chan<- error
}

type verb uint8

const (
	publish verb = iota
	subscribe
	unsubscribe
	// confirm waits until NATS has dealt with the orders before it.
	confirm
)

// checkInterval is how often a closed connection, and what NATS has refused, are tried again.
const checkInterval = time.Second

// order queues a call of the library. The caller holds mu.
func (c *conn) order(o order, data []byte) {
	if o.verb == publish && len(c.orders.data) >= maxQueue {
		return
	}
	o.size = len(data)
	c.orders.list = append(c.orders.list, o)
	c.orders.data = append(c.orders.data, data...)
	signal(c.work)
}

// confirm waits until NATS has dealt with all orders so far.
func (c *conn) confirm() error {
	done := make(chan error, 1)
	c.mu.Lock()
	c.order(order{verb: confirm, done: done}, nil)
	c.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-c.written:
		return nats.ErrConnectionClosed
	}
}

// write is the writer.
func (c *conn) write() {
	defer close(c.written)
	check := time.NewTimer(checkInterval)
	defer check.Stop()
	var taken orders
	for open := true; open; {
		select {
		case <-c.work:
		case <-c.found:
			if err := c.learnLimit(); err != nil {
				c.log.Warn("NATS cannot be used", "cause", err)
			}
		case <-c.overflow:
			c.subscriptions.widen()
		case <-check.C:
			c.revive()
			c.retryRefused()
			check.Reset(checkInterval)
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
			c.carryOut(o, data[:o.size])
			data = data[o.size:]
		}
	}
	_ = c.flush() // if the last words are lost, the silence says the same
	c.nats.Load().Close()
}

func (c *conn) carryOut(o order, data []byte) {
	switch o.verb {
	case publish:
		nc := c.nats.Load()
		if err := nc.Publish(o.subject, data); err != nil && nc.IsConnected() {
			c.log.Warn("a message cannot be published", "subject", o.subject, "cause", err)
		}
	case subscribe:
		c.subscriptions.add(o.bus, o.subject)
	case unsubscribe:
		c.subscriptions.remove(o.bus, o.subject)
	case confirm:
		o.done <- c.flush()
	}
}

// flush makes a round trip, after which the library has read every error about what came before.
func (c *conn) flush() error {
	nc := c.nats.Load()
	if !nc.IsConnected() {
		return nats.ErrDisconnected
	}
	return nc.FlushTimeout(patience)
}
