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
