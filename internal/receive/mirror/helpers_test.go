package mirror

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/smooth"
)

type (
	// cargo comes in two parts.
	cargo struct {
		Kind  uint8
		Label string `net:"len=8"`
		Ore   uint16 `net:"to=owner"`
	}
	escort struct {
		Leader ecs.Entity
		Wing   []ecs.Entity `net:"len=4"`
	}
	flying struct{}
	hull   struct {
		Armour uint8
		Yard   ecs.Entity
	}
	shot struct {
		Target ecs.Entity
		Damage uint8 `net:"max=100"`
	}
)

func (h hull) Validate() error {
	if h.Armour == 13 {
		return errors.New("unlucky")
	}
	return nil
}

// The parts of the schema above.
const (
	cargoPart = iota
	orePart
	escortPart
	flyingPart
	hullPart
)

var declared = schema.Must(schema.Component[cargo](), schema.Component[escort](), schema.Component[flying](), schema.Shared[hull](), schema.Event[shot]())

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	format = must(wire.NewFormat(must(wire.WithPose(codec.SetOf(declared))), 20, []float64{0.1, 1}))
	// posesOnly is that format as a client without the schema has it.
	posesOnly = must(wire.NewFormat(must(must(wire.WithPose(new(codec.Set))).Adapt(must(codec.Parse(format.Types.Describe())), nil)), 20, []float64{0.1, 1}))
)

// ref[id] stands for a network id in a value to encode.
var ref = func() (entities [8]ecs.Entity) {
	w := ecs.NewWorld(nil)
	for id := 1; id < len(entities); id++ {
		entities[id] = w.Spawn(nil)
	}
	return entities
}()

type refs struct{}

func (refs) NetID(e ecs.Entity) uint32   { return uint32(slices.Index(ref[:], e)) }
func (refs) Entity(id uint32) ecs.Entity { return ref[id] }

// bits writes some of a record.
type bits func(w *bitio.Writer, tick int64)

type record struct {
	run  wire.Run
	id   uint32
	bits []bits
}

func raw(v uint64, n int) bits { return func(w *bitio.Writer, _ int64) { w.Bits(v, n) } }

func op(part int, op wire.Op) bits {
	return func(w *bitio.Writer, _ int64) { format.WriteEntry(w, part, op) }
}

func set[T any](part int, value T) bits { return patch(part, 0, value) }

// patch writes the fields in a mask or, if that is zero, sets all.
func patch[T any](part int, mask uint64, value T) bits {
	return func(w *bitio.Writer, _ int64) {
		fields := format.Parts[part].Fields
		if mask == 0 {
			format.WriteEntry(w, part, wire.Set)
		} else {
			format.WriteEntry(w, part, wire.Patch)
			w.Bits(mask, len(fields))
		}
		for i, f := range fields {
			if mask == 0 || mask&(1<<i) != 0 {
				f.Encode(w, unsafe.Pointer(&value), refs{})
			}
		}
	}
}

func list(entries []bits) (all []bits) {
	for _, e := range entries {
		all = append(all, raw(1, 1), e)
	}
	return append(all, raw(0, 1))
}

// restAt is a whole leg at x metres.
func restAt(x int64) bits {
	return func(w *bitio.Writer, tick int64) {
		format.WriteWhole(w, &wire.Whole{Leg: wire.Leg{Pos: [3]int64{x * 10_000}}, Mode: wire.Mode{Placed: true}}, new(wire.Origin), tick)
	}
}

var nowhere = raw(2, 2)

func define(index uint32, name string, defaults ...bits) record {
	head := func(w *bitio.Writer, _ int64) {
		w.Blob([]byte(name))
		w.Bool(true)
	}
	return record{wire.Templates, index, append([]bits{head}, list(defaults)...)}
}

// handleOf differs from the network id, so that the mirror cannot take one for the other.
func handleOf(id uint32) uint32 { return id + 10 }

// as starts the body of an enter.
func as(handle uint32) bits {
	return func(w *bitio.Writer, _ int64) { wire.WriteHandle(w, handle) }
}

// enter uses template 0.
func enter(id uint32, leg bits, entries ...bits) record {
	return record{wire.Enters, id, append([]bits{as(handleOf(id)), raw(1, 1), leg}, list(entries)...)}
}

// shift corrects a resting entity by dx metres.
func shift(id uint32, dx int64) record {
	c := wire.Correction{Pace: wire.Rest, Pos: [3]int64{dx * 100}}
	return record{wire.Corrections, handleOf(id), []bits{func(w *bitio.Writer, _ int64) { c.Write(w) }}}
}

func relocate(id uint32, snap uint64, leg bits) record {
	return record{wire.Legs, handleOf(id), []bits{raw(snap, 1), leg}}
}

func entry(id uint32, b bits) record { return record{wire.Entries, handleOf(id), []bits{b}} }

func leave(id uint32, why wire.Reason) record {
	return record{wire.Leaves, handleOf(id), []bits{raw(uint64(why), wire.ReasonBits)}}
}

func fire(source uint32, s shot) record {
	typ := must(wire.TypeOf(format.Types, reflect.TypeFor[shot](), codec.Event))
	return record{wire.Events, source, []bits{func(w *bitio.Writer, _ int64) {
		wire.WriteMessage(w, format.Types, typ, unsafe.Pointer(&s), refs{})
	}}}
}

type sink []byte

func (s *sink) Write(message []byte) { *s = slices.Clone(message) }

// frame returns the only frame of a tick.
func frame(tick int64, records ...record) []byte {
	var out sink
	fw := wire.FrameWriter{Limit: 1 << 12}
	fw.Begin(&out, tick, -1)
	for _, r := range records {
		var w bitio.Writer
		for _, b := range r.bits {
			b(&w, tick)
		}
		fw.Add(r.run, []wire.Item{wire.NewItem(r.id, &w, 0)})
	}
	fw.End(true)
	return out
}

// opening defines a ship, and has entities 1 and 2 enter, which refer to each other.
var opening = frame(1,
	define(0, "ship", set(cargoPart, cargo{Kind: 3, Label: "tea"}), set(flyingPart, flying{})),
	enter(1, restAt(10), set(orePart, cargo{Ore: 50}), set(escortPart, escort{ref[2], ref[1:4]})),
	enter(2, restAt(20), set(escortPart, escort{Leader: ref[1]}), op(flyingPart, wire.Drop), set(hullPart, hull{7, ref[1]})),
)

// rig is a mirror with what a client keeps round it.
type rig struct {
	*Mirror
	t       testing.TB
	systems *ecs.Schedule
}

// newRig returns a rig that has taken the opening.
func newRig(t testing.TB, f *wire.Format) *rig {
	w := ecs.NewWorld(nil)
	s := smooth.New(w)
	r := &rig{New(w, f, s), t, ecs.NewSchedule(w, ecs.Client)}
	equal(t, r.systems.Add(s.System()), nil)
	equal(t, errors.Join(r.Apply(opening, 0), r.Relink()), nil)
	r.draw()
	return r
}

// draw ends a client's frame.
func (r *rig) draw() {
	r.Sweep(0)
	r.systems.Run(ecs.Time{Now: format.Seconds(r.Newest)})
}

// take applies records as the next tick.
func (r *rig) take(records ...record) {
	r.t.Helper()
	equal(r.t, errors.Join(r.Apply(frame(r.tick+1, records...), 0), r.Relink()), nil)
}

func get[T any](r *rig, id uint32) *T { return ecs.Get[T](r.world, r.Entity(id)) }

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
