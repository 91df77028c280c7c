package session

import (
	"math"
	"time"
)

// Due returns the time until which the sessions need no step, unless their streams bring something or a ticket
// is used in another match. For the latter, wake is called. ok is false if they need the next.
func (t *Table) Due(wake func()) (due time.Duration, ok bool) {
	due = math.MaxInt64
	for _, s := range t.sessions {
		if s.Ended() || !s.admitted() || s.asked && s.seat != nil || !s.account.Settled() {
			return 0, false
		}
		if s.seat == nil {
			due = min(due, s.since+s.grace())
		}
		s.place.Notify(wake)
	}
	return due, true
}
