package motion

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

const (
	defaultWander = 15
	// centreFixes is how many positions are averaged to find where an entity stands. With
	// more, the centre would follow a slow mover.
	centreFixes = 6
	// A run is steps that each differ from the last by at most runTurn, and in speed by at most a
	// factor of runSpeedRatio. Wander seldom makes one of even two steps.
	runTurn       = 20 * math.Pi / 180
	runSpeedRatio = 1.5
	// A run of slowRunSteps is motion once it is as long as slowRunShare of the wander.
	slowRunSteps = 4
	slowRunShare = 0.1
)

// bearing tells a feed's motion from the wander of its positions.
type bearing struct {
	// time and at are of the newest position, and velocity of the step to it.
	time         float64
	at, velocity geom.Vec2
	// centre is the mean of the first few positions since the entity last moved for certain.
	centre    geom.Vec2
	fixes     int
	runSteps  int
	runLength float64
	// known says that the entity has had a heading. Its first step gives it one, however short.
	known bool
	// former is the heading before the last step that is not far ahead, in case that step is forgotten.
	former float64
	// jumped says that the route began anew at the feed's time jumpedAt, so that earlier positions are void.
	jumped   bool
	jumpedAt float64
}

func (b *bearing) restart(t float64, at geom.Vec2) {
	b.time, b.at = t, at
	b.centre, b.fixes = at, 1
}

// step takes the next position, and returns a heading if that shows the entity to be under way.
func (b *bearing) step(t float64, at geom.Vec2, wander float64) (heading float64, underWay bool) {
	step := at.Sub(b.at)
	length := step.Len()
	velocity := step.Scale(1 / (t - b.time))
	if !alike(b.velocity, velocity, runTurn, runSpeedRatio) {
		b.runSteps, b.runLength = 0, 0
	}
	b.runSteps++
	b.runLength += length
	b.velocity = velocity

	slowRun := b.runSteps >= slowRunSteps && b.runLength > slowRunShare*wander
	switch away := at.Sub(b.centre); {
	case length > 0 && (!b.known || b.runLength > wander || slowRun):
		heading = step.Angle()
	case away.Len() > wander:
		heading = away.Angle()
	default:
		b.time, b.at = t, at
		if b.fixes < centreFixes {
			b.fixes++
			b.centre = b.centre.Add(away.Scale(1 / float64(b.fixes)))
		}
		return 0, false
	}
	b.known = true
	b.restart(t, at)
	return heading, true
}

// leadsInto reports whether a step is enough like the next to be part of the same motion.
func leadsInto(velocity, next geom.Vec2) bool {
	return alike(velocity, next, 2*runTurn, 2*runSpeedRatio)
}

// alike reports whether two velocities differ by at most an angle, and in speed by at most a factor.
func alike(a, b geom.Vec2, angle, factor float64) bool {
	slower, faster := min(a.Len(), b.Len()), max(a.Len(), b.Len())
	return faster < factor*slower && a.Dot(b) >= math.Cos(angle)*slower*faster
}
