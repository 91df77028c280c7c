// Package webtransport carries packets as WebTransport datagrams, so that a lost one holds
// up no other. A server offers it beside WebSocket, and clients fall back to that by themselves.
//
// Its connections are unreliable, and carry transport.MinPayload bytes a packet. Send gives
// transport.ErrFull while more is waiting than the link carries in 50 ms. The last packets
// before Close, even one refused as ErrFull, go again on a stream, and so do arrive.
package webtransport

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/transport"
)

const (
	maxPayload = transport.MinPayload
	// maxReceived is how many packets may wait for Receive. Later ones are lost.
	maxReceived = 1024

	defaultFlushTimeout = 2 * time.Second
)

var (
	errEmpty      = errors.New("webtransport: empty packet")
	errPeerClosed = fmt.Errorf("%w by the peer", transport.ErrClosed)
)

type arrival struct {
	data []byte
	at   time.Time
}

// conn stands between a game loop and the three goroutines of a session. The library's
// calls may block for as long as the peer likes, so only those make them, and closing
// the QUIC connection is what frees them.
type conn struct {
	remote       string
	quic         *quic.Conn
	session      *wt.Session
	flushTimeout time.Duration
	// done is closed once the goroutines have ended.
	done chan struct{}

	mu       sync.Mutex
	writable sync.Cond
	in       fifo[arrival]
	out      outbox
	sleeper  wakeup.Request
	closed   bool        // by Close
	err      error       // why nothing more will arrive
	deadline *time.Timer // set by Close
}

// quicConfig suits one session of datagrams, whose only other stream is the farewell.
func quicConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true,
		MaxIncomingStreams:         2, // the request, and the one in sessionLimits
		MaxIncomingUniStreams:      8,
		InitialStreamReceiveWindow: 32 << 10, MaxStreamReceiveWindow: 32 << 10,
		InitialConnectionReceiveWindow: 64 << 10, MaxConnectionReceiveWindow: 64 << 10,
		// The smallest packets that QUIC allows hold ours, and pass through any tunnel.
		InitialPacketSize: 1200, DisablePathMTUDiscovery: true,
		Tracer: newGauge,
	}
}

// sessionLimits are what a server announces as the WT_INITIAL_MAX_* settings, without which Safari refuses it.
// They allow the largest farewell. Nothing reads the bidirectional stream, but Safari is only known to accept limits above zero.
func sessionLimits() *wt.Config {
	return &wt.Config{
		MaxIncomingStreams:    1,
		MaxIncomingUniStreams: 1,
		MaxIncomingData:       maxFarewell * (2 + maxPayload),
	}
}

func newConn(q *quic.Conn, session *wt.Session, flushTimeout time.Duration) *conn {
	c := &conn{remote: q.RemoteAddr().String(), quic: q, session: session, flushTimeout: flushTimeout, done: make(chan struct{})}
	c.writable.L = &c.mu
	c.out.gauge = q.QlogTrace().(*gauge)
	return c
}

func hangUp(q *quic.Conn) { _ = q.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") }

func (c *conn) Info() transport.Info { return transport.Info{MaxPayload: maxPayload, Remote: c.remote} }

func checkSize(data []byte) error {
	switch {
	case len(data) == 0:
		return errEmpty
	case len(data) > maxPayload:
		return transport.ErrTooLarge
	}
	return nil
}

func (c *conn) Send(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return transport.ErrClosed
	case c.err != nil:
		return c.err
	}
	if err := checkSize(data); err != nil {
		return err
	}
	if !c.out.offer(data, c.quic.ConnectionStats()) {
		return transport.ErrFull
	}
	c.writable.Signal()
	return nil
}

func (c *conn) Receive() (transport.Packet, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return transport.Packet{}, transport.ErrClosed
	case c.in.len() == 0:
		return transport.Packet{}, c.err
	}
	a := c.in.pop()
	return transport.Packet{Data: a.data, Waited: time.Since(a.at)}, nil
}

func (c *conn) Notify(wake func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sleeper.Set(wake, c.in.len() > 0 || c.err != nil || c.closed)
	return true
}

func (c *conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed && c.err == nil {
		c.deadline = time.AfterFunc(c.flushTimeout, func() { hangUp(c.quic) })
	}
	c.closed, c.in = true, fifo[arrival]{}
	c.writable.Signal()
}

// ending reports whether the goroutines will end within flushTimeout.
func (c *conn) ending() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed || c.err != nil
}

// run moves packets until the connection has ended. It returns the cause, unless either end meant it.
func (c *conn) run() (failure error) {
	defer close(c.done)
	var others sync.WaitGroup
	others.Go(c.read)
	others.Go(c.write)

	cause := errPeerClosed
	if err := c.readFarewell(); err != nil && !orderly(err) {
		failure, cause = err, fmt.Errorf("%w: %w", transport.ErrClosed, err)
	}
	c.mu.Lock()
	c.err = cause
	c.sleeper.Wake()
	if c.deadline != nil {
		c.deadline.Stop()
	}
	c.writable.Signal()
	c.mu.Unlock()
	// This also tells a peer that has said farewell that it was heard.
	hangUp(c.quic)
	others.Wait()
	return failure
}

func orderly(err error) bool {
	_, bySession := errors.AsType[*wt.SessionError](err)
	_, byConnection := errors.AsType[*quic.ApplicationError](err)
	return bySession || byConnection
}

func (c *conn) read() {
	for {
		data, err := c.session.ReceiveDatagram(context.Background())
		if err != nil {
			return
		}
		c.deliver(data, maxReceived)
	}
}

func (c *conn) deliver(data []byte, limit int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed && c.err == nil && c.in.len() < limit && checkSize(data) == nil {
		c.in.push(arrival{data, time.Now()})
		c.sleeper.Wake()
	}
}

func (c *conn) write() {
	c.mu.Lock()
	for !c.closed && c.err == nil {
		p := c.out.next()
		if p == nil {
			c.writable.Wait()
			continue
		}
		c.mu.Unlock()
		err := c.session.SendDatagram(p.data)
		if _, ok := errors.AsType[*quic.DatagramTooLargeError](err); ok {
			hangUp(c.quic) // the peer takes less than every transport must carry
		}
		c.mu.Lock()
	}
	farewell, heard := c.out.farewell(), c.err == nil
	c.mu.Unlock()
	if !heard {
		return
	}
	// Errors mean that the session has ended, which run sees for itself.
	if stream, err := c.session.OpenUniStreamSync(c.quic.Context()); err == nil {
		_, _ = stream.Write(farewell)
		_ = stream.Close()
	}
}

// readFarewell waits for the stream with which the peer closes, and delivers its packets.
func (c *conn) readFarewell() error {
	stream, err := c.session.AcceptUniStream(context.Background())
	if err != nil {
		if cause := context.Cause(c.quic.Context()); cause != nil {
			return cause
		}
		return err
	}
	_ = stream.SetReadDeadline(time.Now().Add(c.flushTimeout))
	r := bufio.NewReader(stream)
	for range maxFarewell {
		var size uint16
		if binary.Read(r, binary.LittleEndian, &size) != nil || size > maxPayload {
			break
		}
		data := make([]byte, size)
		if _, err := io.ReadFull(r, data); err != nil {
			break
		}
		c.deliver(data, maxReceived+maxFarewell)
	}
	return nil // however the stream ended, the peer meant to close
}
