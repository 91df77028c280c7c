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

	// datagrams says that the connection leaves it to us to keep queues short.
	datagrams bool
	// eased is when caution ends, after the last sign of a queue.
	eased time.Duration
	// clear is when a round trip last met no queue.
	clear time.Duration
	// drained says that the next round trip meets none, whatever it takes.
	drained bool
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

	// A round trip longer than the least by queueSign has met a queue. Then these
	// stand in for the two above, and give way to them again over cautionSpan.
	queueSign        = 200 * time.Millisecond
	cautiousCapacity = 5 << 10
	cautiousQueueing = 100 * time.Millisecond
	cautionSpan      = 20 * time.Second
	// staleSpan is how long a queue may seem to stand before the path itself is suspected of being longer.
	staleSpan = 10 * time.Second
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
	if sample < p.least || p.drained {
		p.least, p.drained = sample, false
	}
	p.measured, p.measuredAt = true, at
	if sample < p.least+queueSign/2 || !p.datagrams {
		p.clear = at
	} else if p.smoothed > p.least+queueSign {
		p.backOff(at)
	}
}

// backOff takes note that more has been sent than the path carries.
func (p *path) backOff(now time.Duration) { p.eased = now + cautionSpan }

// doubtful reports whether the least round trip needs measuring again, with nothing else under way.
func (p *path) doubtful(now time.Duration) bool {
	return p.measured && now < p.eased && p.measuredAt-p.clear > staleSpan
}

// capacity returns how many bytes to have under way: what the path has lately
// delivered in a little more than a round trip. While the path keeps up, that
// grows with every round trip; once it does not, the queue stays short.
func (p *path) capacity(now time.Duration) int {
	if now-p.since >= time.Second {
		p.before, p.delivered, p.since = p.delivered, 0, now
	}
	perSecond := float64(max(p.before, p.delivered))
	bold := minCapacity + perSecond*(2*p.least+queueing).Seconds()
	if now >= p.eased {
		return int(bold)
	}
	cautious := cautiousCapacity + perSecond*(p.least+cautiousQueueing).Seconds()
	ease := 1 - float64(p.eased-now)/float64(cautionSpan)
	return int(cautious + float64((bold-cautious)*ease))
}
