package mirror

import (
	"fmt"
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/smooth"
)

// template is one of the server's, with the client's own parts added.
type template struct {
	*ecs.Template
	name   string
	placed bool
	// parts, heaps and encodings are what its entities start with, as in heldEntity.
	parts     []uint16
	heaps     []fieldHeap
	encodings []encoding
}

func (m *Mirror) defineTemplate(index uint32) {
	r := &m.records
	if m.templates[index] != nil {
		r.Fail(fmt.Errorf("template %d is defined twice", index))
		return
	}
	t := &template{name: string(r.Name), placed: r.Placed}
	m.memory.used += templateBytes
	var parts []any
	if t.placed {
		parts = append(parts, smooth.Pose{})
	}
	if m.Attached != nil {
		parts = append(parts, m.Attached(t.name)...)
	}
	parts = append(parts, remote{template: t})
	for r.NextEntry() {
		parts = m.readDefault(t, parts)
	}
	if r.Err() != nil {
		return
	}
	// The prefix leaves the plain name free for a template of the client's own.
	defined, err := m.world.Define("server's "+t.name, parts...)
	if err != nil {
		r.Fail(err)
		return
	}
	t.Template = defined
	m.templates[index] = t
}

// readDefault adds the value of an entry to a template's parts, if the client knows its type.
func (m *Mirror) readDefault(t *template, parts []any) []any {
	r := &m.records
	stored := &m.types[r.Type]
	if stored.multipart {
		t.parts = append(t.parts, uint16(r.Part))
	}
	if stored.id == 0 {
		r.SkipFields()
		return parts
	}
	value := reflect.New(stored.Go)
	stored.FillLacking(value.UnsafePointer())
	start := r.Pos()
	for _, f := range r.Fields() {
		f.Decode(&r.Reader, value.UnsafePointer(), nil)
		inSlices, inStrings := f.HeapBytes(value.UnsafePointer())
		m.memory.used += inSlices + inStrings
		if inSlices > 0 {
			t.heaps = append(t.heaps, fieldHeap{f, inSlices})
		}
	}
	if m.format.Parts[r.Part].Editable {
		var kept bitio.Writer
		kept.Append(r.Span(start))
		t.encodings = append(t.encodings, encoding{part: r.Part, value: kept.Span(0)})
		m.memory.used += encodingBytes + int64(kept.Len()/8)
	}
	m.memory.used += int64(stored.Go.Size()) + defaultBytes
	r.Fail(m.checkMemory())
	if stored.Kind == codec.Shared {
		return append(parts, ecs.Share(value.Elem().Interface()))
	}
	return append(parts, ecs.Plain(value.Elem().Interface()))
}
