package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestClientIsToldOfEachAddChangeAndRemove(t *testing.T) {
	type Mesh struct{ Name string }
	g := newGame(t, nil)
	cat := g.define("cat", g.unit, ecs.Share(Species{4}))
	c := g.dial(sim.Perfect(), nil)
	c.Attach("cat", Mesh{"cat.glb"})
	w := c.World()
	var log []string
	note := func(format string, args ...any) { log = append(log, fmt.Sprintf(format, args...)) }
	ecs.OnAdd(w, func(_ ecs.Entity, h *Health) { note("observed %v", *h) })
	c.OnAdd(func(e ecs.Entity) {
		note("add %s %v %v %v %v", c.Template(e), *ecs.Get[Mesh](w, e), *ecs.Shared[Species](w, e), ecs.Get[motion.Drawn](w, e).Position, ecs.Has[Brain](w, e))
	})
	client.OnChange(c.Client, func(_ ecs.Entity, h *Health) { note("health %v", h) })
	client.OnChange(c.Client, func(_ ecs.Entity, b *Burning) { note("burning %v", b != nil) })
	client.OnChange(c.Client, func(_ ecs.Entity, s *Species) { note("species %v", *s) })
	c.OnRemove(func(e ecs.Entity, why client.Reason) { note("%v at %v", why, ecs.Get[motion.Position](w, e).Vec3) })

	e := g.Server.Spawn(cat, geom.V(1, 2), Health{HP: 9})
	for _, change := range []func(){
		func() {},
		func() { ecs.Get[Health](g.world, e).Shield = 5 },
		func() { ecs.Get[Brain](g.world, e).Plan = 1 },
		func() { ecs.Set(g.world, e, Burning{}) },
		func() { ecs.Remove[Burning](g.world, e) },
		func() { g.must(ecs.SetShared(g.world, e, Species{3})) },
		func() { ecs.Remove[Health](g.world, e) },
		func() { g.world.Despawn(e) },
	} {
		change()
		g.run(5 * tick)
	}
	want := []string{
		"observed {9 0}", "add cat {cat.glb} {4} {1 2 0} false", "health &{9 5}", "burning true", "burning false",
		"species {3}", "health <nil>", "destroyed at {1 2 0}",
	}
	if !slices.Equal(log, want) || w.Len() != 0 {
		t.Errorf("with %d entities left, got\n%s", w.Len(), strings.Join(log, "\n"))
	}
}

func TestOnlyEntitiesOfTheServersTemplatesReplicate(t *testing.T) {
	g := newGame(t, nil)
	local, err := g.world.Define("local", motion.Position{}, Health{})
	g.must(err)
	g.world.Spawn(local)
	g.world.Spawn(nil, Health{})
	if c := g.join(sim.Perfect()); c.World().Len() != 0 {
		t.Errorf("the client has %d entities", c.World().Len())
	}
}

func TestSpawnInsideASystem(t *testing.T) {
	g := newGame(t, nil)
	bare := g.define("bare", Health{})
	g.spawn(0, 0)
	c := g.join(sim.Perfect())
	var child ecs.Entity
	ecs.NewQuery1[Brain](g.world).Each(func(ecs.Entity, *Brain) { child = g.Server.Spawn(bare, geom.V(3, 4)) })
	g.converge()
	if p := seen[motion.Position](g, c, child); p == nil || p.Vec3 != geom.V(3, 4) {
		t.Errorf("the child is at %v", p)
	}
}

func TestChangeWithinToleranceWaitsButArrives(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0, Mood{})
	c := g.join(sim.Perfect())
	changes := 0
	client.OnChange(c.Client, func(ecs.Entity, *Mood) { changes++ })
	for i := range 40 {
		ecs.Set(g.world, e, Mood{float64(i) / 1000})
		g.run(tick)
	}
	g.converge()
	if changes > 3 {
		t.Errorf("%d changes were sent", changes)
	}
}

func TestRestingEntitiesCostNothing(t *testing.T) {
	bytes := func(entities int) int {
		g := newGame(t, nil)
		for i := range entities {
			g.spawn(float64(i%50), float64(i/50))
		}
		c := g.join(sim.Perfect())
		g.run(2*time.Second - g.Network.Now())
		before := c.Path.Stats().ToClient.Bytes
		g.run(10 * time.Second)
		return c.Path.Stats().ToClient.Bytes - before
	}
	if none, many := bytes(0), bytes(2000); many > none+20 || none > 1000 {
		t.Errorf("ten seconds took %d bytes with no entities, and %d with 2,000", none, many)
	}
}

func TestPostedWorkAndCallbacksRunInOrder(t *testing.T) {
	g := newGame(t, nil)
	var order []string
	g.Server.OnJoin(func(*server.Player) error {
		order = append(order[:0], "join")
		return g.Server.Post(func() { order = append(order, "posted") })
	})
	server.Handle(g.Server, func(*server.Player, Order) error { order = append(order, "command"); return nil })
	g.must(g.Server.Systems().Add(ecs.System{Name: "note", Run: func(ecs.Time) { order = append(order, "system") }}))
	// A client would hold the command back until the welcome, so it would come in a later tick.
	talk(g, wire.Token{}, wire.Join{}.Append(nil), commandMessage(g, gameSchema, Order{}))
	if want := []string{"join", "posted", "command", "system"}; !slices.Equal(order[:4], want) {
		t.Errorf("got %v", order[:4])
	}
}

func TestWrongFindsEachKindOfFault(t *testing.T) {
	for want, spoil := range map[string]func(g *game, e ecs.Entity){
		"missing":                func(g *game, _ ecs.Entity) { g.spawn(2, 2) },
		"ghost":                  func(g *game, e ecs.Entity) { g.world.Despawn(e) },
		"should be at":           func(g *game, e ecs.Entity) { g.move(e, 1.02, 1) },
		"beyond the view":        func(g *game, e ecs.Entity) { g.move(e, 500, 1) },
		"Health.HP is stale":     func(g *game, e ecs.Entity) { ecs.Set(g.world, e, Health{}) },
		"lacks Burning":          func(g *game, e ecs.Entity) { ecs.Set(g.world, e, Burning{}) },
		"which it has lost":      func(g *game, e ecs.Entity) { ecs.Remove[Health](g.world, e) },
		"Target.Entity is stale": func(g *game, e ecs.Entity) { ecs.Set(g.world, e, Target{Entity: e}) },
	} {
		g := newGame(t, nil)
		e := g.spawn(1, 1, Target{})
		c := g.join(sim.Perfect())
		g.converge()
		c.Paused = true
		spoil(g, e)
		g.run(tick)
		if wrong := g.Wrong(c); len(wrong) != 1 || !strings.Contains(wrong[0].Error(), want) {
			t.Errorf("want %q, got %v", want, wrong)
		}
	}
}
