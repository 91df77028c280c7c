package publish

import (
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// A glance is all that most entities need on most ticks: it sees that they keep to their legs.
type glance struct {
	// scale is in quanta per unit of the game's, and limit is the square of the tolerance in quanta.
	scale float64
	limit int64
	shape shape
	faces bool
}

// over takes note of the entities that keep to their legs, and appends the rows of the others. headings may be nil.
func (g *glance) over(unsure []int32, rs []replica, positions []motion.Position, headings []motion.Heading) []int32 {
	unsure, done := g.quickly(unsure, rs, positions, headings)
	for i := done; i < len(rs); i++ {
		// An entity that faces the way it moves has no heading to watch while it does.
		r := &rs[i]
		steady := headings == nil || g.faces && r.vel[0]|r.vel[1] != 0 || quantisedAngle(headings[i].Angle) == r.heading
		if !steady || r.shape != g.shape || r.leash == 0 || !g.at(r, truncate(positions[i].Vec3, g.scale)) {
			unsure = append(unsure, int32(i))
		}
	}
	return unsure
}

func (g *glance) at(r *replica, position geom.Vec3) bool {
	// Both starting and stopping are news.
	if moved, moving := position != r.last, r.vel != [3]int32{}; !moved || !moving {
		return moved == moving
	}
	slip := position.Sub(r.last).Sub(vector(r.vel))
	off := slip.Add(vector(r.off))
	if !(off.Dot(off) <= float64(g.limit)) {
		return false
	}
	r.last, r.off, r.slip = position, whole[int16](off), whole[int16](slip)
	r.leash--
	return true
}
