package mirror

import (
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// encoding is the value of an editable part as the server has it. Edits apply to this, and the fields
// that they touch are decoded again. So whatever a game does to its own slices and maps, no edit goes astray.
type encoding struct {
	part  int
	value bitio.Span
	// owned says that no template shares the value's memory.
	owned bool
	// told is the value whose items the game last heard of, if untold is set.
	told   bitio.Span
	untold bool
	// toldAt is one more than the count of sweeps when that was.
	toldAt uint64
}

const encodingBytes = int64(unsafe.Sizeof(encoding{}))

// bytes counts the memory of a value twice, for the one that the game was last told.
func (e *encoding) bytes() int64 {
	if !e.owned {
		return encodingBytes
	}
	return encodingBytes + 2*int64(cap(e.value.Data))
}

// encodingOf returns that of an editable part, which it adds if need be. It is empty while the entity lacks the part.
func (m *Mirror) encodingOf(h *heldEntity, part int) *encoding {
	i := slices.IndexFunc(h.encodings, func(e encoding) bool { return e.part == part })
	if i < 0 {
		i = len(h.encodings)
		h.encodings = append(h.encodings, encoding{part: part})
		m.chargeHeap(h, encodingBytes)
	}
	return &h.encodings[i]
}

// replaceEncoding keeps a copy of a value.
func (m *Mirror) replaceEncoding(h *heldEntity, e *encoding, value bitio.Span) {
	before := e.bytes()
	memory := e.value.Data[:0]
	// The notice that an entity was added covers all that changes in that frame.
	keepsOld := m.types[m.format.Parts[e.part].Type].itemsWatched && !e.untold && h.enteredAt != m.sweeps
	if keepsOld {
		e.told, e.untold = e.value, true
	}
	if keepsOld || !e.owned || value.Len() == 0 {
		memory = nil
	}
	e.value = bitio.Span{Data: append(memory, value.Data...), To: value.Len()}
	e.owned = true
	m.chargeHeap(h, e.bytes()-before)
}

// setEditable is the part of setFields for an entry to an editable part.
func (m *Mirror) setEditable(h *heldEntity, base unsafe.Pointer) {
	r := &m.records
	e := m.encodingOf(h, r.Part)
	if r.Apply(e.value, &m.scratch); r.Err() != nil {
		return
	}
	before, after := e.value, m.scratch.Span(0)
	for _, f := range m.format.Parts[r.Part].Fields {
		value := f.Cut(&after)
		if r.Op == wire.Set || !f.Cut(&before).Equal(value) {
			m.decodeSpan(h, r.Part, f, value, base)
		}
	}
	m.replaceEncoding(h, e, m.scratch.Span(0))
}

// decodeSpan is decodeField for bits that are not in the frame.
func (m *Mirror) decodeSpan(h *heldEntity, part int, f *codec.Field, value bitio.Span, base unsafe.Pointer) {
	m.valueReader.Open(value)
	m.decodeField(&m.valueReader, h, part, f, base)
	m.records.Fail(m.valueReader.Err())
}

// WatchItems has the mirror keep what ChangedItems needs for a type.
func (m *Mirror) WatchItems(typ int) { m.types[typ].itemsWatched = true }

// ChangedItems calls a function for each item that has changed in the component of a Changed notice, since the last such call.
func (m *Mirror) ChangedItems(n *Notice, each func(codec.ItemChange)) {
	h := m.byID[m.NetID(n.Entity)]
	if h == nil || h.entity != n.Entity {
		return // it has left meanwhile
	}
	for i := range h.encodings {
		e := &h.encodings[i]
		part := &m.format.Parts[e.part]
		if part.Type != n.Type || e.toldAt > m.sweeps || h.enteredAt == m.sweeps {
			continue
		}
		before, after := e.value, e.value
		if e.untold {
			before = e.told
		}
		e.told, e.untold, e.toldAt = bitio.Span{}, false, m.sweeps+1
		for _, f := range part.Fields {
			m.differ.Items(f, f.Cut(&before), f.Cut(&after), m.references.relinked, each)
		}
	}
}
