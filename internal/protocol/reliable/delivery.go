package reliable

import "time"

// delivery counts the bytes that the peer has acknowledged.
type delivery struct {
	total int64
	// second marks the start of the current second, and previous is the rate before that.
	second   mark
	previous float64
}

// mark is how many bytes had been acknowledged by a time.
type mark struct {
	at    time.Duration
	bytes int64
}

func (d *delivery) mark(now time.Duration) mark { return mark{now, d.total} }

// rateSince returns the bytes a second since an earlier mark.
func (d *delivery) rateSince(m mark, now time.Duration) float64 {
	return float64(d.total-m.bytes) / (now - m.at).Seconds()
}

// recentRate returns the rate of the last whole second, or the bytes of the current one if they are more.
func (d *delivery) recentRate(now time.Duration) float64 {
	if now-d.second.at >= time.Second {
		d.previous = d.rateSince(d.second, now)
		d.second = d.mark(now)
	}
	return max(d.previous, float64(d.total-d.second.bytes))
}

// expect makes the recent rate at least so many bytes a second, for now.
func (d *delivery) expect(rate float64) { d.previous = max(d.previous, rate) }
