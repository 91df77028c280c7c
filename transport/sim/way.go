package sim

import "time"

// way is one direction of a path. All of the path's connections share its capacity.
type way struct {
	link Link
	// idleAt is when it will have carried all that it was given.
	idleAt time.Duration
}

// overflows reports whether a datagram that is sent now finds the buffer full.
func (w *way) overflows(now time.Duration) bool {
	return w.link.Buffer > 0 && w.idleAt-now > w.link.Buffer
}

// carry queues a packet, and returns when its last byte has left.
func (w *way) carry(size int, now time.Duration) time.Duration {
	w.idleAt = max(w.idleAt, now)
	if w.link.Capacity > 0 {
		w.idleAt += time.Duration(size) * time.Second / time.Duration(w.link.Capacity)
	}
	return w.idleAt
}
