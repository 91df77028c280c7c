package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// serve is the first process.
func serve() error {
	h, err := host.New(nil)
	if err != nil {
		return err
	}
	for i := range *matches {
		s, err := newMatch()
		if err != nil {
			return err
		}
		if _, err := h.Open(strconv.Itoa(i), s); err != nil {
			return err
		}
	}
	l, err := ws.Listen("127.0.0.1:0", nil)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	served := make(chan error)
	go func() { served <- h.Serve(ctx, l) }()

	r, err := measureWithPlayers(h, l.Addr().String())
	stop()
	if err := errors.Join(err, <-served); err != nil {
		return err
	}
	return r.print()
}

func newMatch() (*server.Server, error) {
	s, err := server.New(nil, &server.Options{TickRate: 20, Workers: 1})
	if err != nil {
		return nil, err
	}
	rock, err := s.Define("rock")
	if err != nil {
		return nil, err
	}
	for i := range entitiesPerMatch {
		s.Spawn(rock, geom.Vec3{X: float64(i%20) * 5, Y: float64(i/20) * 5})
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 200})
		return nil
	})
	if *systems {
		err = s.Systems().Add(ecs.System{Name: "nothing", Run: func(ecs.Time) {}})
	}
	return s, err
}

// measureWithPlayers starts the second process. That writes a line when all have joined, and leaves when its input ends.
func measureWithPlayers(h *host.Host, address string) (r report, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	players := exec.Command(self, append(os.Args[1:], "-target", address)...)
	players.Stderr = os.Stderr
	input, err := players.StdinPipe()
	if err != nil {
		return r, err
	}
	output, err := players.StdoutPipe()
	if err != nil {
		return r, err
	}
	if err := players.Start(); err != nil {
		return r, err
	}
	if bufio.NewScanner(output).Scan() {
		time.Sleep(settling)
		r, err = measure(h)
	}
	err = errors.Join(err, input.Close())
	if failure := players.Wait(); failure != nil {
		return r, fmt.Errorf("the players: %w", failure)
	}
	return r, err
}
