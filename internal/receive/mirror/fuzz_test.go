package mirror

import (
	"math"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// seeds are valid frames that may follow the opening, in this order.
var seeds = [][]byte{
	frame(2, shift(1, 1), shift(2, -3), entry(1, patch(cargoPart, 2, cargo{Label: "ore"})), entry(1, op(orePart, wire.Conceal))),
	frame(3, shift(1, 2), leave(2, wire.Destroyed), fire(2, shot{ref[1], 9}), entry(1, set(hullPart, hull{2, ref[3]}))),
	frame(4, define(1, "raft", set(hullPart, hull{Armour: 1})), enter(3, nowhere, op(cargoPart, wire.Drop), set(escortPart, escort{Wing: ref[:4]}))),
	frame(5, record{wire.Origins, 0, []bits{func(w *bitio.Writer, _ int64) { new(wire.Origin).Write(w) }}}, relocate(1, 0, nowhere), relocate(3, 1, restAt(4))),
}

func TestSeedsAreValid(t *testing.T) {
	for _, f := range []*wire.Format{format, posesOnly} {
		r := newRig(t, f)
		for _, seed := range seeds {
			equal(t, r.Apply(seed, 0), nil)
		}
	}
}

// finish does what a client does after reading, also after an error, and reports whether all went well.
func (r *rig) finish() bool {
	ok := r.Relink() == nil
	for i := range r.Notices {
		if n := &r.Notices[i]; n.Kind == Event && r.GoType(n) != nil {
			ok = r.ReadEvent(n, unsafe.Pointer(new(shot))) == nil && ok
		}
	}
	r.draw()
	return ok
}

// check holds the world against the mirror's own books.
func (r *rig) check() {
	equal(r.t, r.world.Len(), len(r.byID))
	for id, h := range r.byID {
		drawn := get[motion.Drawn](r, id)
		equal(r.t, []any{r.NetID(h.entity), drawn != nil}, []any{id, h.Placed})
		if drawn != nil && !(drawn.Position.Len()+drawn.Velocity.Len()+drawn.Heading < math.Inf(1)) {
			r.t.Fatalf("entity %d is drawn at %+v", id, drawn)
		}
		if e := get[escort](r, id); e != nil {
			for _, other := range append([]ecs.Entity{e.Leader}, e.Wing...) {
				if !other.IsZero() && !r.world.Alive(other) {
					r.t.Fatalf("entity %d refers to one that is gone", id)
				}
			}
		}
	}
}

func FuzzApply(f *testing.F) {
	for i := range seeds[1:] {
		f.Add(seeds[i], seeds[i+1], i == 1)
	}
	f.Add(seeds[1], seeds[2], false)
	f.Fuzz(func(t *testing.T, first, second []byte, blind bool) {
		r := newRig(t, map[bool]*wire.Format{false: format, true: posesOnly}[blind])
		for _, frame := range [][]byte{first, second} {
			if err := r.Apply(frame, 0); !r.finish() || err != nil {
				return
			}
			r.check()
		}
	})
}

// FuzzPreview checks that an early frame leaves no trace once the stream has passed it.
func FuzzPreview(f *testing.F) {
	plain := newRig(f, format)
	stream := [][]byte{seeds[0], seeds[1], seeds[2], seeds[3], frame(100)}
	for _, frame := range stream {
		f.Add(frame, uint8(1))
		equal(f, plain.Apply(frame, 0), nil)
	}
	f.Add(frame(7, shift(1, 1), shift(3, 1)), uint8(4))
	f.Fuzz(func(t *testing.T, early []byte, before uint8) {
		r := newRig(t, format)
		for i, frame := range stream {
			if i == int(before)%len(stream) {
				r.Preview(early, 0)
			}
			equal(t, r.Apply(frame, 0), nil)
			equal(t, r.finish(), true)
			r.check()
		}
		equal(t, []int{len(r.byID), len(r.previewed)}, []int{len(plain.byID), 0})
		for id := range plain.byID {
			equal(t, get[motion.Leg](r, id), get[motion.Leg](plain, id))
		}
	})
}
