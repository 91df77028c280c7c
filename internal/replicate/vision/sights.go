package vision

import (
	"math"
	"math/bits"
	"slices"
)

// sights remembers what has lately been in sight of some viewpoints. The units of an army come by the same cells one after
// another, so most of them need not cast.
type sights struct {
	// Each viewpoint has one place, by its hash.
	slots []sight
	// packed is for sorting.
	packed []uint64
	cast   []run
}

type sight struct {
	// from has no team, since all teams see alike.
	from  viewpoint
	valid bool
	runs  []run
}

// of returns the cells in sight of a viewpoint, as runs that are in order and do not overlap. They are valid until the next call.
// It keeps about as many sights as there are observers.
func (s *sights) of(from *viewpoint, c *caster, observers int) []run {
	if observers > 2*len(s.slots) || len(s.slots) == 0 {
		s.slots = make([]sight, 1<<bits.Len(uint(observers)))
	}
	key := *from
	key.team = 0
	const spread = 0x9e3779b97f4a7c15
	hash := (uint64(uint32(key.x))<<32 | uint64(uint32(key.y)) ^ math.Float64bits(key.radius)>>8) * spread
	slot := &s.slots[(hash>>32)&uint64(len(s.slots)-1)]
	if !slot.valid || slot.from != key {
		s.cast = c.cast(s.cast[:0], from)
		slot.from, slot.valid, slot.runs = key, true, s.appendInOrder(slot.runs[:0], s.cast)
	}
	return slot.runs
}

// appendInOrder sorts some runs, and joins those that meet.
func (s *sights) appendInOrder(to, runs []run) []run {
	s.packed = s.packed[:0]
	for _, r := range runs {
		s.packed = append(s.packed, uint64(r.first)<<32|uint64(r.count))
	}
	slices.Sort(s.packed)
	to = slices.Grow(to, len(runs)/2+len(runs)/4)
	for _, p := range s.packed {
		r := run{int32(p >> 32), int32(uint32(p))}
		if n := len(to); n > 0 && r.first <= to[n-1].first+to[n-1].count {
			to[n-1].count = max(to[n-1].count, r.first+r.count-to[n-1].first)
		} else {
			to = append(to, r)
		}
	}
	return to
}

// forget drops the sights that reach into some boxes, in which the terrain has changed.
func (s *sights) forget(changed []box) {
	for i := 0; i < len(s.slots) && len(changed) > 0; i++ {
		if slot := &s.slots[i]; slot.valid && slices.ContainsFunc(changed, slot.from.box().meets) {
			slot.valid, slot.from.inside = false, nil
		}
	}
}
