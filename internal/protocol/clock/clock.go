// Package clock estimates the server's time on a client. It reads no clock itself.
//
// Nothing arrives before it was sent. So each frame from the server gives a lower
// bound on the server's clock less the client's, and each ping an upper bound.
// Delay, loss and queueing only loosen a bound, so the middle of the tightest
// recent two is off by no more than half the difference between the two directions.
package clock

import "time"

const (
	// Bounds are forgotten after buckets × bucketSpan, to follow drift.
	buckets    = 6
	bucketSpan = time.Second

	// The shown time closes its distance to the estimate with this time constant,
	settling = 500 * time.Millisecond
	// at a rate that the eye does not catch,
	gentle = 0.05
	// unless it is this far off. Then it jumps forward, or crawls to be caught up.
	far   = 200 * time.Millisecond
	crawl = 0.1
)

// Clock is an estimate of the server's time. The zero value is ready. It is not safe to share.
type Clock struct {
	// The upper bound is kept negated, so that the tightest of both is the largest.
	lower, upper bound
	running      bool
	local, shown time.Duration
}

// Sent notes that something sent at a server time had arrived by a local time.
func (c *Clock) Sent(server, local time.Duration) {
	c.lower.add(server-local, local)
	c.upper.forgetAbove(local - server)
}

// Pong notes that the server's clock was at most offset ahead of the local one.
func (c *Clock) Pong(offset, local time.Duration) {
	c.upper.add(-offset, local)
	c.lower.forgetAbove(offset)
}

// Running reports whether Advance has had an estimate to work from.
func (c *Clock) Running() bool { return c.running }

// Offset returns the estimate of the server's clock less the local one as it stands, which may jump either way.
func (c *Clock) Offset() (offset time.Duration, known bool) {
	return c.offset(), c.lower.known && c.upper.known
}

// Advance returns the server time to show at a local time. It never goes backwards.
func (c *Clock) Advance(local time.Duration) time.Duration {
	step := max(0, local-c.local)
	c.local += step
	if !c.lower.known || !c.upper.known {
		return 0
	}
	estimate := c.local + c.offset()
	switch behind := estimate - (c.shown + step); {
	case !c.running:
		c.running, c.shown = true, max(0, estimate)
	case behind > far:
		c.shown += step + behind
	case behind < -far:
		c.shown += max(step+behind, scale(step, crawl))
	default:
		limit := scale(step, gentle)
		c.shown += step + min(max(scale(behind, min(1, step.Seconds()/settling.Seconds())), -limit), limit)
	}
	return c.shown
}

// offset returns the estimate of the server's clock less the local one. Where one
// bound has contradicted the other, it stands alone until the other is renewed.
func (c *Clock) offset() time.Duration {
	lower, haveLower := c.lower.tightest()
	upper, haveUpper := c.upper.tightest()
	switch {
	case !haveLower:
		return -upper
	case !haveUpper:
		return lower
	}
	return (lower - upper) / 2
}

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }

// bound is the largest of the recent values. A silence of any length ages them by one
// bucket, since what arrives first after it is stale and must not stand alone.
type bound struct {
	values [buckets]time.Duration
	filled [buckets]bool
	newest int   // the bucket being filled,
	span   int64 // and its time in bucketSpans
	known  bool  // it has had a value
}

func (b *bound) add(value, local time.Duration) {
	if span := int64(local / bucketSpan); span > b.span {
		b.span, b.newest = span, (b.newest+1)%buckets
		b.filled[b.newest] = false
	}
	b.known = true
	if i := b.newest; !b.filled[i] || value > b.values[i] {
		b.values[i], b.filled[i] = value, true
	}
}

// forgetAbove drops all values if a newer, opposite bound contradicts any: one of the
// clocks has slipped. Those that it does not contradict may only be the loosest.
func (b *bound) forgetAbove(limit time.Duration) {
	const rounding = time.Millisecond
	if value, ok := b.tightest(); ok && value > limit+rounding {
		b.filled = [buckets]bool{}
	}
}

func (b *bound) tightest() (value time.Duration, ok bool) {
	for i, v := range b.values {
		if b.filled[i] && (!ok || v > value) {
			value, ok = v, true
		}
	}
	return value, ok
}
