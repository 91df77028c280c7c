package e2e

import (
	"bytes"
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/ticket"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestATicketHasOneSessionThroughGatewaysOfAFullWorld(t *testing.T) {
	synctest.Test(t, aTicketHasOneSession)
}

func aTicketHasOneSession(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{Players: 1}}})
	key := bytes.Repeat([]byte("k"), 32)
	verify, err := ticket.Verifier(key)
	g.must(err)
	g.useGateways(2, 1).authenticate(func(ctx context.Context, r accept.Request) (any, error) { return verify(ctx, host.Request(r)) })
	sign := func() *client.Options {
		signed, err := ticket.Sign(key, ticket.Claims{}, time.Hour)
		g.must(err)
		return &client.Options{Ticket: signed}
	}
	var calls []string
	g.Server.OnJoin(func(*server.Player) error { calls = append(calls, "join"); return nil })
	g.Server.OnLeave(func(*server.Player, server.Departure) { calls = append(calls, "leave") })

	mine := sign()
	older := g.dial(sim.Perfect(), mine)
	g.run(time.Second)
	endOf(t, g, g.dial(sim.Perfect(), sign()), client.Full, "1 players")
	for range 2 {
		newer := g.dial(sim.Perfect(), mine)
		endOf(t, g, older, client.Kicked, "same ticket")
		g.run(time.Second)
		older = newer
	}
	if want := []string{"join", "leave", "join", "leave", "join"}; !slices.Equal(calls, want) || !older.Connected() {
		t.Errorf("the calls were %v, and the newest client's error is %v", calls, older.Err)
	}
}
