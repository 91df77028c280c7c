package webtransport

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// maxEarly is how many packets may wait for a transport to be chosen.
const maxEarly = 16

// laterConn is a connection whose transport is still being chosen. Until then it
// promises only what every transport does.
type laterConn struct {
	abort        context.CancelFunc
	flushTimeout time.Duration

	mu     sync.Mutex
	chosen transport.Conn
	err    error // why there will be none, or that Close came first
	early  [][]byte
}

func connectLater(connect func(context.Context) (transport.Conn, error), flushTimeout time.Duration) *laterConn {
	ctx, abort := context.WithCancel(context.Background())
	c := &laterConn{abort: abort, flushTimeout: flushTimeout}
	go func() {
		defer abort()
		c.settle(connect(ctx))
	}()
	return c
}

func (c *laterConn) settle(chosen transport.Conn, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.err, c.early = fmt.Errorf("%w: %w", transport.ErrClosed, err), nil
		return
	}
	for _, data := range c.early {
		_ = chosen.Send(data) // a reliable one fails only by ending, which Receive tells
	}
	if c.err != nil {
		chosen.Close()
	}
	c.chosen, c.early = chosen, nil
}

func (c *laterConn) Info() transport.Info {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chosen != nil {
		return c.chosen.Info()
	}
	return transport.Info{MaxPayload: maxPayload}
}

func (c *laterConn) Send(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.chosen != nil:
		return c.chosen.Send(data)
	case c.err != nil:
		return c.err
	// A client repeats itself while it hears nothing, and the first copy has yet to go.
	case slices.ContainsFunc(c.early, func(sent []byte) bool { return slices.Equal(sent, data) }):
		return nil
	}
	if err := checkSize(data); err != nil {
		return err
	}
	if len(c.early) == maxEarly {
		return transport.ErrFull
	}
	c.early = append(c.early, slices.Clone(data))
	return nil
}

func (c *laterConn) Receive() (transport.Packet, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chosen != nil {
		return c.chosen.Receive()
	}
	return transport.Packet{}, c.err
}

func (c *laterConn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.chosen != nil:
		c.chosen.Close()
	case c.err != nil:
	case len(c.early) == 0:
		c.err = transport.ErrClosed
		c.abort()
	default:
		c.err = transport.ErrClosed
		time.AfterFunc(c.flushTimeout, c.abort)
	}
}
