// Package spare keeps memory that is out of use for whoever next needs some, so that what grows and shrinks
// by turns need neither allocate nor hold on to the most that it ever took.
package spare

import "unsafe"

const (
	// firstBytes is how much may wait of one size, until more has proved to be needed.
	firstBytes = 8 << 10
	// mostCapacity bounds the number of sizes.
	mostCapacity = 128
)

// Slices holds slices by their capacity. The zero value works. It is not safe to share.
type Slices[T any] struct {
	byCapacity []stack[T]
}

// stack holds the slices of one capacity. What a single burst leaves goes to the collector. But each slice that was
// dropped and then missed makes room for one more, so that a demand which comes and goes soon stops allocating.
type stack[T any] struct {
	// waiting has the first item of each.
	waiting         []*T
	dropped, missed int
}

// Take returns an empty slice with room for n items, and for at most twice as many. What lies in that room is not defined.
func (s *Slices[T]) Take(n int) []T {
	if n == 0 {
		return nil
	}
	for capacity := n; capacity <= 2*n && capacity < len(s.byCapacity); capacity++ {
		if waiting := s.byCapacity[capacity].waiting; len(waiting) > 0 {
			last := len(waiting) - 1
			taken := waiting[last]
			waiting[last] = nil
			s.byCapacity[capacity].waiting = waiting[:last]
			return unsafe.Slice(taken, capacity)[:0]
		}
	}
	if n < len(s.byCapacity) && s.byCapacity[n].missed < s.byCapacity[n].dropped {
		s.byCapacity[n].missed++
	}
	return make([]T, 0, n)
}

// Give takes over a slice, to which the caller must keep no reference.
func (s *Slices[T]) Give(items []T) {
	capacity := cap(items)
	if capacity == 0 || capacity > mostCapacity {
		return
	}
	for len(s.byCapacity) <= capacity {
		s.byCapacity = append(s.byCapacity, stack[T]{})
	}
	own := &s.byCapacity[capacity]
	if (len(own.waiting)-own.missed)*capacity*int(unsafe.Sizeof(items[0])) < firstBytes {
		own.waiting = append(own.waiting, unsafe.SliceData(items))
	} else {
		own.dropped++
	}
}

// Resize moves items to a slice with room for n, which is no fewer than they are, and takes over the one that they were in.
func (s *Slices[T]) Resize(items []T, n int) []T {
	if cap(items) >= n && cap(items) <= n+n/4 {
		return items
	}
	moved := append(s.Take(n), items...)
	clear(items[:cap(items)])
	s.Give(items)
	return moved
}

// Replace returns a copy of some items. That is in the room of a slice if they fill at least half of it. Otherwise it takes the slice over.
func (s *Slices[T]) Replace(room, items []T) []T {
	if n := len(items); cap(room) < n || cap(room) > 2*n+slack {
		clear(room[:cap(room)])
		s.Give(room)
		room = s.Take((n + slack - 1) / slack * slack)
	}
	return append(room[:0], items...)
}

// slack is what Replace rounds its room up to a multiple of, so that a few items more need no other slice.
const slack = 8
