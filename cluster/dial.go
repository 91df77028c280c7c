package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

// largestPayload keeps a message from holding up the others for long.
const largestPayload = 256 << 10

func defaultOptions(name string) []nats.Option {
	return []nats.Option{
		nats.Name(name),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(2 * time.Second),
		nats.FlusherTimeout(patience),
		nats.ReconnectOnFlusherError(),
		nats.ReconnectBufSize(-1), // changes that have waited are of no use
		nats.NoEcho(),             // a world must not count as a listener to its own claim
	}
}

// dial makes a new connection of the library's.
func (c *conn) dial() error {
	nc, err := nats.Connect(c.address, slices.Concat(c.options, []nats.Option{c.watch})...)
	if _, bad := errors.AsType[*url.Error](err); bad {
		// Any part of that error may show a password.
		return errors.New("its URL cannot be read: it must be such as nats://USER:PASSWORD@HOST:PORT, with signs in a password percent-encoded")
	}
	if err != nil {
		return err
	}
	c.nats.Store(nc)
	return c.learnLimit()
}

// learnLimit comes before a connection counts as made. It closes one that is of no use.
func (c *conn) learnLimit() error {
	nc := c.nats.Load()
	if !nc.IsConnected() {
		return nil // the library is still trying
	}
	// An account's limit comes after the handshake, and so has arrived only after one more round trip.
	if err := nc.FlushTimeout(patience); err != nil {
		nc.Close()
		return err
	}
	size := nc.MaxPayload()
	if size < trunk.MinPayload {
		nc.Close()
		return fmt.Errorf("the max_payload of NATS is %d bytes, but must be at least %d", size, trunk.MinPayload)
	}
	c.maxPayload.Store(min(size, largestPayload))
	c.connected.Store(true)
	if !nc.IsConnected() {
		c.connected.Store(false) // it was lost meanwhile
	}
	return nil
}

// watch is the option that follows the state of the connection. It keeps the handlers of the options before it.
func (c *conn) watch(o *nats.Options) error {
	given := *o
	o.ConnectedCB = func(nc *nats.Conn) {
		signal(c.found)
		if given.ConnectedCB != nil {
			given.ConnectedCB(nc)
		}
	}
	o.ReconnectedCB = func(nc *nats.Conn) {
		c.log.Info("NATS is back")
		signal(c.found)
		if given.ReconnectedCB != nil {
			given.ReconnectedCB(nc)
		}
	}
	o.DisconnectedErrCB = func(nc *nats.Conn, err error) {
		if nc == c.nats.Load() {
			c.connected.Store(false)
		}
		if !nc.IsClosed() {
			c.log.Warn("NATS is lost", "cause", err)
		}
		if given.DisconnectedErrCB != nil {
			given.DisconnectedErrCB(nc, err)
		}
	}
	o.AsyncErrorCB = func(nc *nats.Conn, s *nats.Subscription, err error) {
		c.hearError(err)
		if given.AsyncErrorCB != nil {
			given.AsyncErrorCB(nc, s, err)
		}
	}
	return nil
}

// revive replaces a connection that the library has closed, as it does on an error from the server that it does not know.
// One such is a message above a max_payload that has fallen, of which NATS gives no other notice.
func (c *conn) revive() {
	old := c.nats.Load()
	if !old.IsClosed() {
		return
	}
	c.connected.Store(false)
	err := c.dial()
	c.log.Warn("the connection to NATS was closed, and is made again", "cause", old.LastError(), "failure", err)
	if err == nil {
		c.subscriptions.renewAll()
	}
}
