package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/webtransport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// dialingFlags are those of every command that connects to a server.
type dialingFlags struct {
	Transport string `enum:"auto,websocket,webtransport" default:"auto" placeholder:"KIND" help:"How to connect: websocket or webtransport; ${default} by default, for WebTransport where it is offered and gets through."`
	Match     string `placeholder:"NAME" help:"Which match, on a host that runs several. A ticket is taken from DUNLIN_TICKET."`
	Build     uint32 `default:"4294967295" placeholder:"NUMBER" help:"Which build of its client to pass for, to a game that turns some away; by default the newest there can be."`
}

// Validate is kong's hook for flags that have been read.
func (f dialingFlags) Validate() error {
	if err := (&wire.Hello{Match: f.Match}).Check(); err != nil {
		return fmt.Errorf("--match: %w", err)
	}
	return nil
}

// ticketVariable is in the environment since other users can read a command line.
const ticketVariable = "DUNLIN_TICKET"

func (f dialingFlags) joining() client.Options {
	return client.Options{Build: f.Build, Match: f.Match, Ticket: strings.TrimSpace(os.Getenv(ticketVariable))}
}

func (f dialingFlags) dialer(address string) transport.Dialer {
	if f.Transport == "websocket" {
		return ws.Dialer(address, nil)
	}
	// quic-go warns of small socket buffers, which only a server need mind.
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true") // it fails only for a bad name
	return webtransport.Dialer(address, &webtransport.DialOptions{Required: f.Transport == "webtransport"})
}
