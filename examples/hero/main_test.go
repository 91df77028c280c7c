package main

import (
	"errors"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const want = `in the frame of the key, the hero has moved: on screen true, on the server false
corrections after a run of 10 m: 0
corrections after a push of 2.0 m: 1, at most 0.2 m in a frame
the server sees a hit at 18 m, though the zombie is 1 m further on
the zombie is destroyed
`

func TestOutput(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil || out.String() != want {
		t.Fatalf("it gave %v, and printed\n%swant\n%s", err, &out, want)
	}
}

func TestAHeroLeavesWithItsPlayer(t *testing.T) {
	h, err := dunlintest.New(gameSchema, nil)
	if err != nil {
		t.Fatal(err)
	}
	c, err := h.Join(sim.Perfect(), nil)
	if err := errors.Join(err, setUp(h.Server, 0, log.Default()), h.Run(time.Second)); err != nil {
		t.Fatal(err)
	}
	hero := c.Player.Hero()
	c.Close()
	if err := h.Run(time.Second); err != nil || hero.IsZero() || h.Server.World().Alive(hero) {
		t.Errorf("it gave %v, and the hero %v is still there", err, hero)
	}
}
