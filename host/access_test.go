package host_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

func TestAuthentication(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		r := newRig(t, host.Options{Authenticate: func(ctx context.Context, r host.Request) (any, error) {
			switch calls.Add(1); r.Ticket {
			case "secret-good":
				return "ada in " + r.Match + " from " + r.Remote, nil
			case "secret-slow":
				<-ctx.Done()
				<-time.After(time.Second)
				return "too late", nil
			case "secret-panic":
				panic("cannot read " + r.Ticket)
			}
			return nil, fmt.Errorf("%s is not known", r.Ticket)
		}})
		s, identities := world(t, 1), make(chan any, 10)
		s.OnJoin(func(p *server.Player) error {
			identities <- p.Identity()
			return nil
		})
		r.open("red", s)

		slow := r.dial("192.0.2.1:1", client.Options{Match: "red", Ticket: "secret-slow", Timeout: time.Minute})
		g := r.join(client.Options{Match: "red", Ticket: "secret-good"})
		g.holds(t, 1)
		endedAs(t, r.join(client.Options{Match: "red", Ticket: "secret-bad"}).err, client.Refused, "is not known")
		endedAs(t, r.join(client.Options{Match: "none", Ticket: "secret-bad"}).err, client.Refused, "is not known")
		endedAs(t, r.join(client.Options{Match: "red", Ticket: "secret-panic"}).err, client.Refused, "could not be checked")
		before := calls.Load()
		g.path.Cut()
		r.run(10 * time.Second)
		g.holds(t, 1)
		endedAs(t, slow.err, client.TimedOut, "took too long")

		if got := <-identities; got != "ada in red from 127.0.0.1:1" || len(identities) > 0 || calls.Load() != before {
			t.Errorf("%v and %d others joined, and the resume took %d checks", got, len(identities), calls.Load()-before)
		}
		if log := r.log.String(); strings.Contains(log, "secret-") || !strings.Contains(log, "cannot read [ticket]") {
			t.Errorf("the log is:\n%s", log)
		}
	})
}

// answer sends one packet on a new connection, and returns the bye that comes back.
func (r *rig) answer(packet []byte, within time.Duration) *wire.Bye {
	conn := r.path("127.0.0.1:1").Dial()
	defer conn.Close()
	_ = conn.Send(packet) // an empty one stands for silence
	r.run(within)
	reply, _ := conn.Receive()
	return wire.ParseBye(reply.Data)
}

func TestAMadeUpTokenOpensNothingAndTellsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, host.Options{Authenticate: func(context.Context, host.Request) (any, error) { return nil, transport.ErrClosed }})
		m := r.open("red", world(t, 1))
		for _, match := range []string{"red", "blue"} {
			bye := r.answer(wire.Hello{Version: wire.Version, Token: wire.Token{1}, Match: match}.Append(nil), time.Second)
			if bye == nil || *bye != wire.UnknownSession {
				t.Errorf("for %s, the answer is %v", match, bye)
			}
		}
		if bye := r.answer(nil, 12*time.Second); bye == nil || bye.Code != wire.TimedOut {
			t.Errorf("to silence, the answer is %v", bye)
		}
		if m.Stats().Players != 0 || r.Stats().Connections != 0 {
			t.Errorf("%d players and %d connections are left", m.Stats().Players, r.Stats().Connections)
		}
	})
}

func TestLimitsOnConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, host.Options{Connections: 6, PerAddress: 2})
		r.open("", world(t, 1))
		from := func(remote string) *guest {
			g := r.dial(remote, client.Options{})
			r.run(500 * time.Millisecond)
			return g
		}
		first := from("[2001:db8::1]:1")
		from("[2001:db8::2]:1").holds(t, 1)
		r.run(time.Minute)
		endedAs(t, from("[2001:db8::3]:1").err, client.Full, "this address")
		first.Close()
		r.run(time.Second)
		from("[2001:db8::3]:1").holds(t, 1)

		for range 2 {
			g := from("192.0.2.1:1")
			g.holds(t, 1)
			g.Close()
		}
		endedAs(t, from("192.0.2.1:2").err, client.Full, "this address")
		r.run(10 * time.Second)
		from("192.0.2.1:3").holds(t, 1)

		for range 3 {
			from("127.0.0.1:1").holds(t, 1)
		}
		for range 200 {
			r.dial("192.0.2.2:1", client.Options{})
		}
		endedAs(t, from("192.0.2.3:1").err, client.Full, "the limit is 6 connections")
		got, lines := r.Stats().Refusals, strings.Count(r.log.String(), "\n")
		if got["address"] != 2 || got["connections"] != 201 || lines > 10 {
			t.Errorf("%d lines were logged for the refusals %v", lines, got)
		}
	})
}

// FuzzHandshake has a host take two packets on a new connection. Without a ticket, none makes a player.
func FuzzHandshake(f *testing.F) {
	join := []byte("\x00\x00\x00\xc0\x09\x05\x00\x00\x00\x00\x00\x00\x00\x00")
	f.Add(wire.Hello{Version: wire.Version}.Append(nil), join)
	f.Add(wire.Hello{Version: wire.Version, Match: "red", Ticket: "x.y.z"}.Append(nil), join)
	f.Add(wire.Hello{Version: wire.Version, Token: wire.Token{7}}.Append(nil), wire.Hello{Version: wire.Version}.Append(nil))
	f.Add(join, []byte("DNLN\x02\x00"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, host.Options{Handshake: 100 * time.Millisecond, Authenticate: func(context.Context, host.Request) (any, error) {
				return nil, transport.ErrClosed
			}})
			m := r.open("", world(t, 0))
			conn := r.path("192.0.2.1:1").Dial()
			_, _, _ = conn.Send(first), conn.Send(second), conn.Send(join)
			r.run(300 * time.Millisecond)
			if m.Stats().Players != 0 || r.Stats().Connections != 0 || r.Stats().FailedMatches != 0 {
				t.Errorf("%d players are left, with %+v", m.Stats().Players, r.Stats())
			}
		})
	})
}

func TestAResumeOutwaitsALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, host.Options{PerAddress: 4})
		r.open("", world(t, 1))
		for range 4 {
			r.dial("192.0.2.1:1", client.Options{})
		}
		r.run(time.Second)
		for _, g := range r.clients {
			g.path.Cut()
		}
		r.run(25 * time.Second)
		for _, g := range r.clients {
			g.holds(t, 1)
		}
		if r.Stats().Refusals["address"] == 0 {
			t.Error("no resume met the limit")
		}
	})
}
