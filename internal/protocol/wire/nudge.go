package wire

import (
	"errors"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// A Nudge is a correction in about five bits. A leg is replaced when it is off by the tolerance, and its velocity is then
// mostly wrong the same way. So one direction serves for both, and one strength says how far to go. The zero Nudge is none.
type Nudge uint8

const (
	// Directions are an eighth of a turn apart, from +X on.
	Directions    = 1 << directionBits
	directionBits = 3
	// Halt is the strength that stops a leg. The others index NudgeSteps.
	Halt = len(NudgeSteps)
	// nudgeBits is the size of a Nudge in an Item. A frame has a shorter code for it.
	nudgeBits = 7
)

// NudgeSteps are the changes of velocity, in steps of the pace Varying.
var NudgeSteps = [...]int64{0, 4, 9, 18, 33, 55, 90, 145}

// NudgeOf returns the nudge with a direction and a strength.
func NudgeOf(direction, strength int) Nudge { return Nudge((strength+1)<<directionBits | direction) }

// Direction is below Directions.
func (n Nudge) Direction() int { return int(n % Directions) }

// Strength is at most Halt.
func (n Nudge) Strength() int { return int(n/Directions) - 1 }

var directionSigns = [Directions][2]int64{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// along returns the vector of a length in the nudge's direction.
func (n Nudge) along(length int64) (x, y int64) {
	if n.Direction()%2 == 1 {
		length = (length*181 + 128) >> 8 // over the root of two
	}
	signs := &directionSigns[n.Direction()]
	return signs[0] * length, signs[1] * length
}

// Correction returns the one that a nudge stands for.
func (n Nudge) Correction() Correction {
	if n.Strength() == Halt {
		return Correction{Pace: Rest, Nudge: n}
	}
	x, y := n.along(NudgeSteps[n.Strength()])
	return Correction{Pace: Varying, Vel: [3]int64{x, y}, Nudge: n}
}

// push returns how far a nudge moves a leg: by the tolerance, and a little more the faster the error grows.
func (g *Grain) push(n Nudge) (x, y int64) {
	length := 10 * g.Resting
	if n.Strength() != Halt {
		length += NudgeSteps[n.Strength()] * g.Velocity[Varying] / 4
	}
	return n.along(length)
}

// Item returns the nudge as a record about an entity.
func (n Nudge) Item(id uint32) Item { return Item{ID: id, Word: uint64(n), Bits: nudgeBits} }

// IsNudge reports whether an item from elsewhere holds a nudge.
func (item *Item) IsNudge() bool {
	return item.Bits == nudgeBits && item.Word >= Directions && Nudge(item.Word).Strength() <= Halt
}

// A temper is a code for strengths. Each run has the one that suits it, which depends on nothing but its own nudges.
type temper struct {
	// order is that of the Rice code of a strength's place in ranking.
	order   int
	ranking [Halt + 1]int
}

const temperBits = 2

var tempers = [1 << temperBits]temper{
	{0, [...]int{1, 2, 3, 4, 0, Halt, 5, 6, 7}},
	{0, [...]int{2, 3, 1, 4, Halt, 0, 5, 6, 7}},
	{1, [...]int{2, 3, 1, 4, Halt, 5, 0, 6, 7}},
	{1, [...]int{4, 5, 3, 6, 2, 7, Halt, 1, 0}},
}

type nudgeCode struct {
	word uint16
	bits uint8
}

// nudgeCodes go by temper and nudge. nudgeCosts has the sizes in all tempers, in 16 bits each.
var nudgeCodes, nudgeCosts = func() (codes [len(tempers)][1 << nudgeBits]nudgeCode, costs [1 << nudgeBits]uint64) {
	for i, t := range tempers {
		for rank, strength := range t.ranking {
			word, bits := bitio.RiceCode(uint32(rank), t.order)
			for direction := range Directions {
				n := NudgeOf(direction, strength)
				codes[i][n] = nudgeCode{uint16(word)<<directionBits | uint16(direction), uint8(bits + directionBits)}
				costs[n] |= uint64(bits) << (16 * i)
			}
		}
	}
	return codes, costs
}()

// temperFor returns the index of the one in which some nudges are shortest.
func temperFor(nudges []Item) (best int) {
	var costs uint64
	for i := range min(len(nudges), 64) {
		costs += nudgeCosts[nudges[i].Word%(1<<nudgeBits)]
	}
	for i := range tempers {
		if uint16(costs>>(16*i)) < uint16(costs>>(16*best)) {
			best = i
		}
	}
	return best
}

func (t *temper) read(r *bitio.Reader) Nudge {
	direction := int(r.Bits(directionBits))
	rank := r.Rice(t.order)
	if rank >= uint64(len(t.ranking)) {
		r.Fail(errStrength)
		rank = 0
	}
	return NudgeOf(direction, t.ranking[rank])
}

var errStrength = errors.New("a nudge has an unknown strength")
