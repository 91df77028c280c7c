package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/ws"
)

const (
	// frame is how often a player is updated. Each of the slices of a frame takes its share of them, as real players do not keep step.
	frame, slicesPerFrame = 50 * time.Millisecond, 5
	// startsPerSlice has 200 players start in a second.
	startsPerSlice = 2
	joinTimeout    = 2 * time.Minute
)

// play is the second process. It fails if a player that has joined loses its connection.
func play() error {
	dismissed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends it as well
		close(dismissed)
	}()
	var players []*client.Client
	defer func() { closeAll(players) }()
	began, joined := time.Now(), false
	for turn, turns := 0, time.Tick(frame/slicesPerFrame); ; turn++ {
		select {
		case <-dismissed:
			return nil
		case <-turns:
		}
		for range min(startsPerSlice, *matches-len(players)) {
			p, err := newPlayer(len(players))
			if err != nil {
				return err
			}
			players = append(players, p)
		}
		for i := turn % slicesPerFrame; i < len(players); i += slicesPerFrame {
			if err := players[i].Update(time.Now()); err != nil {
				return err
			}
			if joined && !players[i].Connected() {
				return fmt.Errorf("player %d has lost its connection", i)
			}
		}
		switch {
		case joined:
		case len(players) == *matches && !slices.ContainsFunc(players, lacking):
			joined = true
			fmt.Println("joined")
		case time.Since(began) > joinTimeout:
			return errors.New("not all players have joined in time")
		}
	}
}

// newPlayer returns one that draws nothing, so that this process leaves the server its share of the machine.
func newPlayer(match int) (*client.Client, error) {
	p, err := client.New(nil, ws.Dialer(*target, nil), &client.Options{Match: strconv.Itoa(match)})
	if err != nil {
		return nil, err
	}
	return p, p.Systems().Remove(smooth.SystemName)
}

func lacking(p *client.Client) bool {
	return !p.Connected() || !p.Complete() || p.World().Len() != entitiesPerMatch
}

// closeAll has the players leave side by side, since each waits for the server's answer.
func closeAll(players []*client.Client) {
	var closing sync.WaitGroup
	for _, p := range players {
		closing.Go(p.Close)
	}
	closing.Wait()
}
