package game

import (
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

const (
	// thinkTicks is how often a squadron's orders are reviewed.
	thinkTicks = 4 * tickRate
	// pursuit is how far off an enemy may be for a squadron to go for it.
	pursuit = 130
	// standOff is how near the middle of a squadron goes to its enemy.
	standOff = 50
)

// lead is the computer's turn. Its squadrons think on different ticks, and know only what their side sees.
func (g *Game) lead(s *side, t ecs.Time) {
	for i, ships := range s.squadrons {
		if (t.Tick+int64(i)*7)%thinkTicks != 0 {
			continue
		}
		at := g.place(ships[0])
		if enemy, ok := g.nearestSeen(s, at); ok {
			g.send(ships, s.spread(func() geom.Vec2 { return g.station(enemy, at) }))
		} else if g.steering.Orders(ships[0]) == 0 {
			g.send(ships, s.spread(func() geom.Vec2 { return g.sea.near(g.ahead(s, 0.4+0.3*g.random.Float64()), 120, g.random) }))
		}
	}
}

// spread draws a few places, and returns the one farthest from where other squadrons were sent.
func (s *side) spread(draw func() geom.Vec2) (best geom.Vec2) {
	most := -1.0
	for range 5 {
		place, gap := draw(), math.Inf(1)
		for _, taken := range s.stations {
			gap = min(gap, taken.Sub(place).Len())
		}
		if gap > most {
			best, most = place, gap
		}
	}
	s.stations = append(s.stations[max(len(s.stations)-squadrons+2, 0):], best)
	return best
}

// station returns a place at gunshot from an enemy, roughly on the way there.
func (g *Game) station(enemy, from geom.Vec2) geom.Vec2 {
	bearing := from.Sub(enemy).Angle() + 2.6*(g.random.Float64()-0.5)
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
