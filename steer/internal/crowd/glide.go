package crowd

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// shareOfGap is how much of the gap to a neighbour a patient body takes in a step.
const shareOfGap = 0.5

// glide gives a patient body its turn. It takes at most half of the gap to each neighbour, so it slows
// before it touches, and it hardly matters who moves first. It reports false if a wall has spoilt that.
func (c *Crowd) glide(i int32) bool {
	const most = 12
	b, n := &c.bodies[i], &c.nodes[i]
	neighbours := c.neighbours[n.first:n.end]
	if len(neighbours) > most {
		return false
	}
	// The products of a step with these may not be above 1.
	var limits [most]geom.Vec2
	wanted := b.To.Pos.Sub(n.from)
	step, blocker, hindrance := wanted, int32(-1), 0.0
	for k, j := range neighbours {
		other := &c.nodes[j]
		way, apart := other.at.Sub(n.from), n.radius+other.radius
		distance := math.Sqrt(squared(way))
		way = way.Scale(1 / distance)
		gap := distance - apart
		free := positive(gap) * shareOfGap
		if excess := wanted.Dot(way) - free; excess > hindrance {
			blocker, hindrance = j, excess
		}
		step = step.Sub(way.Scale(positive(step.Dot(way) - free)))
		limits[k] = way.Scale(1 / (positive(gap+Slack*apart) + 1e-15*apart))
	}
	if blocker < 0 {
		n.at, n.state = b.To.Pos, moved
		return true
	}
	// Sliding off one may have led into another.
	excess := 1.0
	for _, limit := range limits[:len(neighbours)] {
		excess += positive(step.Dot(limit) - excess)
	}
	step = step.Scale(1 / excess)
	to := b.At
	if !b.futile(step, wanted) {
		if to = b.towards(n.from.Add(step)); squared(to.Pos.Sub(n.from).Sub(step)) > 1e-18*squared(step) {
			return false
		}
	}
	b.To, b.Blocker, n.at, n.state = to, blocker, to.Pos, moved
	return true
}

// restrain returns what is left of a body's step if it keeps its distance, as in a glide.
func (c *Crowd) restrain(i int32, step geom.Vec2) geom.Vec2 {
	n := &c.nodes[i]
	for _, j := range c.neighbours[n.first:n.end] {
		other := &c.nodes[j]
		way := other.at.Sub(n.from)
		if distance := math.Sqrt(squared(way)); distance > 0 {
			way = way.Scale(1 / distance)
			free := positive(distance-n.radius-other.radius) * shareOfGap
			step = step.Sub(way.Scale(positive(step.Dot(way) - free)))
		}
	}
	return step
}

// positive is max(0, v) without a branch, which would be mispredicted half of the time.
func positive(v float64) float64 { return (v + math.Abs(v)) / 2 }
