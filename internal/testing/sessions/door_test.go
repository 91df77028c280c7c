package sessions

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// door is a listener that clients dial.
type door struct {
	*sim.Network
	// remote is the address that new connections seem to come from.
	remote atomic.Value
	// cost is how long it takes to find that a connection has no more to read.
	cost atomic.Int64
}

func newDoor(seed uint64) *door {
	d := &door{Network: sim.New(seed)}
	d.remote.Store("192.0.2.1:1000")
	return d
}

func (d *door) Accept() (transport.Conn, error) {
	conn, err := d.Network.Accept()
	if conn == nil {
		return nil, err
	}
	info := conn.Info()
	info.Remote = d.remote.Load().(string)
	return &doorConn{conn, d, info}, nil
}

type doorConn struct {
	transport.Conn
	door *door
	info transport.Info
}

func (c *doorConn) Info() transport.Info { return c.info }

func (c *doorConn) Receive() (transport.Packet, error) {
	packet, err := c.Conn.Receive()
	if cost := c.door.cost.Load(); cost > 0 && packet.Data == nil {
		<-time.After(time.Duration(cost))
	}
	return packet, err
}

// wrapper is what a game might put round a listener. It hides the types of that and of its connections,
// and drops those that come from nowhere.
type wrapper struct {
	transport.Listener
	// sent counts the bytes that have passed through it.
	sent *atomic.Int64
}

func (w wrapper) Accept() (transport.Conn, error) {
	conn, err := w.Listener.Accept()
	if conn == nil {
		return nil, err
	}
	if conn.Info().Remote == "" {
		conn.Close()
		return nil, nil
	}
	return wrappedConn{conn, w.sent}, nil
}

type wrappedConn struct {
	transport.Conn
	sent *atomic.Int64
}

func (c wrappedConn) Send(data []byte) error {
	c.sent.Add(int64(len(data)))
	return c.Conn.Send(data)
}

// wrappedWorld wraps the listener that a host gives to its match.
type wrappedWorld struct {
	host.World
	sent *atomic.Int64
}

func (w wrappedWorld) Serve(ctx context.Context, l transport.Listener) error {
	return w.World.Serve(ctx, wrapper{l, w.sent})
}
