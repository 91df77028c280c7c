package server_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func TestBadOptionsNameTheOption(t *testing.T) {
	for want, o := range map[string]server.Options{
		"tick rate":      {TickRate: 1000},
		"band 1":         {Bands: []lod.Band{{Tolerance: 1}, {From: 5, Tolerance: 0.5}}},
		"band 0":         {Bands: []lod.Band{{Tolerance: math.NaN()}}},
		"CellSize":       {CellSize: -1},
		"Budget":         {Budget: -1},
		"Start":          {Start: -time.Second},
		"Limits.Timeout": {Limits: server.Limits{Timeout: time.Millisecond}},
	} {
		if _, err := server.New(nil, &o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestServeOverWebSocketUntilShutdown(t *testing.T) {
	s, err := server.New(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	rock, err := s.Define("rock")
	if err != nil {
		t.Fatal(err)
	}
	for i := range 3000 {
		s.Spawn(rock, geom.V(float64(i), 0))
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: math.Inf(1)})
		return nil
	})
	l, err := ws.Listen("127.0.0.1:0", nil)
	if err != nil {
		t.Fatal(err)
	}
	c, err := client.New(nil, ws.Dialer(l.Addr().String(), nil), nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, l) }()
	err = c.Connect(ctx)
	stop()
	if err = errors.Join(err, <-served); err != nil || c.World().Len() != 3000 {
		t.Fatalf("the client holds %d entities, with the error %v", c.World().Len(), err)
	}
	for frames := time.Tick(time.Millisecond); err == nil; {
		err = c.Update(<-frames)
	}
	if ended, ok := errors.AsType[*client.Ended](err); !ok || ended.Cause != client.Shutdown {
		t.Errorf("the session ended with %v", err)
	}
}

func TestPostRefusesWorkOnlyUntilTheNextStep(t *testing.T) {
	s, err := server.New(nil, &server.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	posted, ran := 0, 0
	for ; posted < 10_000; posted++ {
		if err = s.Post(func() { ran++ }); err != nil {
			break
		}
	}
	if !errors.Is(err, server.ErrBusy) {
		t.Fatalf("after %d functions, the error is %v", posted, err)
	}
	if err := errors.Join(s.Step(), s.Post(func() {}), s.Close()); err != nil || ran != posted {
		t.Errorf("%d of %d functions ran, with the error %v", ran, posted, err)
	}
}
