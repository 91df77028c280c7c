package sleep_test

import (
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

// script disturbs a match that sleeps with one player in it.
type script struct {
	name string
	// shows is part of a note that proves that the disturbance took place.
	shows string
	run   func(r *rig, p *player)
}

var scripts = []script{
	{"post", "bell 7", func(r *rig, _ *player) {
		r.post(func(g *game) { server.Emit(g.Server, server.To(audience.Everyone), Bell{7}) })
	}},
	{"commands", "not that one", func(r *rig, p *player) {
		for _, number := range []uint32{1, 0} {
			_, err := client.Send(p.Client, Order{number})
			r.must(err)
			r.fallAsleep()
		}
	}},
	{"inputs", "input true", func(r *rig, p *player) {
		r.post(func(g *game) {
			ecs.Set(g.World(), g.cart, audience.Owner(g.player.ID()))
			g.player.Control(g.cart)
		})
		r.fallAsleep()
		for range 30 {
			r.must(client.SendInput(p.Client, Walk{East: true}))
			r.run(50 * time.Millisecond)
		}
	}},
	{"camera", "0 held", func(r *rig, p *player) {
		for _, x := range []float64{500, 1000} {
			r.must(p.Look(client.Camera{Center: geom.Vec2{X: x}, Radius: 50}))
			r.fallAsleep()
		}
	}},
	{"join", "join", func(r *rig, _ *player) { r.join(client.Options{}) }},
	{"leave", "leave: left", func(_ *rig, p *player) { p.Close() }},
	{"kick", "leave: kicked", func(r *rig, _ *player) { r.post(func(g *game) { g.player.Kick("out") }) }},
	{"resume", "connected false, 1 held", func(_ *rig, p *player) { p.path.Cut() }},
	{"grace", "leave: timed out", func(r *rig, p *player) {
		p.path.SetDown(true)
		p.path.Cut()
		r.fallAsleep()
		r.run(30 * time.Second)
	}},
	{"spawn and despawn", "2 held", func(r *rig, _ *player) {
		r.post(func(g *game) { g.Spawn(g.thing, geom.V(9, 9)) })
		r.fallAsleep()
		r.post(func(g *game) { g.World().Despawn(g.cart) })
	}},
	{"small change", "fuel 51.0", func(r *rig, _ *player) {
		r.post(func(g *game) {
			ecs.Get[Fuel](g.World(), g.cart).Level++
			ecs.Get[motion.Position](g.World(), g.cart).X += 0.05
		})
	}},
	{"systems", "post", func(r *rig, _ *player) {
		r.must(r.game.Systems().Add(r.game.driving()))
		for range 2 {
			r.run(3 * time.Second)
			r.must(r.game.Systems().SetEnabled("drive", false))
			r.fallAsleep()
			r.must(r.game.Systems().SetEnabled("drive", true))
		}
		r.post(func(g *game) { r.must(g.Systems().Remove("drive")) })
	}},
	{"system that runs once", "fuel 52.0", func(r *rig, _ *player) {
		g := r.game
		r.must(g.Systems().Add(ecs.System{Name: "once", Run: func(ecs.Time) {
			ecs.Get[Fuel](g.World(), g.cart).Level += 2
			r.must(g.Systems().Remove("once"))
		}}))
	}},
	{"timer in a system", "fuel 90.0", func(r *rig, _ *player) {
		g, ticks := r.game, 0
		r.must(g.Systems().Add(ecs.System{Name: "timer", Run: func(ecs.Time) {
			if ticks++; ticks == 333 {
				ecs.Get[Fuel](g.World(), g.cart).Level = 90
				r.must(g.Systems().Remove("timer"))
			}
		}}))
		r.run(20 * time.Second)
	}},
	{"route that starts late", "2 held", func(r *rig, _ *player) {
		r.post(func(g *game) {
			now := g.Time().Now
			g.World().Spawn(g.thing, motion.NewRoute(
				motion.Leg{Start: now},
				motion.Leg{Start: now + 17, Velocity: geom.V(2, 0)},
				motion.Leg{Start: now + 27, Position: geom.V(20, 0)},
			))
		})
		r.run(30 * time.Second)
	}},
	{"feed that goes stale", "stale", func(r *rig, _ *player) {
		var e ecs.Entity
		r.post(func(g *game) {
			ecs.OnAdd(g.World(), func(ecs.Entity, *motion.Stale) { r.noteInGame(g.Server, "stale") })
			fed, err := g.Define("fed", motion.Feed{Delay: 0.5, Stale: 11.1})
			r.must(err)
			e = g.World().Spawn(fed)
			r.must(g.Feed(e, g.TimeOf(time.Now()), geom.V(3, 3)))
		})
		r.run(15 * time.Second)
		r.post(func(g *game) { g.World().Despawn(e) })
	}},
	{"light", "2 held", func(r *rig, _ *player) {
		r.post(func(g *game) { g.Light(fog.Light{Team: team, At: geom.V(5, 5), Radius: 3, Seconds: 11.3}) })
		r.run(12 * time.Second)
	}},
	{"speeds", "speed 0.3", func(r *rig, _ *player) {
		for _, speed := range []float64{2.5, 0.3, 0, 1} {
			r.post(func(g *game) { r.must(g.SetSpeed(speed)) })
			r.run(10 * time.Second)
			r.fallAsleep()
		}
	}},
	{"pause in motion", "speed 0\n", func(r *rig, _ *player) {
		r.must(r.game.Systems().Add(r.game.driving()))
		r.run(time.Second)
		r.post(func(g *game) { r.must(g.SetSpeed(0)) })
		r.fallAsleep()
		r.post(func(g *game) { g.Advance() })
		r.fallAsleep()
		r.post(func(g *game) { r.must(g.SetSpeed(1)) })
		r.run(time.Second)
		r.must(r.game.Systems().Remove("drive"))
	}},
	{"shutdown", "shut down", func(r *rig, _ *player) { r.stop() }},
}
