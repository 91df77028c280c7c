package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Part is the encoded fields of one of a format's parts.
type Part struct {
	Data  []byte
	Bits  int32
	Index uint16
	// owned says that no template shares the Data.
	owned bool
}

// Value returns the part's bits.
func (p *Part) Value() bitio.Span { return bitio.Span{Data: p.Data, To: int(p.Bits)} }

// Find returns the place of a part in a list, or where it belongs.
func Find(parts []Part, index uint16) (at int, found bool) {
	return slices.BinarySearchFunc(parts, index, func(p Part, index uint16) int { return cmp.Compare(p.Index, index) })
}

func weightOf(parts []Part) (weight int) {
	for i := range parts {
		weight += partWeight + dataWeight*cap(parts[i].Data)
	}
	return weight + partWeight*(cap(parts)-len(parts))
}

// Template is what entities start from. It never changes.
type Template struct {
	Name   string
	Placed bool

	index uint32
	parts []Part
}

func (s *Scene) define(index uint32) {
	r := &s.records
	if s.templates[index] != nil {
		r.Fail(fmt.Errorf("template %d is defined twice", index))
		return
	}
	t := &Template{Name: string(r.Name), Placed: r.Placed, index: index}
	var model Entity
	s.entries(&model)
	if r.Err() == nil {
		for i := range model.Parts {
			model.Parts[i].owned = false
		}
		t.parts, s.templates[index] = model.Parts, t
		s.weight += entityWeight + len(t.Name) + weightOf(t.parts)
	}
}

// entries applies all of a record's entries to an entity.
func (s *Scene) entries(e *Entity) {
	for s.records.NextEntry() {
		s.entry(e)
	}
}

func (s *Scene) entry(e *Entity) {
	r := &s.records
	if !e.ownsParts {
		e.Parts, e.ownsParts = slices.Clone(e.Parts), true
	}
	e.Changed = true
	form := &s.Format.Parts[r.Part]
	at, found := Find(e.Parts, uint16(r.Part))
	switch {
	case r.Op == wire.Conceal:
		e.Parts = slices.DeleteFunc(e.Parts, func(p Part) bool { return s.Format.Parts[p.Index].Scope == form.Scope })
		return
	case r.Op == wire.Drop:
		if found {
			e.Parts = slices.Delete(e.Parts, at, at+1)
		}
		return
	case found:
		r.Apply(e.Parts[at].Value(), &s.scratch)
	default:
		r.Apply(bitio.Span{}, &s.scratch)
	}
	if r.Err() != nil {
		return
	}
	if !found {
		e.Parts = slices.Insert(e.Parts, at, Part{Index: uint16(r.Part)})
	}
	p := &e.Parts[at]
	if !p.owned {
		p.Data, p.owned = nil, true
	}
	p.Data, p.Bits = append(p.Data[:0], s.scratch.Bytes()...), int32(s.scratch.Len())
}
