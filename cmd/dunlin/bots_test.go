package main

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/tooling/bots"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/ticket"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func TestBotsShowTheirTicketAndRoam(t *testing.T) {
	key := []byte(strings.Repeat("k", 32))
	verify, err := ticket.Verifier(key)
	must(t, err)
	h, err := host.New(&host.Options{Authenticate: verify, Logger: (&serving{}).Logger(console{Log: t.Output()})})
	must(t, err)
	s, err := server.New(nil, &server.Options{Workers: 1})
	must(t, err)
	rock, err := s.Define("rock")
	must(t, err)
	for i := range 20 {
		s.Spawn(rock, geom.V(float64(i+10), 0))
	}
	s.OnJoin(func(p *server.Player) error { p.See(server.View{Radius: 100, Roam: 100}); return nil })
	var roamed atomic.Bool
	must(t, s.Systems().Add(ecs.System{Name: "spy", Run: func(ecs.Time) {
		for _, p := range s.Players() {
			roamed.CompareAndSwap(false, p.Views(nil)[0].Center.X >= 10)
		}
	}}))
	_, err = h.Open("red", s)
	must(t, err)
	l, err := ws.Listen(":0", nil)
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- h.Serve(ctx, l) }()
	defer func() { stop(); must(t, <-served) }()

	args := []string{"bots", l.Addr().String(), "--count", "5", "--match", "red"}
	if status, out, log := dunlin(t, args...); status != cli.Failed || !strings.Contains(out, "5, refused") || !strings.Contains(log, "needs a ticket") {
		t.Errorf("without a ticket, it ends with %d, %q and %q", status, out, log)
	}

	signed, err := ticket.Sign(key, ticket.Claims{Match: "red", Sessions: 5}, time.Hour)
	must(t, err)
	t.Setenv(ticketVariable, signed)
	p := start(t, append(args, "--json")...)
	for line := ""; !roamed.Load() || !strings.Contains(line, "5 of 5 connected, 0 ended  20 entities each"); {
		line = p.line(p.log)
	}
	p.interrupt()
	var r bots.Report
	must(t, json.Unmarshal([]byte(p.line(p.out)), &r))
	if <-p.done; p.status != cli.Done || r.Joined != 5 || r.Bytes < 5*20 || r.Redials != 0 {
		t.Errorf("it ends with %d and %+v", p.status, r)
	}
}
