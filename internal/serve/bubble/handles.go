package bubble

import (
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
)

// handles are the numbers by which one stream's records name the entities that its client holds. The lowest that
// is free goes first, so they take few bits. They depend on nothing but what that client has been sent.
type handles struct {
	// taken has a bit for each that is in use or resting. No word before firstFree has room.
	taken     []uint64
	firstFree int
	// resting is a queue of those that were given back, of which the first rested have been freed.
	resting []restingHandle
	rested  int

	handleTable
}

type restingHandle struct{ handle, since uint32 }

// limit returns a number above every handle.
func (h *handles) limit() int { return 64 * len(h.taken) }

// prefetchFree asks for what it takes to give a handle back, and to take one.
func (h *handles) prefetchFree() {
	prefetch.Slice(h.taken[:min(len(h.taken), 32)])
	if h.rested < len(h.resting) {
		prefetch.Value(&h.resting[h.rested])
		prefetch.Value(&h.resting[len(h.resting)-1])
	}
}

// take returns the lowest handle that is free. That is never 0.
func (h *handles) take() uint32 {
	if len(h.taken) == 0 {
		h.taken = append(h.taken, 1)
	}
	for h.firstFree < len(h.taken) && h.taken[h.firstFree] == ^uint64(0) {
		h.firstFree++
	}
	if h.firstFree == len(h.taken) {
		h.taken = append(h.taken, 0)
	}
	word := &h.taken[h.firstFree]
	bit := bits.TrailingZeros64(^*word)
	*word |= 1 << bit
	return uint32(64*h.firstFree + bit)
}

// giveBack has a handle rest from a tick on.
func (h *handles) giveBack(handle uint32, tick int64) {
	if len(h.resting) == cap(h.resting) {
		h.resting = slices.Delete(h.resting, 0, h.rested)
		h.resting = slices.Grow(h.resting, len(h.resting)/2+64)
		h.rested = 0
	}
	h.resting = append(h.resting, restingHandle{handle, uint32(tick)})
}

// wake frees the handles that were given back up to a tick whose frames the client has.
// Until it has a leave, a frame that arrives early would reach the wrong entity by that handle.
func (h *handles) wake(confirmed int64) {
	for ; h.rested < len(h.resting) && int32(uint32(confirmed)-h.resting[h.rested].since) >= 0; h.rested++ {
		handle := h.resting[h.rested].handle
		h.taken[handle/64] &^= 1 << (handle % 64)
		h.firstFree = min(h.firstFree, int(handle/64))
	}
}
