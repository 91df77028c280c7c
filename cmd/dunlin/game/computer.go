package game

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

const (
	// thinkTicks is how often a squadron's orders are reviewed.
	thinkTicks = 4 * tickRate
	// pursuit is how far off an enemy may be for a squadron to go for it.
	pursuit = 170
)

// lead is the computer's turn. Its squadrons think on different ticks, and know only what their side sees.
func (g *game) lead(s *side, t ecs.Time) {
	for i, ships := range s.squadrons {
		if (t.Tick+int64(i)*7)%thinkTicks != 0 {
			continue
		}
		if enemy, ok := g.nearestSeen(s, g.place(ships[0])); ok {
			g.send(ships, g.sea.near(enemy, 45, g.random))
		} else if g.steering.Orders(ships[0]) == 0 {
			g.send(ships, g.sea.near(g.ahead(s, 0.4+0.3*g.random.Float64()), 150, g.random))
		}
	}
}

// nearestSeen returns the place of the nearest enemy ship that is worth pursuing.
// Those under the guns of their harbour are not, which gives a beaten side room to recover.
func (g *game) nearestSeen(s *side, from geom.Vec2) (at geom.Vec2, ok bool) {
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
