package mirror

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// reference is one place in a component that names an entity. It is written again when that entity enters or leaves.
type reference struct {
	holder *heldEntity
	typ    int32
	target uint32
	// entity is what the place was last given.
	entity ecs.Entity
	// The place is inSlice or, if that is nil, at an offset in the component, which may move.
	// In a field with a map, it has no address, and inMap is set.
	inSlice *ecs.Entity
	offset  uintptr
	inMap   bool
	// previous and next link the references to one target, and nextInField those of one field, or the free ones.
	previous, next, nextInField *reference
}

// fieldReferences lists the references in one field of an entity.
type fieldReferences struct {
	part  int
	field *codec.Field
	first *reference
}

// referenceIndex finds the references to an id, so that an arrival costs only those that name it.
type referenceIndex struct {
	byTarget map[uint32]*reference
	free     *reference
	// moved are the targets that have entered or left since the last Relink.
	moved []uint32
	// relinked are those of the last Relink, in order.
	relinked []uint32
	// stale is kept only so that Relink allocates nothing.
	stale []*reference
}

func (index *referenceIndex) add(r *reference) {
	r.next = index.byTarget[r.target]
	if r.next != nil {
		r.next.previous = r
	}
	index.byTarget[r.target] = r
}

// removeField forgets a field's references, and keeps their memory.
func (index *referenceIndex) removeField(f *fieldReferences) {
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
			index.byTarget[r.target] = r.next
		default:
			delete(index.byTarget, r.target)
		}
		*r = reference{nextInField: index.free}
		index.free = r
	}
}

// noteMove records that the entity with an id has entered or left.
func (index *referenceIndex) noteMove(id uint32) {
	if index.byTarget[id] != nil {
		index.moved = append(index.moved, id)
	}
}

// fieldTracker is the codec.RefTracker for one field that is being decoded.
type fieldTracker struct {
	*Mirror
	holder *heldEntity
	list   *fieldReferences
	typ    int
	base   unsafe.Pointer
}

// Track implements codec.RefTracker.
func (t *fieldTracker) Track(id uint32, place *ecs.Entity) {
	r := t.takeReference()
	*r = reference{holder: t.holder, typ: int32(t.typ), target: id, entity: *place, nextInField: t.list.first}
	r.offset = uintptr(unsafe.Pointer(place)) - uintptr(t.base)
	r.inMap = t.list.field.HasMap
	if !r.inMap && r.offset >= t.types[t.typ].Go.Size() {
		r.inSlice = place
	}
	t.list.first = r
	t.references.add(r)
}

func (m *Mirror) takeReference() *reference {
	index := &m.references
	if index.free == nil {
		batch := make([]reference, 64)
		for i := range batch {
			batch[i].nextInField = index.free
			index.free = &batch[i]
		}
		m.memory.used += referenceBytes * int64(len(batch))
		m.records.Fail(m.checkMemory())
	}
	r := index.free
	index.free = r.nextInField
	return r
}

// decodeReferences decodes a field that can name entities, and notes where it does.
func (m *Mirror) decodeReferences(r *bitio.Reader, h *heldEntity, part int, f *codec.Field, base unsafe.Pointer) {
	i := slices.IndexFunc(h.references, func(list fieldReferences) bool { return list.field == f })
	if i < 0 {
		i = len(h.references)
		h.references = append(h.references, fieldReferences{part: part, field: f})
	}
	list := &h.references[i]
	m.references.removeField(list)
	m.tracker = fieldTracker{Mirror: m, holder: h, list: list, typ: m.format.Parts[part].Type, base: base}
	f.Decode(r, base, &m.tracker)
}

// dropReferences forgets the references in one part of an entity.
func (m *Mirror) dropReferences(h *heldEntity, part int) {
	for i := range h.references {
		if list := &h.references[i]; list.part == part {
			m.references.removeField(list)
		}
	}
}

func (m *Mirror) dropAllReferences(h *heldEntity) {
	for i := range h.references {
		m.references.removeField(&h.references[i])
	}
	h.references = h.references[:0]
}

// Relink brings references up to date with the entities that have entered and left.
func (m *Mirror) Relink() error {
	m.references.relinked = m.references.relinked[:0]
	if len(m.references.moved) == 0 {
		return nil
	}
	// No frame is being read, but commitComponent reports its faults to the reader.
	m.records.Reset(nil)
	for stale := m.staleReferences(); len(stale) > 0; {
		n := 1
		for n < len(stale) && stale[n].holder == stale[0].holder && stale[n].typ == stale[0].typ {
			n++
		}
		m.relinkComponent(stale[:n])
		stale = stale[n:]
	}
	return m.records.Err()
}

// relinkComponent writes the stale references of one component.
func (m *Mirror) relinkComponent(stale []*reference) {
	h := stale[0].holder
	open := m.beginComponent(h, noComponent, int(stale[0].typ))
	inMaps := false
	for _, r := range stale {
		switch {
		case r.inMap:
			inMaps = true
		case r.inSlice != nil:
			*r.inSlice = r.entity
		default:
			*(*ecs.Entity)(unsafe.Add(open.base, r.offset)) = r.entity
		}
	}
	for i := 0; i < len(h.encodings) && inMaps; i++ {
		m.relinkMaps(h, &h.encodings[i], open)
	}
	m.commitComponent(h, open)
}

// relinkMaps decodes the fields of an open component again that have references in maps.
func (m *Mirror) relinkMaps(h *heldEntity, e *encoding, open openComponent) {
	part, rest := &m.format.Parts[e.part], e.value
	if part.Type != open.typ || rest.Len() == 0 {
		return
	}
	for _, f := range part.Fields {
		if value := f.Cut(&rest); f.HasMap && f.HasRefs {
			m.decodeSpan(h, e.part, f, value, open.base)
		}
	}
}

// staleReferences updates the entity of each reference whose target has moved, and returns those.
// The ones in one component come together, so that the game hears of one change.
func (m *Mirror) staleReferences() []*reference {
	index := &m.references
	index.stale = index.stale[:0]
	slices.Sort(index.moved)
	index.relinked = append(index.relinked, slices.Compact(index.moved)...)
	for _, id := range index.relinked {
		entity := m.Entity(id)
		for r := index.byTarget[id]; r != nil; r = r.next {
			if r.entity != entity {
				r.entity = entity
				index.stale = append(index.stale, r)
			}
		}
	}
	index.moved = index.moved[:0]
	slices.SortFunc(index.stale, func(a, b *reference) int {
		return cmp.Or(cmp.Compare(a.holder.id, b.holder.id), cmp.Compare(a.typ, b.typ))
	})
	return index.stale
}
