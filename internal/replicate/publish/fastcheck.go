package publish

import (
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// A fastCheck is all that most entities need on most ticks: it sees that they keep to their legs.
type fastCheck struct {
	// scale is in quanta per unit of the game's, and limit is the square of the tolerance in quanta.
	scale float64
	limit int64
	shape shape
	faces bool
}

// filter takes note of the entities that keep to their legs, and appends the rows of the others. headings may be nil.
func (g *fastCheck) filter(toCheck []int32, rs []replica, positions []motion.Position, headings []motion.Heading) []int32 {
	toCheck, done := g.filterVectorised(toCheck, rs, positions, headings)
	for i := done; i < len(rs); i++ {
		// An entity that faces the way it moves has no heading to watch while it does.
		r := &rs[i]
		steady := headings == nil || g.faces && r.vel[0]|r.vel[1] != 0 || quantisedAngle(headings[i].Angle) == r.heading
		if !steady || r.shape != g.shape || r.ticksUntilRecheck == 0 || !g.advance(r, truncate(positions[i].Vec3, g.scale)) {
			toCheck = append(toCheck, int32(i))
		}
	}
	return toCheck
}

func (g *fastCheck) advance(r *replica, position geom.Vec3) bool {
	// Both starting and stopping are news.
	if moved, moving := position != r.last, r.vel != [3]int32{}; !moved || !moving {
		return moved == moving
	}
	stepError := position.Sub(r.last).Sub(toVec3(r.vel))
	legError := stepError.Add(toVec3(r.legError))
	if !(legError.Dot(legError) <= float64(g.limit)) {
		return false
	}
	r.last, r.legError, r.stepError = position, toInts[int16](legError), toInts[int16](stepError)
	r.ticksUntilRecheck--
	return true
}
