// Package ws carries packets over WebSocket, one in each binary message.
//
// Connections are reliable and carry up to 64 KiB a packet. A text, empty or larger
// message ends the connection. Each direction queues at most 1,024 packets: with 1 MiB
// waiting to be sent, Send gives transport.ErrFull, and with 256 KiB waiting to be
// received, the socket is not read until there is room.
package ws

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/internal/base/address"
	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/transport"
)

const (
	maxQueuedPackets = 1024
	maxSendBytes     = 1 << 20
	maxReceiveBytes  = 256 << 10

	defaultFlushTimeout = 2 * time.Second
	hurriedFlushTimeout = 100 * time.Millisecond
)

var errEmpty = errors.New("ws: empty packet")

// conn is the pair of queues between a game loop and a socket's two goroutines.
type conn struct {
	remote       string
	flushTimeout time.Duration
	received     *message // lent out by the last Receive
	// On a server, closing bounds the connections that take their time to end, and delivered
	// is the bytes that messages account for since the stream was last read.
	closing   *address.Counter
	delivered atomic.Int64
	// direct is set on a server whose socket Send can write to by itself.
	direct *directWriter

	// alive ends when the socket is closed, or is to be dropped without further ceremony.
	alive context.Context
	abort context.CancelFunc

	mu              sync.Mutex
	writable, space sync.Cond // wake the writer and the reader
	in, out         queue
	sleeper         wakeup.Request
	connected       bool
	writing         bool  // the writer has a packet to finish that is in no queue
	closed          bool  // by Close
	readErr         error // why nothing more will arrive
	writeErr        error // why nothing more can be sent
	status          websocket.StatusCode
	deadline        *time.Timer // for ending in good order; nil until the end begins
	leaveClosing    func()
}

func newConn(remote string, flushTimeout time.Duration) *conn {
	c := &conn{
		remote:       remote,
		flushTimeout: orDefault(flushTimeout, defaultFlushTimeout),
		status:       websocket.StatusNormalClosure,
	}
	c.alive, c.abort = context.WithCancel(context.Background())
	c.writable.L, c.space.L = &c.mu, &c.mu
	return c
}

func orDefault[T int | time.Duration](v, fallback T) T {
	if v > 0 {
		return v
	}
	return fallback
}

func (c *conn) Info() transport.Info {
	return transport.Info{Reliable: true, MaxPayload: maxPayload, Remote: c.remote}
}

func (c *conn) Send(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return transport.ErrClosed
	case c.readErr != nil:
		return c.readErr
	case c.writeErr != nil:
		return c.writeErr
	case len(data) == 0:
		return errEmpty
	case len(data) > maxPayload:
		return transport.ErrTooLarge
	case !c.out.fits(len(data), maxSendBytes):
		return transport.ErrFull
	}
	if !c.sendDirectly(data) {
		c.out.push(newMessage(data))
		c.writable.Signal()
	}
	return nil
}

// sendDirectly reports whether the socket has taken a packet, or the start of it. The caller holds mu.
func (c *conn) sendDirectly(data []byte) bool {
	if c.direct == nil || c.writing || c.out.count > 0 {
		return false
	}
	begun, finished := c.direct.tryMessage(data)
	if begun && !finished {
		c.writing = true
		c.writable.Signal()
	}
	return begun
}

func (c *conn) Receive() (transport.Packet, error) {
	if c.received != nil {
		c.received.free()
		c.received = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return transport.Packet{}, transport.ErrClosed
	}
	m := c.in.pop()
	if m == nil {
		return transport.Packet{}, c.readErr
	}
	c.space.Signal()
	c.received = m
	return transport.Packet{Data: m.data, Waited: time.Since(m.arrived)}, nil
}

func (c *conn) Notify(wake func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sleeper.Set(wake, c.in.count > 0 || c.readErr != nil || c.closed)
	return true
}

func (c *conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed, c.in = true, queue{}
	if !c.connected && c.out.count == 0 {
		c.abort() // nothing to deliver, so no reason to finish dialling
	}
	c.beginEnd()
}

// fail records that nothing more will arrive, and the status to tell the peer.
func (c *conn) fail(status websocket.StatusCode, cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readErr = ended(cause)
	c.sleeper.Wake()
	if !c.closed {
		c.status, c.out = status, queue{}
	}
	c.beginEnd()
}

// beginEnd gives the goroutines a bounded time to finish. The caller holds mu.
func (c *conn) beginEnd() {
	if c.deadline == nil {
		timeout := c.flushTimeout
		if c.closing != nil {
			if c.leaveClosing = c.closing.Enter(address.Source(address.Parse(c.remote))); c.leaveClosing == nil {
				timeout = min(timeout, hurriedFlushTimeout)
			}
		}
		c.deadline = time.AfterFunc(timeout, c.abort)
	}
	c.writable.Signal()
	c.space.Signal()
}

// finish follows fail, as the last act of the last goroutine.
func (c *conn) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline.Stop()
	if c.abort(); c.leaveClosing != nil {
		c.leaveClosing()
	}
}

func (c *conn) ending() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.deadline != nil
}

// ended returns the error of a connection that has ended for a cause.
func ended(cause error) error {
	var bye websocket.CloseError
	switch {
	case errors.Is(cause, errHungUp):
		cause = errHungUp
	case !errors.As(cause, &bye):
	case bye.Code == websocket.StatusNormalClosure:
		return fmt.Errorf("%w by the peer", transport.ErrClosed)
	default:
		return fmt.Errorf("%w by the peer with WebSocket status %d %q", transport.ErrClosed, bye.Code, bye.Reason)
	}
	return fmt.Errorf("%w: %w", transport.ErrClosed, cause)
}
