package game

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"

	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

//go:embed page
var embedded embed.FS

// Page returns a handler, safe to share, for the game's page. It is built from web/demo.
func Page() http.Handler {
	page, _ := fs.Sub(embedded, "page") // the compiler has found it
	return http.FileServerFS(page)
}

// New returns a game that is ready to serve.
func New(o Options) (*Game, error) {
	options := serverOptions()
	options.Logger = o.Logger
	s, err := server.New(Schema, &options)
	if err != nil {
		return nil, err
	}
	g, err := start(s, o)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return g, nil
}

// Serve runs the game in real time until ctx is done, as Server.Serve does.
func (g *Game) Serve(ctx context.Context, l transport.Listener) error {
	return g.server.Serve(ctx, lossyListener{l})
}

// Server returns the game's server, to record it.
func (g *Game) Server() *server.Server { return g.server }

// Stats returns the server's figures. It is safe to call from any goroutine.
func (g *Game) Stats() server.Stats { return g.server.Stats() }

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
	info := c.Conn.Info()
	info.Reliable, info.MaxPayload = false, transport.MinPayload
	return info
}
