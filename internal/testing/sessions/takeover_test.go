package sessions

import (
	"context"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
)

func TestANewClientTakesOverThePlayerOfItsKeyInAFullGame(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r, key := start(t, w, options{limits: server.Limits{Players: 1}}), [16]byte{7}
		old := r.dialWithKey(r.front, "", key)
		old.plays()
		old.play(time.Second)
		r.dialWithKey(r.front, "", [16]byte{8}).ends(client.Full, "1 players")

		fresh := r.dialWithKey(r.front, "", key)
		fresh.plays()
		old.ends(client.Kicked, "joined again")
		fresh.play(time.Second)
		fresh.heardAll()
		r.saw(1)
	})
}

func TestATicketForOneSessionAllowsATakeoverAndNoSecondPlayer(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		once := func(ctx context.Context, r host.Request) (any, error) {
			host.LimitSessions(ctx, r.Ticket, 1)
			return r.Ticket, nil
		}
		r, key := start(t, w, options{host: host.Options{Authenticate: once}}), [16]byte{7}
		old := r.dialWithKey(r.front, "ada", key)
		old.plays()
		fresh := r.dialWithKey(r.front, "ada", key)
		fresh.plays()
		old.ends(client.Kicked, "joined again")
		r.saw(1)

		r.dialWithKey(r.front, "ada", [16]byte{8}).plays()
		fresh.ends(client.Kicked, "ticket")
	})
}
