package bubble

import "math"

// limiter shrinks a view that the link or the budget cannot keep up with, and lets
// it grow back. It judges once a second.
type limiter struct {
	// reach is the greatest farness to hold, and cutting says that it leaves out a page.
	reach   float32
	cutting bool

	// In this second: ticks, those with any allowance, and those that put off an update.
	ticks, flowing, skipped int
	caughtUp                bool
	// waiting is how many entities waited a second ago.
	waiting int
	// streak counts seconds of ease if positive, and of strain if negative.
	streak int
}

const unlimited = math.MaxFloat32

func newLimiter() limiter { return limiter{reach: unlimited, waiting: math.MaxInt} }

func (l *limiter) limits() bool { return l.reach < unlimited }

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
	case l.flowing == 0:
		// A stall says nothing about how much the link can carry.
		l.streak = 0
	case 2*l.skipped > l.ticks || !l.caughtUp && b.stats.Waiting >= l.waiting:
		if l.streak = min(l.streak, 0) - 1; l.streak < -1 {
			b.shrink()
		}
	case l.caughtUp && 10*l.skipped <= l.ticks:
		l.streak = max(l.streak, 0) + 1
		b.grow()
	}
	l.ticks, l.flowing, l.skipped, l.caughtUp, l.waiting = 0, 0, 0, false, b.stats.Waiting
}

func (b *Bubble) shrink() {
	var farthest float32
	for i := range b.holds {
		if h := &b.holds[i]; h.has != 0 {
			farthest = max(farthest, h.farness)
		}
	}
	b.limiter.reach, b.rescan = 0.85*min(farthest, b.limiter.reach), true
}

// grow starts gently, since the limit was probably right, and speeds up while it turns out not to be.
func (b *Bubble) grow() {
	l := &b.limiter
	if !l.limits() {
		return
	}
	if l.cutting {
		l.reach += (l.reach + float32(b.store.Grid.Size)) * float32(int(1)<<min(l.streak, 8)) / 64
	} else {
		l.reach = unlimited
	}
	l.reach, b.rescan = min(l.reach, unlimited), true
}
