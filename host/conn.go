package host

import (
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// conn is a connection with the hello that the host has read put back, and with the identity that it has found.
type conn struct {
	transport.Conn
	info  transport.Info
	hello []byte
	pass  accept.Pass
}

// Pass implements accept.Conn.
func (c *conn) Pass() accept.Pass { return c.pass }

func (c *conn) Info() transport.Info { return c.info }

func (c *conn) Receive() (transport.Packet, error) {
	if hello := c.hello; hello != nil {
		c.hello = nil
		return transport.Packet{Data: hello}, nil
	}
	return c.Conn.Receive()
}
