package reliable

import "time"

// path is what a sender has learnt about the way to its peer.
type path struct {
	smoothed, deviation, least time.Duration
	measured                   bool
	measuredAt                 time.Duration

	// Bytes acknowledged in the second that began at since, and in the one before.
	delivered, before int
	since             time.Duration
}

const (
	firstTimeout = 400 * time.Millisecond
	// slack allows for the peer's own frame, which delays its answer.
	slack = 20 * time.Millisecond
	// minTimeout allows for a near peer at ten frames a second. Its slow answers would
	// come after a repair, and so never be measured.
	minTimeout = 100*time.Millisecond + slack

	minCapacity = 16 << 10
	// queueing is the delay that a sender accepts to keep a thin path busy.
	queueing = 500 * time.Millisecond
)

// RoundTrip returns the smoothed time from sending a segment to its acknowledgement.
func (p *path) RoundTrip() time.Duration { return p.smoothed }

func (p *path) timeout() time.Duration {
	if !p.measured {
		return firstTimeout
	}
	return max(minTimeout, p.smoothed+3*p.deviation+slack)
}

// measure takes a round trip from a segment just acknowledged, smoothed as in RFC 6298.
func (p *path) measure(g *segment, at time.Duration) {
	sample := at - g.sent
	if g.tries != 1 {
		// There is no telling which copy was answered. But if that is all there has
		// been for a while, the timeout is too short, so assume that it was the first.
		if g.tries == 0 || p.measured && at-p.measuredAt < time.Second {
			return
		}
		sample = at - g.written
	}
	sample = min(max(sample, 0), 2*time.Second)
	if !p.measured {
		p.smoothed, p.deviation, p.least = sample, sample/2, sample
	}
	p.deviation += ((sample - p.smoothed).Abs() - p.deviation) / 8
	p.smoothed += (sample - p.smoothed) / 8
	p.least = min(p.least, sample)
	p.measured, p.measuredAt = true, at
}

// capacity returns how many bytes to have under way: what the path has lately
// delivered in a little more than a round trip. While the path keeps up, that
// grows with every round trip; once it does not, the queue stays short.
func (p *path) capacity(now time.Duration) int {
	if now-p.since >= time.Second {
		p.before, p.delivered, p.since = p.delivered, 0, now
	}
	perSecond := float64(max(p.before, p.delivered))
	return minCapacity + int(perSecond*(2*p.least+queueing).Seconds())
}
