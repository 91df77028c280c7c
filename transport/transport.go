// Package transport defines the connections that servers and clients talk over.
//
// No call blocks. A game loop polls its connections once a tick or frame, so a
// slow peer cannot stall it, and a simulated link runs the same code as a socket.
package transport

import (
	"errors"
	"time"
)

// MinPayload is the packet size, in bytes, that every transport carries.
const MinPayload = 1100

var (
	// ErrClosed is, or is wrapped by, the error of a connection that has ended.
	ErrClosed = errors.New("connection closed")
	// ErrFull means that a packet was not sent because the peer is not keeping up.
	// The connection stays usable.
	ErrFull = errors.New("send queue full")
	// ErrTooLarge means that a packet was not sent because it exceeds MaxPayload.
	ErrTooLarge = errors.New("packet too large")
)

// Info describes a connection. It does not change, except that a Dialer with a choice of
// transports claims the least, and no Remote, until it has chosen: before the first packet arrives.
type Info struct {
	// Reliable is true if every packet that Send accepts arrives once and in order.
	Reliable bool
	// MaxPayload is the largest packet in bytes, at least MinPayload.
	MaxPayload int
	// Remote names the peer, for logs.
	Remote string
	// Identity is who the peer is, if the listener has found that out.
	Identity any
	// Simulated is true if packets travel on a virtual clock, so that nothing is gained by waiting for them.
	Simulated bool
	// Arrival is what a host or a cluster has found out for the server. A wrapper passes it on, and others leave it nil.
	Arrival any
}

// Packet is one received message.
type Packet struct {
	// Data is valid until the next call to Receive. It is nil if nothing has arrived.
	Data []byte
	// Waited is how long ago the packet arrived. Clock synchronisation needs it,
	// since polling would otherwise pass for latency.
	Waited time.Duration
}

// Conn carries packets in both directions. One goroutine at a time may use it.
type Conn interface {
	Info() Info
	// Send queues a copy of a packet that is not empty.
	Send(data []byte) error
	// Receive returns the next packet, or a zero Packet if none is waiting. Once the
	// connection has ended and everything that arrived has been read, it returns the cause.
	Receive() (Packet, error)
	// Close ends the connection, after a bounded attempt to deliver what is queued.
	// Closing twice does nothing.
	Close()
}

// Listener hands a server its new connections.
type Listener interface {
	// Accept returns the next new connection, or nil if none is waiting.
	// It returns an error once the listener has failed or is closed.
	Accept() (Conn, error)
	// Close stops listening. Connections already accepted stay open.
	Close() error
}

// Dialer connects a client to one server, as often as it is asked.
type Dialer interface {
	// Dial returns a connection at once, which connects in the background.
	// Packets sent meanwhile are queued, and Receive reports a failure to connect.
	Dial() Conn
}
