package server_test

import (
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type (
	hull  struct{ HP uint8 }
	brain struct{ Mood int }
)

// logged returns a harness with a client, and the server's log.
func logged(t *testing.T) (*dunlintest.Harness, *dunlintest.Client, *strings.Builder) {
	t.Helper()
	log := new(strings.Builder)
	h, err := dunlintest.New(schema.Must(schema.Component[hull]()),
		&dunlintest.Options{Server: server.Options{Logger: slog.New(slog.NewTextHandler(log, nil))}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	c, err := h.Join(sim.Perfect(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return h, c, log
}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestPartsThatWouldDoNothingAreRefused(t *testing.T) {
	h, _, _ := logged(t)
	s := h.Server
	ship, err := s.Define("ship", hull{}, &brain{}, audience.Owner(1), audience.Team(1))
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[any]string{&hull{}: "pass the", audience.Player(1): "Owner", audience.Group("a"): "Owner"} {
		if _, err := s.Define("wrong", part); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Define with a %T gives %v", part, err)
		}
		if got := panicOf(func() { s.Spawn(ship, geom.V(0, 0), part) }); !strings.Contains(got, want) {
			t.Errorf("Spawn with a %T gives %v", part, got)
		}
	}
	local, err := s.World().Define("local", hull{})
	if err != nil {
		t.Fatal(err)
	}
	for _, template := range []*ecs.Template{nil, local} {
		if got := panicOf(func() { s.Spawn(template, geom.V(0, 0)) }); !strings.Contains(got, "Server.Define") {
			t.Errorf("Spawn from a template that does not replicate gives %v", got)
		}
	}
	if n := s.World().Len(); n != 0 {
		t.Errorf("%d entities were made all the same", n)
	}
}

func TestMissingViewsAreLoggedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		join         func(*server.Player)
		look         bool
		unseen, stay int
	}{
		"no view":         {join: func(*server.Player) {}, unseen: 1},
		"none on purpose": {join: func(p *server.Player) { p.See() }},
		"a pin":           {join: func(p *server.Player) { p.Pin(ecs.Entity{}) }},
		"a fixed view":    {join: func(p *server.Player) { p.See(server.View{Radius: 9}) }, look: true, stay: 1},
		"one that roams":  {join: func(p *server.Player) { p.See(server.View{Radius: 9, Roam: 9}) }, look: true},
	} {
		h, player, log := logged(t)
		h.Server.OnJoin(func(p *server.Player) error { c.join(p); return nil })
		if c.look {
			if err := player.Look(client.Camera{Radius: 5}); err != nil {
				t.Fatal(err)
			}
		}
		if err := h.Run(10 * time.Second); err != nil {
			t.Fatal(err)
		}
		if strings.Count(log.String(), "Player.See") != c.unseen || strings.Count(log.String(), "Roam") != c.stay {
			t.Errorf("with %s, the log has %q", name, log)
		}
	}
}

func TestTimeOfFollowsAServerThatLostTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(nil, &server.Options{Start: time.Minute, Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		check := func() {
			if got, want := s.TimeOf(time.Now().Add(-2*time.Second).Round(0)), s.Time().Now-2; math.Abs(got-want) > 1e-6 {
				t.Errorf("two seconds ago is %g, want %g", got, want)
			}
		}
		check()
		for _, gap := range []time.Duration{0, 50 * time.Millisecond, time.Hour} {
			time.Sleep(gap) // on the virtual clock
			if err := s.Post(check); err != nil {
				t.Fatal(err)
			}
			if err := s.Step(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
