package vision

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/spare"
)

// sights remembers what has lately been in sight of some viewpoints. The units of an army come by the same cells one after
// another, so most of them need not cast.
type sights struct {
	// Each viewpoint has one place, by its hash.
	slots []sight
	// packed is for sorting.
	packed []uint64
	cast   []run
	// spare serves the views too.
	spare spare.Slices[run]
}

type sight struct {
	// from has no team, since all teams see alike.
	from  viewpoint
	valid bool
	runs  []run
}

// fit makes room for about as many sights as there are observers.
func (s *sights) fit(observers int) {
	if observers > 2*len(s.slots) || len(s.slots) == 0 {
		s.slots = make([]sight, 1<<bits.Len(uint(observers)))
	}
}

func (s *sights) slot(from *viewpoint) *sight {
	const spread = 0x9e3779b97f4a7c15
	hash := (uint64(uint32(from.x))<<32 | uint64(uint32(from.y)) ^ math.Float64bits(from.radius)>>8) * spread
	return &s.slots[(hash>>32)&uint64(len(s.slots)-1)]
}

// of returns the cells in sight of a viewpoint, as runs that are in order and do not overlap. They are valid until the next call.
func (s *sights) of(from *viewpoint, c *caster) []run {
	key, slot := *from, s.slot(from)
	key.team = 0
	if !slot.valid || slot.from != key {
		s.cast = c.cast(s.cast[:0], from)
		s.cast = s.inOrder(s.cast)
		slot.from, slot.valid, slot.runs = key, true, s.spare.Replace(slot.runs, s.cast)
	}
	return slot.runs
}

// inOrder sorts some runs in their own room, and joins those that meet.
func (s *sights) inOrder(runs []run) []run {
	s.packed = s.packed[:0]
	for _, r := range runs {
		s.packed = append(s.packed, uint64(r.first)<<32|uint64(r.count))
	}
	slices.Sort(s.packed)
	to := runs[:0]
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
