package publish

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Every second tick is a beat. A leg that is about to fail is corrected on the beat, a tick early. Records that come
// together take a bit less each to name their entities, and the ticks between often need no packet at all.

const (
	// beatLead is how many quarters of a tick a beat looks ahead. The one to spare allows for an error that speeds up.
	beatLead = 5
	// Below leastBeatRate, a tick is too much of a leg's life to give up.
	leastBeatRate = 15
)

// leadAt returns the beatLead if a step is a beat, or else 0.
func (p *Publisher) leadAt(tick int64) int32 {
	if page.IsBeat(tick) && p.elapsed == 1 && p.Store.Format.TickRate >= leastBeatRate {
		return beatLead
	}
	return 0
}

// moveEvery is in ticks. An entity that is about to leave its cell does so early, on such a tick, for the same reasons.
const moveEvery = 4

// gathersMoves reports whether an entity leaves its cell in that way. When a secret route does must not depend on when it is looked at.
func (w *worker) gathersMoves(r *replica) bool {
	return w.elapsed == 1 && w.Store.Format.TickRate >= leastBeatRate && r.shape&(routed|guarded) != routed|guarded
}

// moveTickBefore turns a number of ticks from now into that of the last tick for moves by then, if there is one.
func (w *worker) moveTickBefore(ticks int64) int64 {
	if past := (w.Store.Tick + ticks) % moveEvery; past < ticks {
		return ticks - past
	}
	return ticks
}

// failsBeforeBeat reports whether this is a beat, and a leg of the nearest band will hardly hold until the next.
func (w *worker) failsBeforeBeat(r *replica, now *pose, leg *wire.Leg, key int) bool {
	if w.lead == 0 || key%page.SeatKey != 0 || !mayNudge(r, now, leg, key) {
		return false
	}
	s := w.Store
	off := errorOf(leg, now.position, s.Format.Scale, s.GameTick)
	growth := now.step.Scale(s.Format.Scale).Sub(toVec3(leg.Vel))
	ahead := off.Add(growth.Scale(beatLead / 4.0))
	// A small error that is growing so fast is as likely noise.
	return ahead.Dot(ahead) > w.limits[0] && off.Dot(off) > w.limits[0]/4
}
