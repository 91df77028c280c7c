package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// These are the types of two builds of one game.
type (
	oldVitals struct {
		HP    uint8
		Mood  string `net:"enum=calm|angry"`
		Plans uint8
		Fur   uint8 `net:"default=3"`
	}
	oldMarch struct {
		Units []ecs.Entity `net:"len=4"`
		Pace  uint8        `net:"max=200"`
	}
	oldBoom  struct{ Size uint8 }
	oldBreed struct{ Legs uint8 }
	taunt    struct{ Loud bool }
	oldGait  struct{ Stamina uint8 }
	oldStick struct {
		X float64 `net:"min=-1,max=1,step=0.5"`
	}

	newVitals struct {
		Armour uint8  `net:"default=5"`
		Plans  uint8  `net:"to=owner"`
		Mood   string `net:"enum=afraid|calm|angry"`
		Points uint16 `net:"was=HP"`
	}
	newMarch struct {
		Queue bool         `net:"default=true"`
		Pace  uint8        `net:"max=100"`
		Units []ecs.Entity `net:"len=400"`
	}
	newBoom struct {
		Colour uint8
		Size   float32
	}
	newBreed struct{ Wings, Legs uint8 }
	aura     struct{ Radius uint8 }
	newGait  struct{ Stamina, Momentum uint8 }
	newStick struct {
		Sprint bool
		X      float64 `net:"min=-1,max=1,step=0.125"`
	}
)

var (
	oldBuild = schema.Must(
		schema.Component[oldVitals]().Named("Vitals"), schema.Command[oldMarch]().Named("March"),
		schema.Event[oldBoom]().Named("Boom"), schema.Shared[oldBreed]().Named("Breed"), schema.Command[taunt](),
		schema.Component[oldGait]().Named("Gait"), schema.Input[oldStick]().Named("Stick"),
	)
	newBuild = schema.Must(
		schema.Component[newVitals]().Named("Body").Was("Vitals"), schema.Command[newMarch]().Named("March"),
		schema.Event[newBoom]().Named("Boom"), schema.Shared[newBreed]().Named("Breed"), schema.Component[aura](),
		schema.Component[newGait]().Named("Gait"), schema.Input[newStick]().Named("Stick"),
	)
	silent = &client.Options{Logger: slog.New(slog.DiscardHandler)}
)

func (g *game) dialWith(declared *schema.Schema, o *client.Options) *dunlintest.Client {
	g.t.Helper()
	c, err := g.JoinWith(declared, sim.Bad(), o)
	g.must(err)
	return c
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestAnOlderClientPlaysOnANewerServer(t *testing.T) {
	for gateways := range 2 {
		t.Run(fmt.Sprint(gateways, " gateways"), func(t *testing.T) {
			g := newGameOf(t, newBuild, nil)
			if gateways > 0 {
				g.useGateways(gateways, 1)
			}
			g.unit = g.define("unit", motion.Position{}, newVitals{Points: 90, Mood: "calm"}, aura{4}, ecs.Share(newBreed{2, 6}))
			e := g.spawn(0, 0)
			var marches []newMarch
			server.Handle(g.Server, func(_ *server.Player, m newMarch) error {
				marches = append(marches, m)
				return nil
			})
			var log bytes.Buffer
			c := g.dialWith(oldBuild, &client.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
			current := g.dialWith(newBuild, nil)
			var booms []oldBoom
			var refusals []client.Refusal
			client.OnEvent(c.Client, func(e client.Event[oldBoom]) { booms = append(booms, e.Value) })
			c.OnRefusal(func(r client.Refusal) { refusals = append(refusals, r) })
			send := func(_ uint64, err error) { g.must(err) }
			send(client.Send(c.Client, oldMarch{Pace: 7})) // before it knows of the server's schema
			g.converge()
			same(t, "the template's values", *seen[oldVitals](g, c, e), oldVitals{HP: 90, Mood: "calm", Fur: 3})
			same(t, "the shared value", *ecs.Shared[oldBreed](c.World(), g.copyOf(c, e)), oldBreed{6})

			c.Path.Cut()
			ecs.Set(g.world, e, newVitals{Points: 300, Mood: "afraid", Plans: 9, Armour: 1})
			server.Emit(g.Server, server.From(e), newBoom{1, 2.6})
			send(client.Send(c.Client, taunt{}))
			send(client.Send(c.Client, oldMarch{Units: []ecs.Entity{g.copyOf(c, e)}, Pace: 150}))
			g.run(3 * time.Second)
			g.converge()
			same(t, "the values", *seen[oldVitals](g, c, e), oldVitals{HP: 255, Mood: "afraid", Fur: 3})
			same(t, "the current client's", seen[newVitals](g, current, e).Points, 300)
			same(t, "the events", booms, []oldBoom{{3}})
			same(t, "the commands", marches, []newMarch{{true, 7, nil}, {true, 100, []ecs.Entity{e}}})
			same(t, "the refusals", refusals, []client.Refusal{{Command: 2, Text: `the server has no command "taunt"`}})
			same(t, "the server's count of clamped values", g.Server.Stats().Clamped, 1)
			if text := log.String(); c.Clamped() < 2 || strings.Count(text, "Vitals.HP") != 1 || strings.Count(text, "March.Pace") != 1 {
				t.Errorf("%d values were clamped, and the log has %q", c.Clamped(), text)
			}
		})
	}
}

func TestANewerClientPlaysOnAnOlderServer(t *testing.T) {
	g := newGameOf(t, oldBuild, nil)
	g.unit = g.define("unit", motion.Position{})
	e := g.spawn(0, 0, oldVitals{HP: 40, Mood: "angry", Plans: 2})
	var got oldMarch
	server.Handle(g.Server, func(_ *server.Player, m oldMarch) error {
		got = m
		return nil
	})
	c := g.dialWith(newBuild, silent)
	client.OnChange(c.Client, func(ecs.Entity, *aura) { t.Error("a component that the server lacks has changed") })
	g.converge()
	same(t, "the values", *seen[newVitals](g, c, e), newVitals{Armour: 5, Plans: 2, Mood: "angry", Points: 40})
	_, err := client.Send(c.Client, newMarch{Pace: 9, Units: make([]ecs.Entity, 6)})
	g.must(err)
	g.converge()
	g.until(func() bool { return got.Pace != 0 })
	same(t, "the command", got, oldMarch{make([]ecs.Entity, 4), 9})
	same(t, "the count of clamped values", c.Clamped(), 1)
}

func TestOnlyTheServersWordOnAnAudienceCounts(t *testing.T) {
	g := newGameOf(t, newBuild, nil)
	g.unit = g.define("unit", motion.Position{})
	e := g.spawn(0, 0, newVitals{Plans: 9, Mood: "calm"}, audience.Owner(1))
	c := g.dialWith(oldBuild, silent) // which has Plans as public
	g.converge()
	same(t, "a stranger reads", seen[oldVitals](g, c, e).Plans, 0)
	c.Player.Join(audience.Owner(1))
	g.converge()
	same(t, "the owner reads", seen[oldVitals](g, c, e).Plans, 9)
}

func TestAConflictIsRefusedByNameBeforeTheGameHearsOfIt(t *testing.T) {
	type worded struct {
		HP string `net:"len=8"`
	}
	g := newGameOf(t, newBuild, nil)
	c := g.dialWith(schema.Must(schema.Component[worded]().Named("Vitals")), nil)
	g.until(func() bool { return c.Err != nil })
	g.run(time.Second)
	same(t, "the end", c.Err.Error(), "mismatch: the schemas conflict: Vitals.HP: the client has text, the server has a number")
	if c.Player != nil {
		t.Error("the game was shown the player")
	}
}

func TestAGameTurnsOldBuildsAwayInItsOwnWords(t *testing.T) {
	type conflicting struct{ Size bool }
	for gateways := range 2 {
		g := newGameOf(t, newBuild, nil)
		if gateways > 0 {
			g.useGateways(gateways, 1)
		}
		g.Server.CheckBuild(func(build uint32) error {
			if build < 140 {
				return errors.New("please update")
			}
			return nil
		})
		tooOld, err := g.JoinWith(schema.Must(schema.Event[conflicting]().Named("Boom")), sim.Perfect(), &client.Options{Build: 139})
		g.must(err)
		tooOld.ExpectEnd(client.Mismatch)
		recent := g.dialWith(oldBuild, &client.Options{Build: 140})
		g.must(g.Converge())
		same(t, "the end", tooOld.Err.Error(), "mismatch: please update")
		same(t, "the build", recent.Player.Build(), 140)
	}
}

func TestAHeroIsPredictedOnlyWithTheServersState(t *testing.T) {
	sameState := schema.Must(schema.Component[newGait]().Named("Gait"), schema.Input[oldStick]().Named("Stick"))
	noInput := schema.Must(schema.Component[newGait]().Named("Gait"), schema.Input[oldStick]().Named("Lever"))
	g := newGameOf(t, newBuild, nil)
	g.unit = g.define("hero", motion.Position{}, newGait{Stamina: 8})
	g.Server.OnJoin(func(p *server.Player) error {
		p.Join(audience.Owner(p.ID()))
		p.Control(g.spawn(0, 0, audience.Owner(p.ID())))
		return nil
	})
	server.MoveHeroes(g.Server, func(at *motion.Position, _ *motion.Heading, _ *newGait, in newStick, dt float64) { at.X += in.X * dt })
	older, alike, mute := g.dialWith(oldBuild, nil), g.dialWith(sameState, nil), g.dialWith(noInput, nil)
	fallen := client.Predict(older.Client, func(*motion.Position, *motion.Heading, *oldGait, oldStick, float64) {
		t.Error("a step ran on another state than the server's")
	})
	step := func(at *motion.Position, _ *motion.Heading, _ *newGait, in oldStick, dt float64) { at.X += in.X * dt }
	predicted, unheard := client.Predict(alike.Client, step), client.Predict(mute.Client, step)
	for _, x := range []float64{1, 0} {
		for _, c := range g.Clients {
			g.must(client.SetInput(c.Client, oldStick{x}))
		}
		g.run(5 * time.Second)
	}
	g.converge()
	same(t, "which are predicted", []bool{fallen.Active(), predicted.Active(), unheard.Active()}, []bool{false, true, false})
	same(t, "the state of one that is not", fallen.State(), oldGait{8})
	for c, hero := range map[*dunlintest.Client]ecs.Entity{older: fallen.Entity(), alike: predicted.Entity(), mute: unheard.Entity()} {
		truth := ecs.Get[motion.Position](g.world, c.Player.Hero()).Vec3
		drawn := ecs.Get[motion.Drawn](c.World(), hero)
		if drawn == nil || drawn.Position.Sub(truth).Len() > 0.02 || (truth == geom.Vec3{}) != (c == mute) {
			t.Errorf("a hero at %v is drawn as %+v", truth, drawn)
		}
	}
}

func TestAnEarlyCommandThatTurnsOutTooLargeIsRefused(t *testing.T) {
	type letter struct {
		Text string `net:"len=5000"`
	}
	declared := schema.Must(schema.Command[letter]())
	g := newGameOf(t, declared, &dunlintest.Options{Server: server.Options{Limits: server.Limits{CommandBytes: 1000}}})
	var got []letter
	server.Handle(g.Server, func(_ *server.Player, l letter) error {
		got = append(got, l)
		return nil
	})
	c := g.dialWith(declared, nil)
	var refusals []client.Refusal
	c.OnRefusal(func(r client.Refusal) { refusals = append(refusals, r) })
	for _, text := range []string{"a", strings.Repeat("b", 2000), "c"} {
		_, err := client.Send(c.Client, letter{text})
		g.must(err)
	}
	g.run(2 * time.Second)
	same(t, "the commands", got, []letter{{"a"}, {"c"}})
	if len(refusals) != 1 || refusals[0].Command != 2 || !strings.Contains(refusals[0].Text, "the server's limit is 1000") {
		t.Errorf("the refusals are %v", refusals)
	}
}
