// Package cluster spreads a world's players over gateways, on other machines, by way of NATS.
//
// The world publishes its changes once, by region. Each gateway holds connections, follows the regions
// that its players look at, and serves them as the world would. A game changes only its listener:
//
//	l, err := cluster.Listen("nats://localhost:4222", nil)
//	err = s.Serve(ctx, l)
//
// A [Gateway] needs no game code, and the program dunlin-gateway is one. docs/reference/cluster.md is the manual.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// Options configures a world's end of a cluster. The zero value and nil work. It is copied on use.
type Options struct {
	// Match tells the world from the others on the same NATS. Clients give it as their Match.
	Match string
	// Authenticate decides who may join, as that of a host does. It runs here, so gateways need no keys.
	// It takes the place of the Authenticate of the world's host; nil means the host's. Without either, everyone gets in.
	Authenticate func(ctx context.Context, r host.Request) (identity any, err error)
	// NATS holds further options of the connection, such as nats.UserCredentials and nats.RootCAs.
	NATS []nats.Option
	// Logger hears when NATS is lost and found. Nil means slog.Default.
	Logger *slog.Logger
}

// Listen connects to NATS, and returns a listener through which a server gets the players of all gateways.
// Give it to Server.Serve or Server.Listen, not to a host. Each connection that it accepts is a gateway.
//
// The URL may list several servers, with commas between. It is an error if none answers, if NATS refuses
// the subjects of the Match, or if a world of that Match answers. A connection that is lost later is made again.
//
// A world that is paused or cut off cannot answer. If another takes its Match meanwhile, its listener fails once it is back.
func Listen(url string, o *Options) (transport.Listener, error) {
	options := *cmp.Or(o, &Options{})
	if err := (wire.Hello{Match: options.Match}).Check(); err != nil {
		return nil, fmt.Errorf("cluster options: %w", err)
	}
	c, err := connect(url, "dunlin world", options.NATS, options.Logger)
	if err != nil {
		return nil, err
	}
	var authenticate accept.Authenticator
	if options.Authenticate != nil {
		authenticate = func(ctx context.Context, r accept.Request) (any, error) {
			return options.Authenticate(ctx, host.Request(r))
		}
	}
	bus := c.open(options.Match)
	l := &listener{Listener: trunk.Listen(bus, authenticate), conn: c}
	l.name = claimName(options.Match, bus)
	// With nats.RetryOnFailedConnect there may be no connection yet, and the outcome is left to Accept.
	if c.connected.Load() {
		select {
		case <-l.name.decided:
			err = l.name.err()
		case <-time.After(claimTimeout):
			err = errors.New("cluster: NATS has stopped answering")
		}
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// claimTimeout is how long Listen waits to hear whether the match is free.
const claimTimeout = 10 * time.Second

// listener is a world's end of NATS.
type listener struct {
	*trunk.Listener
	conn *conn
	name *name
}

// Match returns the name by which clients ask for the world.
func (l *listener) Match() string { return l.name.match }

// Accept answers gateways only while the world holds its name.
func (l *listener) Accept() (transport.Conn, error) {
	select {
	case <-l.conn.closing:
		return nil, transport.ErrClosed
	default:
	}
	if err := l.name.err(); err != nil || !l.name.held.Load() {
		return nil, err
	}
	return l.Listener.Accept()
}

func (l *listener) Close() error {
	err := l.Listener.Close()
	l.conn.close()
	return err
}
