package reliable

import "time"

// rtt estimates the round trip, from a segment to its acknowledgement, as section 5 of RFC 9002 does.
type rtt struct {
	smoothed, variation time.Duration
	measured            bool
}

const (
	// firstTimeout holds until there is a sample. A game cannot wait the second that the RFC asks for.
	firstTimeout = 400 * time.Millisecond
	// ackDelay allows for the peer's own frame, which delays its answer.
	ackDelay = 20 * time.Millisecond
	// minTimeout allows for a near peer at ten frames a second.
	minTimeout = 100*time.Millisecond + ackDelay
	// maxSample bounds the harm of a peer that was suspended, since acknowledgements do not say how long they waited.
	maxSample = 2 * time.Second
)

// add takes a sample. The first on a path replaces all that was known.
func (r *rtt) add(sample time.Duration, first bool) {
	sample = min(sample, maxSample)
	if first {
		*r = rtt{smoothed: sample, variation: sample / 2, measured: true}
		return
	}
	r.variation += ((sample - r.smoothed).Abs() - r.variation) / 4
	r.smoothed += (sample - r.smoothed) / 8
}

// timeout returns how long an acknowledgement may take.
func (r *rtt) timeout() time.Duration {
	if !r.measured {
		return firstTimeout
	}
	return max(minTimeout, r.smoothed+3*r.variation+ackDelay)
}
