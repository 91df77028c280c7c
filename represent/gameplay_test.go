package represent_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type (
	fighter struct{ HP int8 }
	// strike hurts all who are near a point.
	strike struct{ At geom.Vec2 }
)

// outcome is all that happened in a battle, on the server and as the player's true poses had it.
type outcome struct {
	server, client uint64
	deaths         int
}

func TestTheCameraDoesNotChangeGameplay(t *testing.T) {
	want, level := battle(t)
	if want.deaths < 5 || level != off {
		t.Fatalf("without a camera %d units died, and the nearest band was %v", want.deaths, level)
	}
	for wantLevel, height := range map[lod.Level]float64{high: 1, low: 30, off: 1000} {
		if got, level := battle(t, represent.Viewer{Position: geom.Vec3{Z: height}}); got != want || level != wantLevel {
			t.Errorf("from a height of %v the outcome is %+v and the nearest band %v, want %+v and %v", height, got, level, want, wantLevel)
		}
	}
}

// battle has a player aim strikes by the true poses that it holds, so that whatever
// the camera did to those would come back into the game.
func battle(t *testing.T, camera ...represent.Viewer) (o outcome, nearest lod.Level) {
	h := must(dunlintest.New(schema.Must(schema.Component[fighter](), schema.Command[strike]()), &dunlintest.Options{
		Seed: 7, Server: server.Options{Bands: lod.ThreeBands()},
	}))
	defer func() { check(h.Close()) }()
	onServer, onClient := fnv.New64(), fnv.New64()
	w, r := h.Server.World(), rand.New(rand.NewPCG(7, 7))
	unit := must(h.Server.Define("unit", motion.Position{}, fighter{3}, fog.Sight{Radius: 6}, lod.Tagged{}))
	var army []ecs.Entity
	for i := range 60 {
		army = append(army, h.Server.Spawn(unit, geom.V(r.NormFloat64(), r.NormFloat64()).Scale(8), audience.Team(1+i%2)))
	}
	var ids []uint32
	for _, e := range army {
		ids = append(ids, h.Server.ID(e))
	}
	// Both sides go through units in a fixed order, since that of a query's rows does follow the tags.
	eachUnit := func(f func(ecs.Entity, *motion.Position, *fighter)) {
		for _, e := range army {
			if w.Alive(e) {
				f(e, ecs.Get[motion.Position](w, e), ecs.Get[fighter](w, e))
			}
		}
	}
	h.Server.OnJoin(func(p *server.Player) error {
		p.Join(audience.Team(1))
		p.See(server.View{Center: geom.Vec2{X: 90}, Radius: 200})
		return nil
	})
	server.Handle(h.Server, func(_ *server.Player, m strike) error {
		eachUnit(func(e ecs.Entity, p *motion.Position, f *fighter) {
			if p.XY().Sub(m.At).Len() < 2 {
				if f.HP--; f.HP == 0 {
					w.Despawn(e)
					o.deaths++
				}
			}
		})
		return nil
	})
	check(h.Server.Systems().Add(ecs.System{Name: "dodge", Run: func(ecs.Time) {
		eachUnit(func(e ecs.Entity, p *motion.Position, f *fighter) {
			p.Vec3 = p.Add(geom.V(r.NormFloat64(), r.NormFloat64()).Scale(0.2))
			must(fmt.Fprintln(onServer, e, *p, *f))
		})
	}}))

	c := must(h.Join(sim.Bad(), nil))
	s := &stage{t: t, world: c.World(), Scene: must(represent.New(c.World(), c.Systems(), &represent.Options{Host: &quietHost{}}))}
	c.Attach("unit", must(s.NewLook(s.actors("a", "b"))))
	check(s.SetViewers(camera...))
	tags, frames := lod.NewTags(c.World()), uint32(0)
	nearest = off
	spectator := must(h.Join(sim.Perfect(), nil))
	h.AfterFrame = func() {
		frames++
		if spectator.Player != nil { // its view follows the camera, which changes the levels on the server
			spectator.Player.See(views(camera)...)
		}
		for i, id := range ids {
			e := c.Entity(id)
			if p := ecs.Get[motion.Position](c.World(), e); p != nil {
				must(fmt.Fprintln(onClient, id, *p, ecs.Get[motion.Heading](c.World(), e), ecs.Get[fighter](c.World(), e)))
				if nearest = min(nearest, tags.Of(e)); uint32(i+1) == frames%128 {
					must(client.Send(c.Client, strike{p.XY()}))
				}
			}
		}
	}
	check(h.Run(5 * time.Second))
	check(c.Err)
	o.server, o.client = onServer.Sum64(), onClient.Sum64()
	return o, nearest
}

func views(camera []represent.Viewer) (views []server.View) {
	for _, v := range camera {
		views = append(views, server.View{Center: geom.Vec2{X: v.Position.Z}, Radius: 100})
	}
	return views
}
