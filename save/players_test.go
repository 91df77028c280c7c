package save_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// town is a game that gives returning players their audiences back, as the manual says.
type town struct {
	*dunlintest.Harness
	t        testing.TB
	thing    *ecs.Template
	sessions map[string]audience.Player
	// forgetful leaves out the manual's recipe.
	forgetful bool
}

func newTown(t testing.TB) *town {
	w := &town{t: t, sessions: map[string]audience.Player{}}
	w.Harness, w.thing = newMatch(func(p *server.Player) {
		if !w.forgetful {
			account := string(p.Payload())
			p.Join(w.Server.FormerAudiences(w.sessions[account])...)
			w.sessions[account] = p.ID()
		}
	})
	save.Keep(w.Server, "sessions", &w.sessions)
	return w
}

func (w *town) restart() *town {
	next := newTown(w.t)
	carry(w.t, w.Server, next.Server, nil)
	return next
}

func (w *town) enter(account string) *dunlintest.Client {
	c := must(w.Join(sim.Perfect(), &client.Options{Payload: []byte(account)}))
	check(w.t, w.RunUntil(time.Second, func() bool { return c.Player != nil }))
	return c
}

func (w *town) leave(c *dunlintest.Client) {
	c.Player.Kick("goodbye")
	check(w.t, w.RunUntil(time.Second, func() bool { return c.Err != nil }))
	w.Clients = slices.DeleteFunc(w.Clients, func(other *dunlintest.Client) bool { return other == c })
}

// secrets are two entities of which a player is to have only the second.
type secrets struct{ hidden, revealed ecs.Entity }

func (w *town) keepSecrets(p *server.Player) secrets {
	s := secrets{w.Server.Spawn(w.thing, geom.V(1, 0)), w.Server.Spawn(w.thing, geom.V(2, 0), audience.Secret{})}
	w.Server.Hide(s.hidden, p.ID())
	w.Server.Reveal(s.revealed, p.ID())
	p.Join(audience.Team(4))
	return s
}

// checkReturn has ada come back, and watches each frame that it draws.
func (w *town) checkReturn(s secrets) *dunlintest.Client {
	w.t.Helper()
	c := w.enter("ada")
	leaked := false
	w.AfterFrame = func() { leaked = leaked || !c.Entity(w.Server.ID(s.hidden)).IsZero() }
	check(w.t, w.Run(500*time.Millisecond))
	w.AfterFrame = nil
	revealed := !c.Entity(w.Server.ID(s.revealed)).IsZero()
	if allied := c.Player.In(audience.Team(4)); leaked || !revealed || !allied {
		w.t.Fatalf("the player got the hidden entity: %v; the revealed one: %v; its alliance: %v", leaked, revealed, allied)
	}
	return c
}

func TestRulesAndAudiencesOfAbsentPlayersLast(t *testing.T) {
	ends := map[string]func(*town, *dunlintest.Client){
		"the end of Serve": func(w *town, _ *dunlintest.Client) {
			ctx, stop := context.WithCancel(t.Context())
			stop()
			check(w.t, w.Server.Serve(ctx, sim.New(1)))
		},
		"a kick": (*town).leave,
		"a timeout": func(w *town, c *dunlintest.Client) {
			c.Paused = true
			check(w.t, w.RunUntil(time.Minute, func() bool { return len(w.Server.Players()) == 0 }))
		},
		"a reload": func(_ *town, c *dunlintest.Client) { c.Paused = true },
	}
	for name, end := range ends {
		for restarts := range 4 {
			if restarts == 0 && name == "the end of Serve" {
				continue
			}
			t.Run(fmt.Sprintf("%s and %d restarts", name, restarts), func(t *testing.T) {
				w := newTown(t)
				c := w.enter("ada")
				s := w.keepSecrets(c.Player)
				end(w, c)
				for range restarts {
					w = w.restart()
					w.leave(w.enter("bob"))
				}
				w.checkReturn(s)
			})
		}
	}
}

func TestAReturningPlayerMaySeeNothingHiddenEvenInOnJoin(t *testing.T) {
	w := newTown(t)
	c := w.enter("ada")
	s := w.keepSecrets(c.Player)
	w.leave(c)
	w.Server.OnJoin(func(p *server.Player) error {
		if p.MaySee(s.hidden) || !p.MaySee(s.revealed) {
			t.Error("the old rules do not hold yet")
		}
		return nil
	})
	w.checkReturn(s)
}

func TestAReturningPlayersOverviewCountsNothingHidden(t *testing.T) {
	h := must(dunlintest.New(nil, &dunlintest.Options{Server: server.Options{Workers: 1, OverviewCell: 64}}))
	hidden := h.Server.Spawn(must(h.Server.Define("thing")), geom.V(1, 1))
	var last audience.Player
	h.Server.OnJoin(func(p *server.Player) error {
		if last == 0 {
			h.Server.Hide(hidden, p.ID())
		}
		p.Join(h.Server.FormerAudiences(last)...)
		last = p.ID()
		return nil
	})
	for range 10 { // at different moments between two counts
		c := must(h.Join(sim.Perfect(), nil))
		h.AfterFrame = func() {
			if counts := slices.Collect(c.Overview()); len(counts) > 0 {
				t.Fatalf("the overview has %v", counts)
			}
		}
		check(t, h.Run(1300*time.Millisecond))
		c.Player.Kick("")
		check(t, h.Run(1050*time.Millisecond))
	}
}

func TestReturningAgainAndAgainGathersNothing(t *testing.T) {
	w := newTown(t)
	w.leave(w.enter("ada"))
	c := w.enter("ada")
	w.leave(c)
	c = w.enter("ada")
	s := w.keepSecrets(c.Player)
	var early int
	for visit := range 60 {
		w.Server.Hide(s.hidden, c.Player.ID()) // as a game that does so in OnJoin
		switch visit % 3 {
		case 0:
			w.leave(c)
		case 1:
			w = w.restart()
		case 2:
			c.Player.Kick("") // it is back within the step
		}
		c = w.checkReturn(s)
		if visit == 11 {
			early = len(fileOf(t, w.Server))
		}
	}
	if ids, size := w.Server.FormerAudiences(c.Player.ID()), len(fileOf(t, w.Server)); len(ids) > 6 || size > early+20 {
		t.Errorf("the player is in %v, and the save has grown from %d to %d bytes", ids, early, size)
	}
}

// visit has so many players come and go, each with 100 entities revealed to it.
func (w *town) visit(visitors int, things []ecs.Entity) {
	for range visitors {
		c := w.enter("")
		for _, e := range things {
			w.Server.Reveal(e, c.Player.ID())
		}
		w.leave(c)
	}
}

func (w *town) secretThings() (things []ecs.Entity) {
	for i := range 100 {
		things = append(things, w.Server.Spawn(w.thing, geom.V(float64(i), 5), audience.Secret{}))
	}
	return things
}

func TestAGameThatGivesNothingBackForgetsVisitorsButNoHide(t *testing.T) {
	w := newTown(t)
	w.forgetful = true
	things := w.secretThings()
	first := w.enter("")
	s := w.keepSecrets(first.Player)
	w.leave(first)
	w.visit(200, things)
	early := len(fileOf(t, w.Server))
	w.visit(400, things)
	if late := len(fileOf(t, w.Server)); late > early*3/2 {
		t.Errorf("the save has grown from %d to %d bytes", early, late)
	}
	c := w.enter("")
	if c.Player.Join(first.Player.ID()); c.Player.MaySee(s.hidden) {
		t.Error("a Hide was forgotten")
	}
}

func TestAGameThatGivesAudiencesBackForgetsNobody(t *testing.T) {
	w := newTown(t)
	c := w.enter("ada")
	s := w.keepSecrets(c.Player)
	w.leave(c)
	things := w.secretThings()
	for i := range 200 {
		c := w.enter(fmt.Sprint(i))
		for _, e := range things {
			w.Server.Reveal(e, c.Player.ID())
		}
		w.leave(c)
	}
	w.restart().checkReturn(s)
}

// BenchmarkTickAfterVisitors has the teams that see each entity change on every tick, so that its rules are read.
func BenchmarkTickAfterVisitors(b *testing.B) {
	for _, visitors := range []int{200, 2000} {
		for _, forgetful := range []bool{true, false} {
			b.Run(fmt.Sprintf("visitors=%d/forgetful=%v", visitors, forgetful), func(b *testing.B) {
				w := newTown(b)
				w.forgetful = true
				if !forgetful {
					w.Server.FormerAudiences(0)
				}
				things := w.secretThings()
				w.visit(visitors, things)
				w.enter("")
				var seen audience.Seen
				for b.Loop() {
					seen.By[0] ^= 1
					for _, e := range things {
						ecs.Set(w.Server.World(), e, seen)
					}
					check(b, w.Run(50*time.Millisecond))
				}
			})
		}
	}
}

func BenchmarkJoinAudiences(b *testing.B) {
	kinds := map[string]func(int) audience.Audience{
		"owners": func(i int) audience.Audience { return audience.Owner(i) },
		"groups": func(i int) audience.Audience { return audience.Group(fmt.Sprint(i)) },
	}
	for name, kind := range kinds {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s=%d", name, n), func(b *testing.B) {
				var audiences []audience.Audience
				for i := range n {
					audiences = append(audiences, kind(i))
				}
				w := newTown(b)
				w.forgetful = true
				for b.Loop() {
					b.StopTimer()
					c := w.enter("")
					b.StartTimer()
					c.Player.Join(audiences...)
					check(b, w.Run(50*time.Millisecond))
					b.StopTimer()
					w.leave(c)
					b.StartTimer()
				}
			})
		}
	}
}

func BenchmarkRulesOnOneEntity(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("rules=%d", n), func(b *testing.B) {
			w := newTown(b)
			w.enter("")
			for b.Loop() {
				e := w.Server.Spawn(w.thing, geom.V(0, 0), audience.Secret{})
				for i := range n {
					w.Server.Reveal(e, audience.Owner(i*7919%n))
				}
				check(b, w.Run(50*time.Millisecond))
				w.Server.World().Despawn(e)
			}
		})
	}
}
