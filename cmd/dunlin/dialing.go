package main

import (
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/webtransport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// dialingFlags are those of every command that connects to a server.
type dialingFlags struct {
	Transport string `enum:"auto,websocket,webtransport" default:"auto" help:"How to connect: websocket, webtransport, or auto for WebTransport where it is offered and gets through."`
}

func (f dialingFlags) dialer(address string) transport.Dialer {
	if f.Transport == "websocket" {
		return ws.Dialer(address, nil)
	}
	return webtransport.Dialer(address, &webtransport.DialOptions{Required: f.Transport == "webtransport"})
}
