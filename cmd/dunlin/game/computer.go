package game

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

const (
	// thinkTicks is how often a squadron's orders are reviewed.
	thinkTicks = 4 * tickRate
	// pursuit is how far off an enemy may be for a squadron to go for it.
	pursuit = 170
	// standOff is how near the middle of a squadron goes to its enemy.
	standOff = 50
)

// lead is the computer's turn. Its squadrons think on different ticks, and know only what their side sees.
func (g *Game) lead(s *side, t ecs.Time) {
	for i, ships := range s.squadrons {
		if (t.Tick+int64(i)*7)%thinkTicks != 0 {
			continue
		}
		if enemy, ok := g.nearestSeen(s, g.place(ships[0])); ok {
			g.send(ships, g.station(enemy, g.place(ships[0])))
		} else if g.steering.Orders(ships[0]) == 0 {
			g.send(ships, g.sea.near(g.ahead(s, 0.4+0.3*g.random.Float64()), 150, g.random))
		}
	}
}

// station returns a place at gunshot from an enemy, roughly on the way there.
func (g *Game) station(enemy, from geom.Vec2) geom.Vec2 {
	bearing := from.Sub(enemy).Angle() + 1.6*(g.random.Float64()-0.5)
	hit, _ := g.sea.water.Raycast(nav.Point{Pos: enemy}, enemy.Add(geom.Direction(bearing).Scale(standOff)))
	return hit.At.Pos
}

// nearestSeen returns the place of the nearest enemy ship that is worth pursuing.
// Those under the guns of their harbour are not, which gives a beaten side room to recover.
func (g *Game) nearestSeen(s *side, from geom.Vec2) (at geom.Vec2, ok bool) {
	nearest, refuge := float64(pursuit), g.ahead(s, 1)
	for _, ships := range g.enemyOf(s.team).squadrons {
		for _, e := range ships {
			if seen := ecs.Get[audience.Seen](g.world, e); seen == nil || !seen.By.Has(s.team) {
				continue
			}
			p := g.place(e)
			if d := p.Sub(from).Len(); d < nearest && p.Sub(refuge).Len() > 2*sight {
				nearest, at, ok = d, p, true
			}
		}
	}
	return at, ok
}
