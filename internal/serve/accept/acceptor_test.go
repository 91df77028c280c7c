package accept

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// peer is both kinds of connection to a caller. It keeps how it was closed.
type peer struct {
	remote string
	unread []byte
	bye    *wire.Bye
	closed bool
}

func (p *peer) Info() transport.Info {
	return transport.Info{Reliable: true, Remote: p.remote}
}

func (p *peer) Send(packet []byte) error {
	p.bye = wire.ParseBye(packet)
	return nil
}

func (p *peer) Receive() (packet transport.Packet, _ error) {
	packet.Data, p.unread = p.unread, nil
	return packet, nil
}

func (p *peer) Close() { p.closed = true }

func (p *peer) wasTold(t *testing.T, code wire.Code, text string) {
	t.Helper()
	if !p.closed || p.bye == nil || p.bye.Code != code || !strings.Contains(p.bye.Text, text) {
		t.Errorf("closed: %v, with %v; want %v and %q", p.closed, p.bye, code, text)
	}
}

type relay struct {
	peer
	check Authenticator
}

func (r *relay) Close(bye *wire.Bye)          { r.bye, r.closed = bye, true }
func (r *relay) Authenticator() Authenticator { return r.check }

type listener struct {
	waiting []transport.Conn
	err     error
	closed  bool
}

func (l *listener) Accept() (conn transport.Conn, _ error) {
	if len(l.waiting) > 0 {
		conn, l.waiting = l.waiting[0], l.waiting[1:]
	}
	return conn, l.err
}

func (l *listener) Close() error {
	l.closed = true
	return nil
}

// fixture is an acceptor that keeps those whom it admits.
type fixture struct {
	Acceptor
	listener listener
	admitted []*Caller
	log      strings.Builder
	began    time.Time
}

func newFixture(gate *Gate) *fixture {
	f := &fixture{began: time.Now()}
	gate.Handshake, gate.Log = time.Second, slog.New(slog.NewTextHandler(&f.log, nil))
	f.Acceptor = Acceptor{Gate: gate, Listeners: []transport.Listener{&f.listener}, Route: func(c *Caller) *Refusal {
		f.admitted = append(f.admitted, c)
		return nil
	}}
	return f
}

func (f *fixture) run(span time.Duration) {
	for range span / (10 * time.Millisecond) {
		_ = f.Poll(time.Since(f.began)) // these listeners do not fail
		<-time.After(10 * time.Millisecond)
	}
}

func (f *fixture) connect(remote string, first []byte) *peer {
	p := &peer{remote: remote, unread: first}
	f.listener.waiting = append(f.listener.waiting, p)
	f.run(30 * time.Millisecond)
	return p
}

func hello(ticket string) []byte {
	return wire.Hello{Version: wire.Version, Match: "asked", Ticket: ticket}.Append(nil)
}

func resuming() []byte { return wire.Hello{Version: wire.Version, Token: wire.Token{1}}.Append(nil) }

func TestOnlyATimelyHelloGetsIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(new(Gate))
		f.connect("", []byte("GET /")).wasTold(t, wire.Malformed, "must be a hello")
		f.connect("", wire.Hello{Version: wire.Version + 1}.Append(nil)).wasTold(t, wire.Mismatch, "version")
		silent, late := f.connect("", nil), f.connect("", nil)
		f.run(800 * time.Millisecond)
		late.unread = hello("")
		if f.Pending() != 2 {
			t.Errorf("%d are pending before their time is up", f.Pending())
		}
		f.run(200 * time.Millisecond)
		silent.wasTold(t, wire.TimedOut, "no hello")
		if _, refusals := f.Gate.Stats(); len(f.admitted) != 1 || late.closed || f.Pending() != 0 || refusals["handshake"] != 3 {
			t.Errorf("%d are admitted and %d pending, with the refusals %v", len(f.admitted), f.Pending(), refusals)
		}
	})
}

func TestATicketIsCheckedAndKeptSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(&Gate{Authenticate: func(ctx context.Context, r Request) (any, error) {
			switch r.Ticket {
			case "secret-wrong":
				return nil, errors.New(r.Ticket + " is unknown")
			case "secret-panic":
				panic(r.Ticket)
			}
			SetPass(ctx, Pass{r.Ticket, 2})
			return r.Match, nil
		}})
		f.connect("", hello("secret-wrong")).wasTold(t, wire.Refused, "[ticket] is unknown")
		f.connect("", hello("secret-panic")).wasTold(t, wire.Refused, "could not be checked")
		f.connect("", hello("right"))
		if len(f.admitted) != 1 || f.admitted[0].Verdict != (Verdict{Identity: "asked", Pass: Pass{"right", 2}}) {
			t.Errorf("admitted: %+v", f.admitted)
		}
		if log := f.log.String(); strings.Contains(log, "secret") || !strings.Contains(log, "panicked") {
			t.Errorf("the log is:\n%s", log)
		}
	})
}

func TestADrainingGateLetsInOnlyThoseWhoResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(new(Gate))
		f.Gate.Drain("later")
		f.connect("", hello("")).wasTold(t, wire.Shutdown, "later")
		f.connect("", resuming())
		if len(f.admitted) != 1 || !f.admitted[0].Hello.Resumes() {
			t.Errorf("admitted: %+v", f.admitted)
		}
	})
}

func TestConnectionsAreLimitedInAllAndByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(&Gate{Connections: 3, PerAddress: 2})
		f.connect("[2001:db8::1]:1", hello(""))
		f.connect("[2001:db8::2]:1", hello(""))
		f.run(refill)
		f.connect("[2001:db8::3]:1", hello("")).wasTold(t, wire.Full, "this address")
		f.connect("192.0.2.1:1", hello(""))
		f.connect("192.0.2.2:1", hello("")).wasTold(t, wire.Full, "3 connections")
		f.admitted[0].Conn.Close()
		f.admitted[0].Conn.Close()
		if connections, _ := f.Gate.Stats(); connections != 2 {
			t.Errorf("after one has closed twice, there are %d", connections)
		}
		if p := f.connect("[2001:db8::3]:1", hello("")); p.closed {
			t.Errorf("the place was not freed: %v", p.bye)
		}
	})
}

func TestAnAddressCannotDialWithoutPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(&Gate{Connections: 100, PerAddress: 2})
		for i := range 2 {
			f.connect("192.0.2.1:1", hello(""))
			f.admitted[i].Conn.Close()
		}
		f.connect("192.0.2.1:1", hello("")).wasTold(t, wire.Full, "this address")
		f.run(refill / 2)
		if p := f.connect("192.0.2.1:1", hello("")); p.closed {
			t.Errorf("after a pause: %v", p.bye)
		}
	})
}

func TestAQueuePutsItsMatchBehindTheHostsGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := make(chan Request, 10)
		host := newFixture(&Gate{Authenticate: func(_ context.Context, r Request) (any, error) {
			asked <- r
			return "host's " + r.Match, nil
		}})
		match := newFixture(new(Gate))
		_, queue := NewQueue(t.Context(), host.Gate, "opened")
		match.Listeners = append(match.Listeners, queue)
		match.connect("", hello(""))
		for _, own := range []Authenticator{nil, func(_ context.Context, r Request) (any, error) { return "own " + r.Match, nil }} {
			match.TakeRelayed(&Caller{Relay: &relay{check: own}, Hello: wire.Hello{Match: "asked"}})
		}
		match.run(30 * time.Millisecond)
		host.connect("", hello(""))
		queue.Offer(host.admitted[0])
		match.run(30 * time.Millisecond)

		var identities []string
		for _, c := range match.admitted {
			identity, _ := c.Identity.(string)
			identities = append(identities, identity)
		}
		if got := strings.Join(identities, ", "); got != "host's opened, host's opened, own asked, host's asked" || len(asked) != 3 {
			t.Errorf("after %d checks by the host, the identities are: %s", len(asked), got)
		}
	})
}

func TestAClosedQueueTurnsItsCallersAway(t *testing.T) {
	_, queue := NewQueue(t.Context(), new(Gate), "")
	p := new(peer)
	queue.Offer(&Caller{Conn: p})
	if err := queue.Close(); err != nil || queue.Offer(&Caller{Conn: new(peer)}) {
		t.Errorf("a closed queue takes callers, or fails with %v", err)
	}
	p.wasTold(t, wire.Shutdown, "over")
}

func TestAListenerThatFailsIsDroppedAndTheOthersGoOn(t *testing.T) {
	f, broken := newFixture(new(Gate)), &listener{err: errors.New("broken")}
	f.Listeners = []transport.Listener{broken, &f.listener}
	f.listener.waiting = []transport.Conn{&peer{unread: hello("")}}
	if err := f.Poll(0); !errors.Is(err, broken.err) || !broken.closed || len(f.admitted) != 1 {
		t.Errorf("the error is %v; closed: %v; admitted: %d", err, broken.closed, len(f.admitted))
	}
	if err := f.Poll(0); err != nil {
		t.Errorf("it fails again: %v", err)
	}
}

type namedListener struct {
	transport.Listener
	name string
}

func (l namedListener) Match() string { return l.name }

func TestAnotherNameAtTheGatewaysIsLogged(t *testing.T) {
	for name, warns := range map[string]bool{"harbour": false, "": true, "forest": true} {
		var log strings.Builder
		ctx, queue := NewQueue(t.Context(), &Gate{Log: slog.New(slog.NewTextHandler(&log, nil))}, "harbour")
		var a Acceptor
		a.Listen(namedListener{name: name})
		a.Guard(ctx)
		a.Listen(queue)
		if strings.Contains(log.String(), "another name") != warns {
			t.Errorf("for %q the log is %q", name, &log)
		}
	}
}
