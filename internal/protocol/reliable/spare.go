package reliable

import "time"

// Spare meters the bytes that can wait, such as those of large values, so that they do not delay the others.
//
// The window allows a queue of some tenths of a second before it knows of one, which is right for what must arrive.
// This keeps to a rate instead, which starts low and falls at the first sign of a queue. The zero value is ready.
type Spare struct {
	// rate is in bytes a second, or 0 before the first use. credit is as of earnedAt.
	rate, credit float64
	earnedAt     time.Duration
	// The rate changes once in a round trip, by a sample that was sent after changedAt. used is the bytes since then.
	changedAt time.Duration
	used      float64
	// ceiling is the rate that last met a queue, or 0.
	ceiling float64
	// unanswered is when the oldest bytes that no sample has covered were written, at the latest, and usedAt when the newest were.
	unanswered, usedAt time.Duration
	// patience is how long an answer takes without a queue, or 0 before any.
	patience time.Duration
}

const (
	firstSpareRate = 8 << 10
	leastSpareRate = 1 << 10
	// spareBurst is how much credit can be saved up. It covers a tick of 10 Hz, and leastBurst a slower one.
	spareBurst = 100 * time.Millisecond
	leastBurst = 1 << 10
	// spareQueue is the queue at which the rate falls. It is well below any that the window heeds.
	spareQueue = 30 * time.Millisecond
)

// Bytes returns how many may be written now. interval is how often the sender writes.
func (s *Spare) Bytes(now, interval time.Duration) int {
	if s.rate == 0 {
		s.rate, s.credit, s.changedAt = firstSpareRate, leastBurst, now
	}
	most := max(leastBurst, s.rate*max(spareBurst, interval).Seconds())
	rate := s.rate
	if s.unanswered < s.usedAt && now-s.unanswered > s.patience+interval {
		rate = leastSpareRate // a late answer tells of a queue before it has come
	}
	s.credit = min(s.credit+rate*(now-s.earnedAt).Seconds(), most)
	s.earnedAt = now
	return int(s.credit)
}

// Use takes the credit for bytes that were written.
func (s *Spare) Use(bytes int) {
	if s.unanswered >= s.usedAt {
		s.unanswered = s.earnedAt - 1
	}
	s.usedAt = s.earnedAt
	s.credit -= float64(bytes)
	s.used += float64(bytes)
}

// sample takes the round trip of a segment, and the longest that is no sign of a queue.
func (s *Spare) sample(sent, roundTrip, unqueued time.Duration) {
	now, queue := sent+roundTrip, roundTrip-unqueued
	s.unanswered = max(s.unanswered, sent)
	s.patience = unqueued + maxAckDelay
	if s.used == 0 || sent < s.changedAt {
		return
	}
	tested := s.used >= s.rate*(now-s.changedAt).Seconds()/2
	switch {
	case queue > spareQueue:
		s.ceiling = s.rate
		s.rate = max(leastSpareRate, s.rate*max(0.5, 0.9-2*(queue-spareQueue).Seconds()))
	case !tested:
	case s.ceiling == 0 || s.rate > 1.5*s.ceiling:
		// A step too far builds a queue until the next sample, so a long path takes small ones.
		s.rate *= 1 + min(0.5, max(0.1, 1.5*spareQueue.Seconds()/(now-sent).Seconds()))
	default:
		s.rate *= 1.05
	}
	s.changedAt, s.used = now, 0
}
