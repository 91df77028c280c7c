package sleep_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var (
	datagrams = sim.Link{Latency: 30 * time.Millisecond}
	stream    = sim.Link{Latency: 30 * time.Millisecond, Reliable: true}
)

func TestASleepingMatchLooksTheSameAsOneThatSteps(t *testing.T) {
	detailed := server.Options{OverviewCell: 500, Budget: 4000, Bands: []lod.Band{{Tolerance: 0.1, Interval: 150 * time.Millisecond}}}
	for name, s := range map[string]setting{
		"stream":    {link: stream},
		"datagrams": {link: datagrams},
		"hosted":    {link: stream, hosted: true},
		"detailed":  {link: stream, options: detailed},
	} {
		for _, script := range scripts {
			t.Run(name+"/"+script.name, func(t *testing.T) {
				t.Parallel()
				compare(t, s, script.shows, func(r *rig) {
					p := r.join(client.Options{})
					r.fallAsleep()
					script.run(r, p)
					r.fallAsleep()
				})
			})
		}
	}
}

func TestAnEmptyMatchSleepsUntilSomeoneJoins(t *testing.T) {
	for _, hosted := range []bool{false, true} {
		compare(t, setting{link: stream, hosted: hosted}, "join", func(r *rig) {
			r.fallAsleep()
			r.join(client.Options{})
		})
	}
}

func TestATicketUsedInAnotherMatchEndsASleepingSession(t *testing.T) {
	compare(t, setting{link: stream, hosted: true}, "leave: kicked", func(r *rig) {
		r.join(client.Options{Ticket: "one"})
		r.fallAsleep()
		<-time.After(time.Millisecond) // so that the two matches never step at the same instant
		_, err := r.host.Open("other", r.worldOf(r.newGame(server.Options{})))
		r.must(err)
		r.join(client.Options{Ticket: "one", Match: "other"})
	})
}

// compare runs a script with Serve, and with a loop that takes every step.
func compare(t *testing.T, s setting, shows string, script func(*rig)) {
	t.Helper()
	got := play(t, s, script)
	s.stepped = true
	want := play(t, s, script)
	if notes := strings.Join(slices.Concat(want.inGame, want.atPlayers), "\n"); !strings.Contains(notes, shows) {
		t.Fatalf("there is no %q in\n%s", shows, notes)
	}
	sameNotes(t, "the game", got.inGame, want.inGame)
	sameNotes(t, "the players", got.atPlayers, want.atPlayers)
	for i, w := range want.pictures {
		if g := got.pictures[i]; math.Abs(g.time-w.time) > 0.001 || math.Hypot(g.x-w.x, g.y-w.y) > 0.001 {
			t.Fatalf("a player shows %+v, and not %+v", g, w)
		}
	}
}

func sameNotes(t *testing.T, who string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s saw\n%s\nand not\n%s", who, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
