package game

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

type disc struct {
	centre geom.Vec2
	radius float64
}

// islands generates a level that is the same when turned half round, so that neither side is favoured.
func islands(r *rand.Rand) (level *nav.Level, homes [2]geom.Vec2) {
	const channel = 26 // the least water between two islands
	opposite := func(p geom.Vec2) geom.Vec2 { return geom.Vec2{X: size, Y: size}.Sub(p) }
	middle := geom.Vec2{X: size / 2, Y: size / 2}
	homes[0] = middle.Add(geom.Vec2{X: -330, Y: -150})
	homes[1] = opposite(homes[0])
	level = &nav.Level{Outline: nav.Polygon{{}, {X: size}, {X: size, Y: size}, {Y: size}}}
	taken := []disc{{homes[0], 70}, {homes[1], 70}, {middle, 25}}
	for radius := 105.0; radius > 16; radius *= 0.998 {
		at := geom.Vec2{X: r.Float64(), Y: r.Float64()}.Scale(size - 2*(radius+channel))
		at = at.Add(geom.Vec2{X: radius + channel, Y: radius + channel})
		tooNear := func(d disc) bool { return d.centre.Sub(at).Len() < d.radius+radius+channel }
		if r.IntN(12) > 0 || slices.ContainsFunc(taken, tooNear) {
			continue
		}
		shore := blob(disc{at, radius}, r)
		twin := make(nav.Polygon, len(shore))
		for i, p := range shore {
			twin[i] = opposite(p)
		}
		level.Obstacles = append(level.Obstacles, shore, twin)
		taken = append(taken, disc{at, radius}, disc{opposite(at), radius})
	}
	return level, homes
}

// blob returns a shore with bays and headlands, which stays within a disc.
func blob(d disc, r *rand.Rand) nav.Polygon {
	waves := [...]struct{ count, height, phase float64 }{{2, 0.15, 0}, {3, 0.1, 0}, {5, 0.05, 0}, {7, 0.025, 0}}
	for i := range waves {
		waves[i].phase = r.Float64() * 2 * math.Pi
	}
	shore := make(nav.Polygon, 14+int(d.radius/3))
	for i := range shore {
		angle, reach := 2*math.Pi*float64(i)/float64(len(shore)), 0.75
		for _, w := range waves {
			reach += w.height * math.Sin(w.count*angle+w.phase)
		}
		shore[i] = d.centre.Add(geom.Direction(angle).Scale(d.radius * min(reach, 1)))
	}
	return shore
}
