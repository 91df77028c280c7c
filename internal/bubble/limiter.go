package bubble

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/internal/page"
)

// limiter shrinks a view that the link or the budget cannot keep up with, and lets
// it grow back. It judges once a second.
type limiter struct {
	// reach is the greatest farness to hold, and cutting says that it leaves out a page.
	reach   float32
	cutting bool
	// share is how many of the entities of normal importance to hold.
	share float64
	// proven is how they were before the view last grew, and leapt says that it grew by much and is still on trial.
	proven struct {
		reach float32
		share float64
	}
	leapt bool

	// In this second: ticks, those with any allowance, and those that put off an update.
	ticks, flowing, skipped int
	caughtUp                bool
	// waiting is how many entities waited a second ago.
	waiting int
	// streak counts seconds of ease if positive, and of strain if negative.
	streak int
	// toShed is how many times the server's overload asks for shrinking, and shed how many it has had.
	toShed, shed int
}

const unlimited = math.MaxFloat32

func newLimiter() limiter { return limiter{reach: unlimited, share: 1, waiting: math.MaxInt} }

func (l *limiter) limits() bool { return l.reach < unlimited || l.share < 1 }

// thinned returns those of some slots that are not in the sample. Multiples of the golden
// ratio spread any run of ids evenly, and a smaller sample is part of a larger one.
func (b *Bubble) thinned(h *hold, slots uint64) (out uint64) {
	if b.limiter.share == 1 || h.page.Class == page.Global {
		return 0
	}
	limit := uint64(math.Ldexp(b.limiter.share, 32+2*int(h.page.Class)))
	for slot := range page.Slots(slots & h.page.Used &^ h.pinned) {
		if uint64(h.page.IDs[slot]*0x9e3779b9) >= limit {
			out |= 1 << slot
		}
	}
	return out
}

// Shed has the view shrink so many times, once a second, and grow only when that is 0 again.
func (b *Bubble) Shed(times int) {
	b.limiter.toShed, b.limiter.shed = times, min(b.limiter.shed, times)
}

// fewEntities cost too little to be worth shedding.
const fewEntities = 100

// adapt takes note of one tick.
func (b *Bubble) adapt(flowing, skipped bool) {
	l := &b.limiter
	l.ticks++
	if flowing {
		l.flowing++
	}
	if skipped {
		l.skipped++
	}
	l.caughtUp = l.caughtUp || b.stats.Waiting == 0
	if l.ticks < b.store.Format.TickRate {
		return
	}
	switch {
	case l.shed < l.toShed && b.stats.Held > fewEntities:
		l.streak, l.shed = 0, l.shed+1
		b.shrink(0.85) // as much as the area of a view that shrinks
	case l.flowing == 0:
		// A stall says nothing about how much the link can carry.
		l.streak = 0
	case 2*l.skipped > l.ticks || !l.caughtUp && b.stats.Waiting >= l.waiting:
		if l.leapt {
			l.leapt = false
			l.reach, l.share = l.proven.reach, l.proven.share
			b.rescan, b.recheck = true, true
		}
		if l.streak = min(l.streak, 0) - 1; l.streak < -1 {
			// What has arrived so far understates what a link can keep up, most of all during a join.
			b.shrink(max(0.5, float64(b.stats.Held+1)/float64(b.stats.Held+1+b.stats.Waiting)))
		}
	case l.caughtUp && 10*l.skipped <= l.ticks && l.toShed == 0:
		l.streak = max(l.streak, 0) + 1
		b.grow()
	}
	l.ticks, l.flowing, l.skipped, l.caughtUp, l.waiting = 0, 0, 0, false, b.stats.Waiting
}

// shrink takes 15% off the reach. A thinned view keeps 85% of the given share of its entities.
func (b *Bubble) shrink(keep float64) {
	b.limiter.leapt = false
	if slices.ContainsFunc(b.sight.Views, func(v page.View) bool { return v.Thin }) {
		b.limiter.share, b.rescan, b.recheck = max(0.85*keep*b.limiter.share, 1e-6), true, true
		return
	}
	var farthest float32
	for i := range b.holds {
		if h := &b.holds[i]; h.has != 0 {
			farthest = max(farthest, h.farness)
		}
	}
	b.limiter.reach, b.rescan = 0.85*min(farthest, b.limiter.reach), true
}

// gains are what a view grows by in each second of ease. The first three win back one shrinking, gently, since
// the limit was probably right. A view that has passed them without strain has a better link than it had.
var gains = [...]float32{1.0 / 32, 1.0 / 16, 1.0 / 8, leap, 2, 4}

// A leap that brings strain is taken back at once, where a gentle gain gets the usual two seconds.
const leap = 1.0 / 2

func (b *Bubble) grow() {
	l := &b.limiter
	gain := gains[min(l.streak, len(gains))-1]
	l.leapt = l.limits() && gain >= leap
	if !l.limits() {
		return
	}
	l.proven.reach, l.proven.share = l.reach, l.share
	if l.share < 1 {
		l.share, b.recheck = min(l.share*float64(1+gain), 1), true
	}
	if l.cutting {
		l.reach += (l.reach + float32(b.store.Grid.Size)) * gain
	} else {
		l.reach = unlimited
	}
	l.reach, b.rescan = min(l.reach, unlimited), true
}
