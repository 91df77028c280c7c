package main

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/tactics"
)

// shell is one in flight. It harms only the enemies of its team.
type shell struct {
	gun
	team    audience.Team
	landsAt float64
}

// harm carries out the tick's shots, and lands the shells that are due.
func (g *game) harm(t ecs.Time) {
	for _, shot := range g.tactics.Shots() {
		weapon := ecs.Get[gun](g.world, shot.From)
		switch {
		case weapon == nil || !g.world.Alive(shot.Target): // one of the two fell earlier in this tick
		case weapon.splash > 0:
			g.lob(shot, *weapon, t.Now)
		default:
			server.Emit(g.server, server.From(shot.From).Unreliable(), Fired{shot.Target})
			g.hurt(shot.Target, weapon.damage)
		}
	}
	g.shells.Each(func(e ecs.Entity, s *shell) {
		if t.Now >= s.landsAt {
			g.burst(e, s, t.Now)
		}
	})
}

func (g *game) lob(shot tactics.Shot, weapon gun, now float64) {
	const seconds, gravity = 2, 18
	muzzle, _ := motion.Locate(g.world, shot.From, now)
	to, _ := motion.Locate(g.world, shot.Target, now)
	muzzle.Z += 2
	flight := motion.NewRoute(motion.Arc(now, muzzle, to, seconds, geom.Vec3{Z: -gravity}), motion.Leg{Start: now + seconds, Position: to})
	team := *ecs.Get[audience.Team](g.world, shot.From)
	g.world.Spawn(g.kinds["shell"], flight, team, shell{weapon, team, now + seconds})
}

func (g *game) burst(e ecs.Entity, s *shell, now float64) {
	at, _ := motion.Locate(g.world, e, now)
	server.Emit(g.server, server.At(at), Blast{at})
	for _, enemy := range g.pieces(1 - int(s.team)) {
		if g.steering.Gap(e, enemy) <= s.splash {
			g.hurt(enemy, s.damage)
		}
	}
	g.world.Despawn(e)
}

func (g *game) hurt(e ecs.Entity, damage uint16) {
	h := ecs.Get[Health](g.world, e)
	if h.Left -= min(h.Left, damage); h.Left > 0 {
		return
	}
	g.world.Despawn(e)
	for i := range g.sides {
		if g.side(i).Base == e && !g.over() {
			g.side(i).Beaten = true
			g.onEnd()
		}
	}
}
