package client_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/webtransport"
)

type surrender struct{}

// lossyConn is a dialer, and its latest connection, that loses the next toLose packets that it is given.
type lossyConn struct {
	transport.Conn
	dialer transport.Dialer
	toLose int
}

func (l *lossyConn) Dial() transport.Conn {
	l.Conn = l.dialer.Dial()
	return l
}

func (l *lossyConn) Send(data []byte) error {
	if l.toLose > 0 {
		l.toLose--
		return nil
	}
	return l.Conn.Send(data)
}

func TestCloseReturnsOnceTheServerHasTheCommand(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	declared := schema.Must(schema.Command[surrender]())
	s, err := server.New(declared, &server.Options{Workers: 1, Logger: slog.New(slog.DiscardHandler)})
	check(err)
	handled := make(chan struct{}, 1)
	server.Handle(s, func(*server.Player, surrender) error {
		handled <- struct{}{}
		return nil
	})
	listener, err := webtransport.Listen("127.0.0.1:0", nil)
	check(err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	defer func() {
		stop()
		check(<-served)
	}()

	link := &lossyConn{dialer: webtransport.Dialer(listener.Addr().String(), &webtransport.DialOptions{Required: true})}
	c, err := client.New(declared, link, nil)
	check(err)
	check(c.Connect(ctx))
	link.toLose = 1
	_, err = client.Send(c, surrender{})
	check(err)
	c.Close()
	if len(handled) == 0 {
		t.Error("Close returned before the server had the command")
	}
}
