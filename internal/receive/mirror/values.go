package mirror

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// value is how a client stores one of the schema's types.
type value struct {
	*codec.Type
	// id is 0 for a type that the client does not know, and skips.
	id ecs.ID
	// split says that it comes in several parts.
	split bool
	// shapes says that it is the rotation or the scale.
	shapes bool
	// draft is where a value is put together that cannot be written in place.
	draft reflect.Value
	// keptEvents counts the calls of ReadKeptEvent in the frame keptIn, and peakKeptEvents the most in any frame.
	keptEvents, peakKeptEvents int
	keptIn                     uint64
}

func newValues(w *ecs.World, f *wire.Format) []value {
	values := make([]value, len(f.Types.Types))
	for i, t := range f.Types.Types {
		first, end := f.PartsOf(i)
		values[i] = value{Type: t, split: end-first > 1, shapes: t.Go == reflect.TypeFor[motion.Rotation]() || t.Go == reflect.TypeFor[motion.Scale]()}
		if t.Go != nil && end > first {
			values[i].id, values[i].draft = w.ID(t.Go), reflect.New(t.Go)
		}
	}
	return values
}

// opened is a component that is being written. Its parts come one after another,
// and it is stored once they are all in.
type opened struct {
	typ     int
	base    unsafe.Pointer
	drafted bool
}

var none = opened{typ: -1}

// open starts on a component, unless it is the one that is open.
func (m *Mirror) open(h *held, was opened, typ int) opened {
	if was.typ == typ {
		return was
	}
	m.close(h, was)
	v := &m.values[typ]
	live := m.world.Pointer(h.entity, v.id)
	if live != nil && v.Kind == codec.Component {
		return opened{typ: typ, base: live}
	}
	if live != nil {
		v.draft.Elem().Set(reflect.NewAt(v.Go, live).Elem())
	}
	return opened{typ: typ, base: v.draft.UnsafePointer(), drafted: true}
}

func (m *Mirror) close(h *held, o opened) {
	if o.typ < 0 {
		return
	}
	v := &m.values[o.typ]
	if o.drafted {
		if v.Kind == codec.Shared {
			m.frame.Fail(m.world.SetSharedID(h.entity, v.id, o.base))
		} else {
			m.world.SetID(h.entity, v.id, o.base)
		}
		v.draft.Elem().SetZero()
	}
	m.noteChange(h, o.typ)
}

func (m *Mirror) noteChange(h *held, typ int) {
	if m.values[typ].shapes {
		m.network.Reshape(h.entity, m.format.Seconds(m.tick), m.at)
	}
	n := Notice{Kind: Changed, Entity: h.entity, Type: typ, Tick: m.tick}
	if h != m.entering && (len(m.Notices) == 0 || m.Notices[len(m.Notices)-1] != n) {
		m.Notices = append(m.Notices, n)
	}
}

// applyEntries applies all of a record's entries to an entity.
func (m *Mirror) applyEntries(h *held) {
	r := &m.frame
	open := none
	for r.NextEntry() {
		if r.Op == wire.Set || r.Op == wire.Patch {
			open = m.setFields(h, open)
			continue
		}
		m.close(h, open)
		open = none
		if r.Op == wire.Drop {
			m.drop(h, r.Part)
		} else {
			m.conceal(h, m.format.Parts[r.Part].Scope)
		}
	}
	m.close(h, open)
}

// setFields decodes the fields of an entry, and returns the component that it leaves open.
func (m *Mirror) setFields(h *held, o opened) opened {
	r := &m.frame
	v := &m.values[r.Type]
	if v.split && !slices.Contains(h.parts, uint16(r.Part)) {
		h.parts = append(h.parts, uint16(r.Part))
	}
	if v.id == 0 {
		r.SkipFields()
		return o
	}
	o = m.open(h, o, r.Type)
	for _, f := range r.Fields() {
		m.decodeField(h, r.Part, f, o.base)
	}
	return o
}

// conceal takes away every part in a scope.
func (m *Mirror) conceal(h *held, scope int) {
	for i := range m.format.Parts {
		if m.format.Parts[i].Scope == scope {
			m.drop(h, i)
		}
	}
}

func (m *Mirror) decodeField(h *held, part int, f *codec.Field, base unsafe.Pointer) {
	if f.HasRefs {
		m.decodeReferences(h, part, f, base)
	} else {
		f.Decode(&m.frame.Reader, base, nil)
	}
	if f.HasHeap() {
		m.chargeField(h, f, heapBytes(f, base))
		m.frame.Fail(m.checkMemory())
	}
}

// drop takes a part away, and with the last part the component.
func (m *Mirror) drop(h *held, index int) {
	part := &m.format.Parts[index]
	v := &m.values[part.Type]
	if v.id == 0 || v.split && !slices.Contains(h.parts, uint16(index)) {
		return
	}
	m.dropReferences(h, index)
	for _, f := range part.Fields {
		if f.HasHeap() {
			m.chargeField(h, f, 0)
		}
	}
	h.parts = slices.DeleteFunc(h.parts, func(p uint16) bool { return int(p) == index })
	live := m.world.Pointer(h.entity, v.id)
	if live == nil {
		return
	}
	if slices.ContainsFunc(h.parts, func(p uint16) bool { return m.format.Parts[p].Type == part.Type }) {
		for _, f := range part.Fields {
			f.Zero(live)
		}
	} else {
		m.world.RemoveID(h.entity, v.id)
	}
	m.noteChange(h, part.Type)
}
