package game

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/web"
)

//go:embed page
var embedded embed.FS

// Serve runs a game and its page at HOST:PORT until ctx is done. It calls ready once it listens.
func Serve(ctx context.Context, address string, o Options, ready func(net.Addr) error) error {
	options := serverOptions()
	options.Logger = o.Logger
	s, err := server.New(Schema, &options)
	if err != nil {
		return err
	}
	g, err := start(s, o)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	page, _ := fs.Sub(embedded, "page") // the compiler has found it
	listener, err := web.Listen(address, http.FileServerFS(page), nil)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	if err := ready(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close(), s.Close())
	}
	s.Listen(lossyListener{listener})
	for ticker := time.Tick(time.Second / tickRate); ctx.Err() == nil && err == nil; <-ticker {
		before := time.Now()
		err = s.Step()
		g.slowest = max(g.slowest, time.Since(before))
	}
	return errors.Join(err, s.Close())
}

// lossyListener has the server treat its WebSockets as datagram links. The page drops and
// reorders packets to show what a bad network does, and those have to be repaired.
type lossyListener struct{ transport.Listener }

func (l lossyListener) Accept() (transport.Conn, error) {
	conn, err := l.Listener.Accept()
	if conn == nil {
		return nil, err
	}
	return lossyConn{conn}, err
}

type lossyConn struct{ transport.Conn }

func (c lossyConn) Info() transport.Info {
	return transport.Info{MaxPayload: transport.MinPayload, Remote: c.Conn.Info().Remote}
}
