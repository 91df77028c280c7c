package game

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/spatial"
)

// flight is how many seconds a cannonball is in the air.
const flight = 0.8

// gun fires by itself at the nearest enemy. Its reach is less than sight, so a shot gives nothing away.
type gun struct {
	damage               uint8
	reload, reach, ready float64
}

// armour is a tag for what loses only one percent to a hit.
type armour struct{}

type ball struct {
	target ecs.Entity
	by     audience.Team
	damage uint8
	lands  float64
}

type gunnery struct {
	*Game
	armed    *ecs.Query3[motion.Position, audience.Team, gun]
	mortal   *ecs.Query2[motion.Position, audience.Team]
	targets  [2]spatial.Index // by the side that shoots at them
	nearest  []spatial.Hit
	airborne []ball // in order of landing
}

func newGunnery(g *Game) *gunnery {
	return &gunnery{
		Game:   g,
		armed:  ecs.NewQuery3[motion.Position, audience.Team, gun](g.world),
		mortal: ecs.NewQuery2[motion.Position, audience.Team](g.world, ecs.All[Health]()),
	}
}

func (g *gunnery) run(t ecs.Time) {
	landed := 0
	for ; landed < len(g.airborne) && g.airborne[landed].lands <= t.Now; landed++ {
		g.hit(g.airborne[landed])
	}
	g.airborne = slices.Delete(g.airborne, 0, landed)

	g.targets[0].Reset()
	g.targets[1].Reset()
	g.mortal.Each(func(e ecs.Entity, p *motion.Position, team *audience.Team) { g.targets[2-*team].Add(e, p.Vec3, 0) })
	g.targets[0].Build()
	g.targets[1].Build()
	g.armed.Each(func(e ecs.Entity, p *motion.Position, team *audience.Team, gun *gun) {
		if t.Now < gun.ready {
			return
		}
		if g.nearest = g.targets[*team-1].Nearest(g.nearest[:0], p.Vec3, gun.reach, 3, nil); len(g.nearest) == 0 {
			return
		}
		target := g.nearest[g.random.IntN(len(g.nearest))]
		gun.ready = t.Now + gun.reload*(0.8+0.4*g.random.Float64())
		g.airborne = append(g.airborne, ball{target.Entity, *team, gun.damage, t.Now + flight})
		server.Emit(g.server, server.From(e).Unreliable(), Shot{To: g.aim(target.Item, t.Now), Flight: flight})
	})
}

// aim returns where a target will be if it keeps its velocity. Its route would be more exact, but is a secret.
func (g *gunnery) aim(target spatial.Item, now float64) geom.Vec2 {
	at := target.Position
	if leg := ecs.Get[motion.Leg](g.world, target.Entity); leg != nil {
		at = at.Add(leg.VelocityAt(now).Scale(flight))
	}
	return geom.Vec2{X: min(max(at.X, 0), size), Y: min(max(at.Y, 0), size)}
}

func (g *gunnery) hit(b ball) {
	health := ecs.Get[Health](g.world, b.target)
	if health == nil {
		return
	}
	if ecs.Has[armour](g.world, b.target) {
		b.damage = 1
	}
	if health.Percent > b.damage {
		health.Percent -= b.damage
		return
	}
	ecs.Get[Fleet](g.world, g.sideOf(b.by).board).Score++
	g.destroy(g.enemyOf(b.by), b.target)
}
