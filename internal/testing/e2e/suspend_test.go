package e2e

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// A laptop that runs both a server and its client goes to sleep just as the client is dialling again.
func TestASuspendedClientTriesAgainBeforeItGivesUp(t *testing.T) {
	for _, link := range links {
		g := newGame(t, nil)
		c := g.join(link)
		c.Path.SetDown(true)
		c.Path.Cut()
		g.run(time.Second)
		c.Path.SetDown(false)
		c.Path.Stall(true)
		g.run(3 * time.Second)

		c.Paused = true
		c.Drift = 100 // a hundred seconds pass for the client, and one for the server
		g.run(time.Second)
		c.Drift = 0
		c.Path.Cut()
		g.Heal()
		g.run(5 * time.Second)
		if !c.Connected() {
			t.Errorf("it has not resumed: %v", c.Err)
		}
	}
}

func TestOldPacketsDoNotHideASilence(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{Timeout: time.Minute}}})
	c := g.join(sim.TCP())
	c.Paused = true
	g.run(time.Second)
	c.Path.Stall(true)
	g.run(30 * time.Second)
	c.Paused = false
	g.run(tick)
	if c.Connected() || c.Err != nil {
		t.Errorf("after 30 s of silence it is not dialling again: %v", c.Err)
	}
}
