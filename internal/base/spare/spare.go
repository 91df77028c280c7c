// Package spare keeps memory that is out of use for whoever next needs some, so that what grows and shrinks
// by turns need neither allocate nor hold on to the most that it ever took.
package spare

import "unsafe"

// mostBytes bounds what waits of one size. The rest is left to the collector.
const mostBytes = 24 << 10

// Slices holds slices by their capacity. The zero value works. It is not safe to share.
type Slices[T any] struct {
	byCapacity [][][]T
}

// mostCapacity bounds the number of sizes.
const mostCapacity = 128

// Take returns an empty slice with room for n items, and for at most a quarter more. What lies in that room is not defined.
func (s *Slices[T]) Take(n int) []T {
	if n == 0 {
		return nil
	}
	for capacity := n; capacity <= n+n/4 && capacity < len(s.byCapacity); capacity++ {
		if waiting := s.byCapacity[capacity]; len(waiting) > 0 {
			last := len(waiting) - 1
			taken := waiting[last]
			waiting[last] = nil
			s.byCapacity[capacity] = waiting[:last]
			return taken
		}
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
		s.byCapacity = append(s.byCapacity, nil)
	}
	waiting := &s.byCapacity[capacity]
	each := capacity*int(unsafe.Sizeof(items[0])) + int(unsafe.Sizeof(items))
	if len(*waiting)*each < mostBytes {
		*waiting = append(*waiting, items[:0])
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
