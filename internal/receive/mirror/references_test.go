package mirror

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// ledBy sets an escort whose leader has an id, and that has no wing.
func ledBy(id uint32) bits {
	return func(w *bitio.Writer, _ int64) {
		format.WriteEntry(w, escortPart, wire.Set)
		w.Uint(uint64(id), codec.IDBits)
		w.Uint(0, 3)
	}
}

// newConvoy returns a rig with so many references, each to another entity, and a frame
// in which the one entity that is missing among those arrives, and one in which it leaves.
func newConvoy(t testing.TB, references uint32) (r *rig, arrive, depart []byte) {
	r = newRig(t, format)
	const first = 10
	for id := uint32(first); id < first+references; id++ {
		equal(t, r.Apply(frame(r.tick, enter(id, nowhere, ledBy(id+1))), 0), nil)
	}
	equal(t, r.Relink(), nil)
	r.draw()
	missing := first + references
	return r, frame(r.tick, enter(missing, nowhere)), frame(r.tick, leave(missing, wire.OutOfView))
}

func BenchmarkArrivalAmongReferences(b *testing.B) {
	for _, references := range []uint32{10_000, 100_000} {
		b.Run(fmt.Sprint(references), func(b *testing.B) {
			r, arrive, depart := newConvoy(b, references)
			for b.Loop() {
				for _, f := range [][]byte{arrive, depart} {
					if r.Apply(f, 0) != nil || r.Relink() != nil || len(r.Notices) != 2 {
						b.Fatal(r.Notices)
					}
					r.draw()
				}
			}
		})
	}
}

func TestAnArrivalWritesOnlyTheReferencesToIt(t *testing.T) {
	r := newRig(t, format)
	// Entity 1 has the wing 1, 2 and 3. Decoding that list again would undo this mark.
	get[escort](r, 1).Wing[0] = ecs.Entity{}
	r.take(enter(3, nowhere))
	equal(t, get[escort](r, 1).Wing, []ecs.Entity{{}, r.Entity(2), r.Entity(3)})
}

func TestReferencesFollowRandomArrivalsAndChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := newRig(t, format)
	r.take(leave(1, wire.OutOfView), leave(2, wire.OutOfView))
	// named holds, for each entity that has an escort, the id of its leader and then those of its wing.
	named := map[uint32][]uint32{}
	for range 5000 {
		for range 1 + random.IntN(4) {
			id := 1 + random.Uint32N(7)
			var change record
			switch choice := random.IntN(4); {
			case r.Entity(id).IsZero():
				change = enter(id, nowhere)
			case choice == 0:
				change = leave(id, wire.OutOfView)
				delete(named, id)
			case choice == 1:
				change = entry(id, op(escortPart, wire.Drop))
				delete(named, id)
			default:
				var targets []ecs.Entity
				named[id] = nil
				for range 1 + random.IntN(5) {
					target := random.Uint32N(8)
					named[id] = append(named[id], target)
					targets = append(targets, ref[target])
				}
				change = entry(id, set(escortPart, escort{targets[0], targets[1:]}))
			}
			equal(t, r.Apply(frame(r.tick+1, change), 0), nil)
		}
		equal(t, r.Relink(), nil)
		r.draw()
		for id, targets := range named {
			var want []ecs.Entity
			for _, target := range targets {
				want = append(want, r.Entity(target))
			}
			e := get[escort](r, id)
			equal(t, append([]ecs.Entity{e.Leader}, e.Wing...), want)
		}
	}
}
