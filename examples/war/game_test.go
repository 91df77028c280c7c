package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// match is a game on a simulated network.
type match struct {
	*dunlintest.Harness
	game *game
	t    *testing.T
}

// general is a player of a match.
type general struct {
	*dunlintest.Client
	match *match
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newMatch starts from a save, if one is named.
func newMatch(t *testing.T, saved string) *match {
	m := &match{Harness: must(dunlintest.New(gameSchema, nil)), t: t}
	t.Cleanup(func() { m.check(m.Close()) })
	m.game = must(setUp(m.Server, must(terraces.Level())))
	if saved != "" {
		must(save.Restore(m.Server, saved, nil))
	} else {
		m.check(m.game.deploy())
	}
	return m
}

func (m *match) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *match) await(what string, seconds time.Duration, done func() bool) {
	m.t.Helper()
	if err := m.RunUntil(seconds*time.Second, done); err != nil {
		m.t.Fatalf("%s: %v", what, err)
	}
}

func (m *match) join() general {
	g := general{must(m.Join(sim.Bad(), nil)), m}
	m.await("the army arrives", 5, g.Complete)
	return g
}

// knows returns the entities of a kind and a side that the general's client holds.
func (g general) knows(kind string, side audience.Team) (found []ecs.Entity) {
	ecs.NewQuery1[audience.Team](g.World()).Each(func(e ecs.Entity, team *audience.Team) {
		if g.Template(e) == kind && *team == side {
			found = append(found, e)
		}
	})
	return found
}

func (g general) at(e ecs.Entity) geom.Vec3 { return ecs.Get[motion.Drawn](g.World(), e).Position }

func (g general) order(o Order) { must(client.Send(g.Client.Client, o)) }

func (g general) march(e ecs.Entity, to geom.Vec3) {
	g.match.t.Helper()
	g.order(Order{Verb: "move", Units: []ecs.Entity{e}, To: to})
	g.match.await("the march", 60, func() bool { return g.at(e).Sub(to).Len() < 1 })
}

func TestTheComputerBeatsAPlayerWhoDoesNothing(t *testing.T) {
	m := newMatch(t, "")
	m.join()
	m.await("the end", 900, m.game.over)
	if !m.game.side(0).Beaten || m.game.side(1).Beaten {
		t.Errorf("the sides ended as %+v and %+v", m.game.side(0), m.game.side(1))
	}
}

func TestATruckCarriesItsRidersOverTheBridge(t *testing.T) {
	m := newMatch(t, "")
	blue, _ := m.join(), m.join()
	truck, men := blue.knows("truck", 0)[0], blue.knows("infantry", 0)[:6]
	riders := func() int { return ecs.NewQuery2[motion.Attached, Health](m.Server.World()).Count() }
	blue.order(Order{Verb: "target", Units: men, Target: truck})
	m.await("boarding", 20, func() bool { return riders() == 6 })

	blue.march(truck, geom.Vec3{X: 96, Y: 60, Z: 4})
	blue.march(truck, geom.Vec3{X: 96, Y: 38, Z: 4})
	blue.order(Order{Verb: "unload", Units: []ecs.Entity{truck}})
	m.check(m.Run(3 * time.Second))
	for _, man := range men {
		if at := blue.at(man); riders() != 0 || at.Sub(blue.at(truck)).Len() > 10 || at.Z < 3.9 {
			t.Errorf("a man is at %.1f, and %d still ride", at, riders())
		}
	}
}

func TestAWallThatWasSeenIsRememberedAndUnitsAreNot(t *testing.T) {
	m := newMatch(t, "")
	blue, _ := m.join(), m.join()
	if n := len(blue.knows("wall", 1)) + len(blue.knows("base", 1)); n != 0 {
		t.Fatalf("blue begins with %d of red's buildings", n)
	}
	scout := blue.knows("truck", 0)[0]
	blue.march(scout, ahead(1, 52, 0))
	blue.march(scout, ahead(0, 40, 0))
	if walls, tanks := len(blue.knows("wall", 1)), len(blue.knows("tank", 1)); walls == 0 || tanks != 0 {
		t.Errorf("back home, blue knows of %d walls and %d tanks", walls, tanks)
	}
}

func TestAnEnemyHasToGoRoundAGate(t *testing.T) {
	m := newMatch(t, "")
	blue, _ := m.join(), m.join()
	m.Server.World().Despawn(armed(m.game, 1)...)
	truck := blue.knows("truck", 0)[0]
	blue.march(truck, ahead(1, 42, 0))
	blue.order(Order{Verb: "move", Units: []ecs.Entity{truck}, To: ahead(1, 26, 0)})
	var detour float64
	m.await("the way round", 30, func() bool {
		detour = max(detour, blue.at(truck).Y-60, 60-blue.at(truck).Y)
		return blue.at(truck).Sub(ahead(1, 26, 0)).Len() < 1
	})
	if detour < 12 {
		t.Errorf("the truck got behind a wall of 24 m with a detour of %.1f m", detour)
	}
}

func armed(g *game, side int) (all []ecs.Entity) {
	for _, e := range g.pieces(side) {
		if ecs.Has[gun](g.world, e) {
			all = append(all, e)
		}
	}
	return all
}

func TestWhatMayBeBuilt(t *testing.T) {
	m := newMatch(t, "")
	m.join()
	for _, c := range []struct {
		make Make
		want string
	}{
		{Make{Kind: "base"}, "that is not for sale"},
		{Make{Kind: "wall", At: ahead(1, 10, -10)}, "you can build only within sight"},
		{Make{Kind: "wall", At: ahead(0, 0, 0)}, "a building needs firm, free ground"},
		{Make{Kind: "tower", At: ahead(0, 2, 14), Trial: true}, ""},
		{Make{Kind: "tower", At: ahead(0, 2, 14)}, ""},
		{Make{Kind: "wall", At: ahead(0, 2, 14)}, "a building needs firm, free ground"},
		{Make{Kind: "artillery"}, ""},
		{Make{Kind: "artillery"}, "you lack the credits"},
	} {
		if err := m.game.make(0, c.make); (err == nil) != (c.want == "") || err != nil && err.Error() != c.want {
			t.Errorf("%+v: %v, want %q", c.make, err, c.want)
		}
	}
}

func TestARestoredBattleGoesOn(t *testing.T) {
	first := newMatch(t, "")
	blue, _ := first.join(), first.join()
	for _, kind := range []string{"infantry", "tank", "artillery"} {
		blue.order(Order{Verb: "attack", Units: blue.knows(kind, 0), To: ahead(1, 8, 0)})
	}
	first.await("a shell", 60, func() bool { return first.game.shells.Count() > 0 })
	file := filepath.Join(t.TempDir(), "war.save")
	first.check(save.Write(first.Server, file))
	living := first.game.living.Count()

	second := newMatch(t, file)
	if got := second.game.living.Count(); got != living || second.game.shells.Count() == 0 {
		t.Fatalf("of %d pieces, %d were restored, and %d shells", living, got, second.game.shells.Count())
	}
	second.join()
	second.join()
	second.await("the battle", 30, func() bool { return second.game.living.Count() < living-15 })
}
