package cluster

import (
	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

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
