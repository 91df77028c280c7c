package sessions

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// admitting lets one session in with a ticket. Its identity is the request.
func admitting(ticket string) func(context.Context, host.Request) (any, error) {
	return func(ctx context.Context, r host.Request) (any, error) {
		if r.Ticket != ticket {
			return nil, errors.New("not on the list")
		}
		host.LimitSessions(ctx, ticket, 1)
		return r, nil
	}
}

func trunkAdmitting(ticket string) accept.Authenticator {
	return func(ctx context.Context, r accept.Request) (any, error) {
		return admitting(ticket)(ctx, host.Request(r))
	}
}

func (r *rig) identity() (identity any) {
	r.inGame(func() { identity = r.server.Players()[0].Identity() })
	return identity
}

func TestAHostsCheckGuardsEveryWayIn(t *testing.T) {
	for _, wrapped := range []bool{false, true} {
		t.Run(fmt.Sprint("wrapped=", wrapped), func(t *testing.T) {
			eachWay(t, hosted, func(t *testing.T, w way) {
				r := start(t, w, options{host: host.Options{Authenticate: admitting("ada")}, wrapped: wrapped})
				r.dial(r.front, "").ends(client.Refused, "not on the list")
				r.dial(r.front, "eve").ends(client.Refused, "not on the list")
				r.join(r.front, "ada")
				if got, want := r.identity(), (host.Request{Match: matchName, Ticket: "ada", Remote: "192.0.2.1:1000"}); got != want {
					t.Errorf("the check was asked %+v, want %+v", got, want)
				}
				if got := r.host.Stats().Refusals["ticket"]; got != 2 {
					t.Errorf("the host counts %d refused tickets", got)
				}
				r.saw(1)
			})
		})
	}
}

func TestAListenersOwnCheckTakesThePlaceOfTheHosts(t *testing.T) {
	eachWay(t, relayed, func(t *testing.T, w way) {
		r := start(t, w, options{host: host.Options{Authenticate: admitting("ada")}, trunkCheck: trunkAdmitting("bob")})
		r.dial(r.gateway, "ada").ends(client.Refused, "not on the list")
		r.join(r.gateway, "bob")
		if got, want := r.identity(), (host.Request{Match: busName, Ticket: "bob", Remote: "192.0.2.1:1000"}); got != want {
			t.Errorf("the check was asked %+v, want %+v", got, want)
		}
		if w.hosted {
			r.dial(r.direct, "bob").ends(client.Refused, "not on the list")
		}
		r.join(r.direct, "ada")
		r.saw(2)
	})
}

func TestATicketHasOneSessionByAllWays(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		for _, trunkCheck := range []accept.Authenticator{nil, trunkAdmitting("ada")} {
			// The world is full, so each gets in only in place of the last.
			r := start(t, w, options{host: host.Options{Authenticate: admitting("ada")}, trunkCheck: trunkCheck, limits: server.Limits{Players: 1}})
			older := r.join(r.front, "ada")
			for _, d := range []*door{r.direct, r.front, r.front} {
				newer := r.join(d, "ada")
				older.ends(client.Kicked, "same ticket")
				older = newer
			}
			r.saw(4, server.Kicked, server.Kicked, server.Kicked)
		}
	})
}

func TestATicketIsNotCheckedAgainOnResuming(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		uses := make(chan bool, 1)
		r := start(t, w, options{host: host.Options{Authenticate: func(context.Context, host.Request) (any, error) {
			select {
			case uses <- true:
				return "ada", nil
			default:
				return nil, errors.New("used up")
			}
		}}})
		p := r.join(r.front, "once")
		p.move(r.front, sim.Perfect())
		p.plays()
		r.dial(r.front, "once").ends(client.Refused, "used up")
		if got := r.identity(); got != "ada" || p.dials != 2 {
			t.Errorf("after %d dials, the player is %v", p.dials, got)
		}
	})
}

func TestACheckThatHangsHoldsUpNobodyElse(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		r := start(t, w, options{host: host.Options{Handshake: 3 * time.Second, Authenticate: func(_ context.Context, r host.Request) (any, error) {
			if r.Ticket == "slow" {
				<-t.Context().Done()
			}
			return nil, nil
		}}})
		slow := r.dial(r.front, "slow")
		r.join(r.front, "quick")
		check(t, slow.err)
		slow.ends(client.TimedOut, "took too long")
		r.saw(1)
	})
}
