package mirror

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// reference is one place in a component that names an entity. It is written again when that entity enters or leaves.
type reference struct {
	holder *held
	typ    int32
	target uint32
	// entity is what the place was last given.
	entity ecs.Entity
	// The place is inSlice or, if that is nil, at an offset in the component, which may move.
	inSlice *ecs.Entity
	offset  uintptr
	// previous and next link the references to one target, and nextInField those of one field, or the spare ones.
	previous, next, nextInField *reference
}

// fieldReferences lists the references in one field of an entity.
type fieldReferences struct {
	part  int
	field *codec.Field
	first *reference
}

// references finds the references to an id, so that an arrival costs only those that name it.
type references struct {
	byTarget map[uint32]*reference
	spare    *reference
	// moved are the targets that have entered or left since the last Relink, and stale is its scratch.
	moved []uint32
	stale []*reference
}

func (x *references) add(r *reference) {
	r.next = x.byTarget[r.target]
	if r.next != nil {
		r.next.previous = r
	}
	x.byTarget[r.target] = r
}

// removeField forgets a field's references, and keeps their memory.
func (x *references) removeField(f *fieldReferences) {
	for f.first != nil {
		r := f.first
		f.first = r.nextInField
		if r.next != nil {
			r.next.previous = r.previous
		}
		switch {
		case r.previous != nil:
			r.previous.next = r.next
		case r.next != nil:
			x.byTarget[r.target] = r.next
		default:
			delete(x.byTarget, r.target)
		}
		*r = reference{nextInField: x.spare}
		x.spare = r
	}
}

// noteMove records that the entity with an id has entered or left.
func (x *references) noteMove(id uint32) {
	if x.byTarget[id] != nil {
		x.moved = append(x.moved, id)
	}
}

// tracker is the codec.RefTracker for one field that is being decoded.
type tracker struct {
	*Mirror
	holder *held
	list   *fieldReferences
	typ    int
	base   unsafe.Pointer
}

// Track implements codec.RefTracker.
func (t *tracker) Track(id uint32, place *ecs.Entity) {
	r := t.takeReference()
	*r = reference{holder: t.holder, typ: int32(t.typ), target: id, entity: *place, nextInField: t.list.first}
	r.offset = uintptr(unsafe.Pointer(place)) - uintptr(t.base)
	if r.offset >= t.values[t.typ].Go.Size() {
		r.inSlice = place
	}
	t.list.first = r
	t.references.add(r)
}

func (m *Mirror) takeReference() *reference {
	x := &m.references
	if x.spare == nil {
		batch := make([]reference, 64)
		for i := range batch {
			batch[i].nextInField = x.spare
			x.spare = &batch[i]
		}
		m.memory.used += referenceBytes * int64(len(batch))
		m.frame.Fail(m.checkMemory())
	}
	r := x.spare
	x.spare = r.nextInField
	return r
}

// decodeReferences decodes a field that can name entities, and notes where it does.
func (m *Mirror) decodeReferences(h *held, part int, f *codec.Field, base unsafe.Pointer) {
	i := slices.IndexFunc(h.references, func(list fieldReferences) bool { return list.field == f })
	if i < 0 {
		i = len(h.references)
		h.references = append(h.references, fieldReferences{part: part, field: f})
	}
	list := &h.references[i]
	m.references.removeField(list)
	m.tracker = tracker{Mirror: m, holder: h, list: list, typ: m.format.Parts[part].Type, base: base}
	f.Decode(&m.frame.Reader, base, &m.tracker)
}

// dropReferences forgets the references in one part of an entity.
func (m *Mirror) dropReferences(h *held, part int) {
	for i := range h.references {
		if list := &h.references[i]; list.part == part {
			m.references.removeField(list)
		}
	}
}

func (m *Mirror) dropAllReferences(h *held) {
	for i := range h.references {
		m.references.removeField(&h.references[i])
	}
	h.references = h.references[:0]
}

// Relink brings references up to date with the entities that have entered and left.
func (m *Mirror) Relink() error {
	if len(m.references.moved) == 0 {
		return nil
	}
	m.frame.Reset(nil) // where close reports to
	var holder *held
	open := none
	for _, r := range m.staleReferences() {
		if r.holder != holder {
			m.close(holder, open)
			holder, open = r.holder, none
		}
		open = m.open(holder, open, int(r.typ))
		place := r.inSlice
		if place == nil {
			place = (*ecs.Entity)(unsafe.Add(open.base, r.offset))
		}
		*place = r.entity
	}
	m.close(holder, open)
	return m.frame.Err()
}

// staleReferences updates the entity of each reference whose target has moved, and returns those.
// The ones in one component come together, so that the game hears of one change.
func (m *Mirror) staleReferences() []*reference {
	x := &m.references
	x.stale = x.stale[:0]
	slices.Sort(x.moved)
	for _, id := range slices.Compact(x.moved) {
		entity := m.Entity(id)
		for r := x.byTarget[id]; r != nil; r = r.next {
			if r.entity != entity {
				r.entity = entity
				x.stale = append(x.stale, r)
			}
		}
	}
	x.moved = x.moved[:0]
	slices.SortFunc(x.stale, func(a, b *reference) int {
		return cmp.Or(cmp.Compare(a.holder.id, b.holder.id), cmp.Compare(a.typ, b.typ))
	})
	return x.stale
}
