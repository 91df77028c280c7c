package host_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func TestAPanicEndsOnlyOneOfFiftyMatchesOnAPort(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const matches, doomed = 50, 17
	h, err := host.New(&host.Options{Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	sockets, mux := ws.NewHandler(nil), http.NewServeMux()
	mux.Handle("/play", sockets)
	site := httptest.NewServer(mux)
	defer site.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- h.Serve(ctx, sockets) }()

	var fail atomic.Bool
	clients, errs := make([]*client.Client, matches), make([]error, matches)
	for i := range matches {
		s := world(t, 1+i)
		must(t, s.Systems().Add(ecs.System{Name: "fragile", Run: func(ecs.Time) {
			if i == doomed && fail.Load() {
				panic("out of cheese")
			}
		}}))
		_, err := h.Open(strconv.Itoa(i), s)
		must(t, err)
		clients[i], err = client.New(nil, ws.Dialer(site.URL+"/play", nil), &client.Options{Match: strconv.Itoa(i), Timeout: time.Minute})
		must(t, err)
	}
	until := func(done func(i int, c *client.Client) bool) {
		for frames, all := time.Tick(5*time.Millisecond), false; !all; {
			all = true
			for now, i := <-frames, 0; i < matches; i++ {
				errs[i] = clients[i].Update(now)
				all = all && (errs[i] != nil || done(i, clients[i]))
			}
		}
	}
	until(func(_ int, c *client.Client) bool { return c.Complete() })

	match := h.Match(strconv.Itoa(doomed))
	fail.Store(true)
	if err := match.Err(); err == nil || !strings.Contains(err.Error(), "out of cheese") || !strings.Contains(err.Error(), "match_test.go") {
		t.Errorf("the match ended with %v", err)
	}
	before := h.Match("0").Stats().Steps
	until(func(i int, _ *client.Client) bool { return i != doomed && h.Match("0").Stats().Steps > before+2 })
	for i, c := range clients {
		if i == doomed {
			endedAs(t, errs[i], client.Shutdown, "the game has failed")
		} else if errs[i] != nil || c.World().Len() != 1+i {
			t.Errorf("the client of match %d holds %d entities, with the error %v", i, c.World().Len(), errs[i])
		}
	}
	if got := h.Stats(); got.FailedMatches != 1 || got.Connections != matches-1 || len(h.Matches()) != matches-1 {
		t.Errorf("%d matches are left, with %+v", len(h.Matches()), got)
	}
	stop()
	until(func(int, *client.Client) bool { return false })
	must(t, <-served)
}

func TestResumesFindTheirMatchAndNamesComeFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, host.Options{})
		r.open("", world(t, 1))
		red := r.open("red", world(t, 2))
		spare := world(t, 3)
		if _, err := r.Open("red", spare); err == nil {
			t.Fatal("one name opened two matches")
		}
		plain, g := r.join(client.Options{}), r.join(client.Options{Match: "red"})
		endedAs(t, r.join(client.Options{Match: "blue"}).err, client.Refused, `no match "blue"`)

		g.path.Cut()
		r.run(3 * time.Second)
		g.holds(t, 2)
		if got := red.Stats(); got.Players != 1 || r.Stats().Connections != 2 {
			t.Fatalf("after a resume, there are %d players and %d connections", got.Players, r.Stats().Connections)
		}

		red.Close("red has won")
		must(t, red.Err())
		r.open("red", spare)
		r.join(client.Options{Match: "red"}).holds(t, 3)
		endedAs(t, g.err, client.Shutdown, "red has won")
		plain.holds(t, 1)
	})
}

func TestDraining(t *testing.T) {
	for _, leaves := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, host.Options{Drain: time.Minute})
			r.open("", world(t, 1))
			g, wasReady := r.join(client.Options{}), r.Stats().Ready
			r.stop(server.Farewell("back at noon"))
			endedAs(t, r.join(client.Options{}).err, client.Shutdown, "back at noon")
			g.path.Cut()
			r.run(30 * time.Second)
			g.holds(t, 1)
			if !wasReady || r.Stats().Ready {
				t.Error("readiness does not follow the draining")
			}
			if leaves {
				g.Close()
				r.run(time.Second)
			} else {
				r.run(30 * time.Second)
				endedAs(t, g.err, client.Shutdown, "back at noon")
			}
			select {
			case <-r.served:
			default:
				t.Error("Serve has not returned")
			}
		})
	}
}

func TestAPanicInOnLeaveLeavesNobodyUntold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, s := newRig(t, host.Options{}), world(t, 1)
		s.OnLeave(func(*server.Player, server.Departure) { panic("no goodbyes") })
		m := r.open("", s)
		for range 3 {
			r.join(client.Options{})
		}
		m.Close("over")
		r.run(time.Second)
		for _, g := range r.clients {
			endedAs(t, g.err, client.Shutdown, "over")
		}
		if m.Err() == nil || r.Stats().Connections != 0 {
			t.Errorf("the match ended with %v, and left %d connections", m.Err(), r.Stats().Connections)
		}
	})
}

func TestAHungMatchIsSeenAndDoesNotHoldUpTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, err := host.New(&host.Options{Drain: time.Hour, Logger: slog.New(slog.DiscardHandler)})
		must(t, err)
		s, hang, network := world(t, 0), make(chan struct{}), sim.New(1)
		defer close(hang)
		must(t, s.Systems().Add(ecs.System{Name: "hang", Run: func(ecs.Time) { <-hang }}))
		_, err = h.Open("stuck", s)
		must(t, err)
		if stalled := h.Stats().Stalled; stalled != 0 {
			t.Errorf("%d are stalled at once", stalled)
		}
		// A stranger who never says hello is no reason to drain.
		network.Path(sim.Perfect()).Dial()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		err = h.Serve(ctx, network)
		if took := time.Since(began); err == nil || !strings.Contains(err.Error(), `"stuck"`) || took > 32*time.Second || h.Stats().Stalled != 1 {
			t.Errorf("after %v, Serve gave %v, with %+v", took, err, h.Stats())
		}
	})
}
