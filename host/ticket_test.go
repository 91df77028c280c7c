package host_test

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/ticket"
)

var ticketSecret = bytes.Repeat([]byte("s"), 32)

// ticketRig is a host with the matches red and blue, which notes their joins and leaves in order.
type ticketRig struct {
	*rig
	mu    sync.Mutex
	calls []string
}

func newTicketRig(t *testing.T, key any, players int) *ticketRig {
	verify, err := ticket.Verifier(key)
	must(t, err)
	r := &ticketRig{rig: newRig(t, host.Options{Authenticate: func(ctx context.Context, request host.Request) (any, error) {
		if request.Ticket == "the password" {
			return nil, nil
		}
		_, err := verify(ctx, request)
		return "an identity of the game's own", err
	}})}
	note := func(call string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.calls = append(r.calls, call)
	}
	// Red is slow, so that blue would be first if it did not wait.
	for name, rate := range map[string]int{"red": 4, "blue": 50} {
		s, err := server.New(nil, &server.Options{Workers: 1, TickRate: rate, Limits: server.Limits{Players: players}})
		must(t, err)
		s.OnJoin(func(*server.Player) error { note("join " + name); return nil })
		s.OnLeave(func(*server.Player, server.Departure) { note("leave " + name) })
		r.open(name, s)
	}
	return r
}

func (r *ticketRig) sign(key any, c ticket.Claims) string {
	signed, err := ticket.Sign(key, c, time.Hour)
	must(r.t, err)
	return signed
}

func (r *ticketRig) connected() (n int) {
	for _, g := range r.clients {
		if g.err == nil && g.Connected() {
			n++
		}
	}
	return n
}

func TestATicketHasOneSessionTheNewest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newTicketRig(t, ticketSecret, 1)
		o := client.Options{Match: "red", Ticket: r.sign(ticketSecret, ticket.Claims{Match: ticket.Any})}
		older := r.join(o)
		want := []string{"join red"}
		for _, match := range []string{"red", "blue", "blue", "red", "blue"} {
			want = append(want, "leave "+o.Match, "join "+match)
			o.Match = match
			newer := r.join(o)
			newer.holds(t, 0)
			endedAs(t, older.err, client.Kicked, "same ticket")
			older = newer
		}
		r.mu.Lock()
		if !slices.Equal(r.calls, want) {
			t.Errorf("the calls were %v, want %v", r.calls, want)
		}
		r.mu.Unlock()

		// A match that is full of others does not cost it the session that it has.
		r.join(client.Options{Match: "red", Ticket: "the password"})
		endedAs(t, r.join(client.Options{Match: "red", Ticket: o.Ticket}).err, client.Full, "")
		older.holds(t, 0)

		// One that is away learns of its end when it is back, and does not take over.
		older.path.SetDown(true)
		older.path.Cut()
		newer := r.join(o)
		older.path.SetDown(false)
		r.run(5 * time.Second)
		endedAs(t, older.err, client.Kicked, "same ticket")
		newer.holds(t, 0)
	})
}

func TestFiftyJoinsWithOneTicket(t *testing.T) {
	claims := func(sessions any) string {
		signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"aud": "dunlin", "exp": 4e9, "match": "blue", "sessions": sessions}).SignedString(ticketSecret)
		must(t, err)
		return signed
	}
	for shown, want := range map[string]int{claims(nil): 1, claims(3): 3, "the password": 50} {
		synctest.Test(t, func(t *testing.T) {
			r := newTicketRig(t, ticketSecret, 0)
			for range 50 {
				r.dial("127.0.0.1:1", client.Options{Match: "blue", Ticket: shown})
			}
			r.run(3 * time.Second)
			if players := r.Match("blue").Stats().Players; players != want || r.connected() != want {
				t.Errorf("there are %d players and %d connected clients, want %d", players, r.connected(), want)
			}
		})
	}
}

func TestTicketsSignedInOneSecondAreNotConfused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newTicketRig(t, ticketSecret, 0)
		for range 3 {
			r.dial("127.0.0.1:1", client.Options{Match: "blue", Ticket: r.sign(ticketSecret, ticket.Claims{Match: "blue"})})
		}
		if r.run(time.Second); r.connected() != 3 {
			t.Errorf("%d of 3 are connected", r.connected())
		}
	})
}

func TestAnotherFormOfItsSignatureMakesNoOtherTicket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		r := newTicketRig(t, &key.PublicKey, 0)
		signed := r.sign(key, ticket.Claims{Match: "blue"})
		dot, last := strings.LastIndexByte(signed, '.')+1, len(signed)-1
		signature, err := base64.RawURLEncoding.DecodeString(signed[dot:])
		must(t, err)
		s := new(big.Int).SetBytes(signature[32:])
		s.Sub(elliptic.P256().Params().N, s).FillBytes(signature[32:])

		older := r.join(client.Options{Match: "blue", Ticket: signed})
		for _, form := range []string{
			signed[:dot] + base64.RawURLEncoding.EncodeToString(signature),
			fmt.Sprintf("%s%c", signed[:last], signed[last]+1), // the last letter has bits to spare
			signed + "\n",
		} {
			newer := r.join(client.Options{Match: "blue", Ticket: form})
			newer.holds(t, 0)
			endedAs(t, older.err, client.Kicked, "same ticket")
			older = newer
		}
	})
}
