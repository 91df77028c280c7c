// Package wakeup lets a loop sleep until there is work for it, where it would otherwise poll.
package wakeup

// Request is a sleeper's wish to be woken once. Its owner's lock guards it. The zero value is no wish.
type Request struct{ wake func() }

// Set replaces the wish. If there is work already, it is granted at once.
func (r *Request) Set(wake func(), ready bool) {
	r.wake = wake
	if ready {
		r.Wake()
	}
}

// Wake grants the wish, if there is one.
func (r *Request) Wake() {
	if wake := r.wake; wake != nil {
		r.wake = nil
		wake()
	}
}

// Bell is what a sleeper waits for: C has a value if Ring has been called since it was last emptied. It is safe to share.
type Bell struct {
	C <-chan struct{}
	// Ring never blocks.
	Ring func()
}

// NewBell returns one that has not been rung.
func NewBell() Bell {
	c := make(chan struct{}, 1)
	ring := func() {
		select {
		case c <- struct{}{}:
		default:
		}
	}
	return Bell{c, ring}
}

// Clear forgets the rings so far.
func (b Bell) Clear() {
	select {
	case <-b.C:
	default:
	}
}
