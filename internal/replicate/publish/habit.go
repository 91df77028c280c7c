package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// habit is what an entity's latest corrections in the nearest band say about its next.
type habit struct {
	// persistence is from −127, if its errors change sides each time, as when it sways, to 127, if they keep their direction.
	persistence int8
	// direction is that of the last error.
	direction uint8
	// exact says that its leg has the motion that was measured, and restless that such a leg has lately failed soon.
	exact, restless bool
	// turningFor is how many more nudges are taken for a turn. What has long gone straight does not sway.
	turningFor uint8
	// calm is as in the store, and drainedAt is the game tick at which its bucket is empty.
	calm      bool
	drainedAt uint32
}

// briefSeconds is the life below which an exact leg was not worth its bits.
const briefSeconds = 2.5

// nudgesInTurn is about how many a walker needs to turn round.
const nudgesInTurn = 5

// habitOf returns the one for an entity's legs under a key. Those outside the nearest band start afresh each time.
func (w *worker) habitOf(r *replica, key int) *habit {
	switch key {
	case 0:
		return &w.habits[r.id]
	case page.SeatKey:
		return &w.seats[r.id].habit
	}
	w.noHabit = habit{}
	return &w.noHabit
}

// noteEnd takes the age in seconds of a leg that is being replaced. The next counts as exact, unless it turns out a nudge.
func (h *habit) noteEnd(age float64, moving, settling bool) {
	if age >= briefSeconds {
		h.restless = false
		if h.exact && moving {
			h.turningFor = nudgesInTurn
		}
	} else if h.exact && !settling {
		h.restless = true
	}
	h.exact = true
}

// noteError takes the direction of an error, as a vector of length one, and returns the persistence, from −1 to 1.
func (h *habit) noteError(unit geom.Vec2) float64 {
	const memory = 10 // corrections
	persistence := float64(h.persistence) / math.MaxInt8
	persistence += (unit.Dot(directions[h.direction%wire.Directions]) - persistence) / memory
	h.persistence = int8(math.Round(persistence * math.MaxInt8))
	h.direction = uint8(directionOf(unit))
	return persistence
}

// countsAsRest reports whether one more tick without motion brings an entity nearer to being settled.
// One that is restless and has been nudged, as in a crush, will likely move again, so it has to be still for up to a second.
func (w *worker) countsAsRest(r *replica) bool {
	every := int64(max(1, w.Store.Format.TickRate/restTicks))
	h := &w.habits[r.id]
	return h.exact || !h.restless || (w.Store.GameTick+int64(r.phase))%every < w.elapsed
}
