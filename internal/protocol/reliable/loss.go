package reliable

import "time"

const (
	// maxBackoff doublings take the shortest timeout to about the longest sample.
	maxBackoff = 4
	// maxProbeInterval bounds how late the end of an outage is found.
	maxProbeInterval = time.Second
	// hurriedTimeout is for the last few segments that keep an idle stream from going on.
	hurriedTimeout = 250 * time.Millisecond
)

// RetransmitOnReliable has the link repair plain losses even where the transport claims that there are none.
// A page that shows what a bad network does drops packets behind its WebSocket.
func (s *sender) RetransmitOnReliable() { s.retransmitsOnReliable = true }

// needsRepair reports whether to send a segment again. As in section 6 of RFC 9002, only one that a later
// one has overtaken counts as lost. Silence may as well be a longer path, so it leads to two probes at
// most: the oldest segment, which holds the stream up, and the newest, whose answer tells of all the rest.
func (s *sender) needsRepair(i int, now time.Duration, reliable bool) bool {
	if reliable && !s.retransmitsOnReliable {
		return false
	}
	g := &s.segments[i]
	wait := s.rtt.timeout()
	overtaken := i < s.ackedEnd && s.heard > g.sent
	if overtaken && s.repairDebt < s.maxRepairDebt() {
		if s.lagging && s.unacked <= initialWindow {
			wait = min(wait, hurriedTimeout)
		}
		return now-g.sent >= wait
	}
	newest := i == s.everSent-1
	switch {
	case i != 0 && !newest:
		return false
	case now-s.progressAt < wait && (!newest || g.tries > 1):
		return false // while others keep arriving, this one is only waiting its turn in a queue
	case reliable:
		wait = max(wait, maxLag)
	case g.tries == 1:
		wait = max(wait, min(wait<<s.backoff, maxSample))
	default:
		// Waiting as long as the peer has been silent doubles the interval each time.
		wait = max(wait, min(g.sent-s.heard, maxProbeInterval))
	}
	return now-g.sent >= wait
}

// maxRepairDebt stops repairs that are mostly lost themselves, as they are at a full buffer.
func (s *sender) maxRepairDebt() int { return initialWindow + s.unacked/4 }

// repayRepairDebt lets each byte that arrives pay for one and a half of repairs,
// which covers any loss that is by chance.
func (s *sender) repayRepairDebt(bytes int, at time.Duration) {
	if s.repairDebt > s.maxRepairDebt()-initialWindow/2 {
		s.congestion.overflowed(at)
	}
	s.repairDebt = max(0, min(s.repairDebt, s.maxRepairDebt())-bytes*3/2)
}
