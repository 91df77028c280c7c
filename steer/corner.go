package steer

import "github.com/dunlin-net/dunlin/geom"

// opposedFor is how many seconds the word of a deadlock holds.
const opposedFor = 4

// spreadDeadlock has two friends who are stuck take note if they are head on, and otherwise pass the word of those who are.
func (h *helm) spreadDeadlock(other *helm) {
	if h.order == nil || other.order == nil || !h.loose || !other.loose || min(h.stalled, other.stalled) < jamAfter {
		return
	}
	// The word gets no fresher on the way, so it dies out with its cause.
	word := max(h.opposed, other.opposed)
	if h.order != other.order && h.headOnTo(other) {
		word = opposedFor
	}
	h.opposed, other.opposed = word, word
}

func (h *helm) headOnTo(other *helm) bool {
	return h.intent.Dot(other.intent) < -0.3*h.intent.Len()*other.intent.Len()
}

// keepRight returns the velocity with which a unit leaves the inside of a corner to friends who come the other way, if it should.
// Two crowds that both press on the corner would hold each other there, however much room lies beside them.
func (h *helm) keepRight(aim float64) (velocity geom.Vec2, should bool) {
	const back, aside, cornerRadii = 0.85, 0.5, 6
	if h.opposed <= 0 || h.stalled <= jamAfter || !h.crowded || h.narrow || len(h.way) < 2 || h.way[0].stops() || aim <= cornerRadii*h.radius {
		return velocity, false
	}
	right := geom.XY(h.intent.Y, -h.intent.X)
	if turnsLeft := right.Dot(h.way[1].at.Pos.Sub(h.way[0].at.Pos)) < 0; !turnsLeft {
		return velocity, false
	}
	return right.Scale(aside).Sub(h.intent.Scale(back)), true
}
