package mirror

import (
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/bitio"
	"github.com/dunlin-net/dunlin/internal/codec"
)

// link is a field that refers to entities. Its encoding is kept, to be decoded
// again when one of them enters or leaves.
type link struct {
	part    int
	field   *codec.Field
	data    []byte
	skip    int // bits of data before the value
	targets []target
	mirror  *Mirror
}

type target struct {
	id     uint32
	entity ecs.Entity
}

// NetID implements codec.Refs. Decoding never asks for it.
func (l *link) NetID(e ecs.Entity) uint32 { return l.mirror.NetID(e) }

// Entity implements codec.Refs, and remembers the answer.
func (l *link) Entity(id uint32) ecs.Entity {
	e := l.mirror.Entity(id)
	l.targets = append(l.targets, target{id, e})
	return e
}

func (m *Mirror) decodeLinked(h *held, part int, f *codec.Field, base unsafe.Pointer) {
	i := slices.IndexFunc(h.links, func(l link) bool { return l.field == f })
	if i < 0 {
		i = len(h.links)
		h.links = slices.Grow(h.links, 1)[:i+1] // with whatever buffers an earlier one left there
	}
	l, r := &h.links[i], &m.frame
	l.part, l.field, l.mirror, l.targets = part, f, m, l.targets[:0]
	from := r.Pos()
	f.Decode(&r.Reader, base, l)
	l.data, l.skip = append(l.data[:0], r.Since(from)...), from%8
	if !h.isLinked {
		h.isLinked, m.linked = true, append(m.linked, h)
	}
}

// Relink brings references up to date with the entities that have entered and left.
func (m *Mirror) Relink() error {
	if !m.relink {
		return nil
	}
	m.relink = false
	m.frame.Reset(nil) // where close reports to
	m.linked = slices.DeleteFunc(m.linked, func(h *held) bool {
		for i := range h.links {
			if l := &h.links[i]; slices.ContainsFunc(l.targets, func(t target) bool { return m.Entity(t.id) != t.entity }) {
				o := m.open(h, none, m.format.Parts[l.part].Type)
				l.targets = l.targets[:0]
				l.field.Decode(m.reread(l.data, l.skip), o.base, l)
				m.close(h, o)
			}
		}
		h.isLinked = len(h.links) > 0
		return !h.isLinked
	})
	return m.frame.Err()
}

// reread returns a reader for bits that have been read once without fault.
func (m *Mirror) reread(data []byte, skip int) *bitio.Reader {
	m.again.Reset(data)
	m.again.Skip(skip)
	return &m.again
}
