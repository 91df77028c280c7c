package e2e

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAReturningClientHasThePlayerAndItsSecrets(t *testing.T) {
	g := newGame(t, nil)
	left, returns := g.departures(), 0
	g.Server.OnReturn(func(*server.Player) { returns++ })
	join := func(key byte, payload string) *dunlintest.Client {
		c := g.dial(sim.Bad(), &client.Options{Key: [16]byte{key}, Payload: []byte(payload)})
		g.until(c.Complete)
		return c
	}
	old := join(1, "first")
	old.Player.Join(old.Player.Self())
	mine := g.spawn(0, 0, old.Player.Self(), audience.Secret{})
	g.converge()

	old.Path.SetDown(true)
	old.Paused = true
	fresh, other := join(1, "second"), join(2, "")
	g.run(time.Second)
	if fresh.Player != old.Player || string(fresh.Player.Payload()) != "second" || returns != 1 || len(*left) > 0 {
		t.Errorf("after %d returns and the departures %v, the new client has another player, or the old payload", returns, *left)
	}
	if g.copyOf(fresh, mine).IsZero() || !g.copyOf(other, mine).IsZero() || other.Player.Self() == fresh.Player.Self() {
		t.Error("the secret should be the returning player's alone")
	}

	restarted := newGame(t, nil)
	again := restarted.dial(sim.Perfect(), &client.Options{Key: [16]byte{1}})
	if restarted.until(again.Complete); again.Player.Self() != fresh.Player.Self() {
		t.Error("the same key is another Self on another server")
	}
}
