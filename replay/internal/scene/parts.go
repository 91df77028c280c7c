package scene

import (
	"bytes"
	"cmp"
	"errors"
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

// Is reports whether the part holds some bits.
func (p *Part) Is(data []byte, bits int) bool {
	return int(p.Bits) == bits && bytes.Equal(p.Data, data)
}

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
	r := &s.frame.Reader
	t := &Template{Name: string(r.Blob(nil, wire.MaxTemplateName)), Placed: r.Bool(), index: index}
	var model Entity
	for r.Bool() {
		s.entry(&model)
	}
	if index >= wire.MaxTemplates || s.templates[index] != nil {
		r.Fail(fmt.Errorf("template %d is past the limit, or defined twice", index))
	}
	if r.Err() == nil {
		for i := range model.Parts {
			model.Parts[i].owned = false
		}
		t.parts, s.templates[index] = model.Parts, t
		s.weight += entityWeight + len(t.Name) + weightOf(t.parts)
	}
}

var errPatch = errors.New("a patch to a part that the entity lacks")

// entry reads one into an entity.
func (s *Scene) entry(e *Entity) {
	r := &s.frame.Reader
	index, op, ok := s.Format.ReadEntry(r)
	if !ok {
		return
	}
	if !e.ownsParts {
		e.Parts, e.ownsParts = slices.Clone(e.Parts), true
	}
	e.Changed = true
	form := &s.Format.Parts[index]
	at, found := Find(e.Parts, uint16(index))
	s.scratch.Reset()
	switch {
	case op == wire.Conceal:
		e.Parts = slices.DeleteFunc(e.Parts, func(p Part) bool { return s.Format.Parts[p.Index].Scope == form.Scope })
		return
	case op == wire.Drop:
		if found {
			e.Parts = slices.Delete(e.Parts, at, at+1)
		}
		return
	case op == wire.Set:
		from := r.Pos()
		for _, f := range form.Fields {
			f.Skip(r)
		}
		copySince(&s.scratch, r, from)
	case found:
		s.patch(form, &e.Parts[at])
	default:
		r.Fail(errPatch)
	}
	if r.Err() != nil {
		return
	}
	if !found {
		e.Parts = slices.Insert(e.Parts, at, Part{Index: uint16(index)})
	}
	p := &e.Parts[at]
	if !p.owned {
		p.Data, p.owned = nil, true
	}
	p.Data, p.Bits = append(p.Data[:0], s.scratch.Bytes()...), int32(s.scratch.Len())
}

// patch reads a Patch, and leaves all of the part's fields in scratch.
func (s *Scene) patch(form *wire.Part, p *Part) {
	var old bitio.Reader
	old.Reset(p.Data)
	fresh := s.frame.Bits(len(form.Fields))
	for i, f := range form.Fields {
		r, from := &old, old.Pos()
		if f.Skip(r); fresh&(1<<i) != 0 {
			r, from = &s.frame.Reader, s.frame.Pos()
			f.Skip(r)
		}
		copySince(&s.scratch, r, from)
	}
}

// copySince appends what has been read since a position, unless that failed.
func copySince(w *bitio.Writer, r *bitio.Reader, from int) {
	if r.Err() == nil && r.Pos() > from {
		w.Copy(r.Since(from), from%8, r.Pos()-from)
	}
}
