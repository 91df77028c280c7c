// Package bucket meters how often something may happen.
package bucket

import "time"

// Bucket is a leaky bucket. The zero value is empty. It is not safe to share.
type Bucket struct {
	level float64
	at    time.Duration
}

// Level returns what is left after leaking at a rate, per second, until now.
func (b *Bucket) Level(now time.Duration, rate float64) float64 {
	b.level, b.at = max(0, b.level-max(now-b.at, 0).Seconds()*rate), now
	return b.level
}

// Add pours in an amount.
func (b *Bucket) Add(amount float64) { b.level += amount }

// Take counts one event, unless there have been burst more of them than the rate allows.
func (b *Bucket) Take(now time.Duration, rate, burst float64) bool {
	if b.Level(now, rate)+1 > burst {
		return false
	}
	b.Add(1)
	return true
}
