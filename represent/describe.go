package represent

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/lod"
)

// Handle names a Description within its scene. Zero is none.
type Handle uint32

// Description says what to draw for an instance. Its names mean something to the renderer only.
type Description struct {
	// Meshes holds from 1 to 64.
	Meshes []Mesh
	// Skinned instances carry their motion.Animation and their speed. See Batch.Data.
	Skinned bool
	// Loops holds the length in seconds of each clip that repeats, by clip number.
	// The phase of any other clip goes on growing.
	Loops []float64
	// Floats is how many of the entity's Data an instance carries.
	Floats int
}

// Mesh is one part of a Description.
type Mesh struct {
	Name      string
	Materials []string
	// The mesh is drawn while Min ≤ Detail.Significance < Max. A Max of zero means no limit.
	Min, Max float64
}

const maxMeshes = 64

// skinFloats is how many floats a skinned instance has before those of its Data.
const skinFloats = 3

// Data is an optional component with floats for an entity's instance to carry, such as a tint.
type Data [8]float32

// catalogue holds a scene's descriptions.
type catalogue struct {
	// described is indexed by handle, less one.
	described []described
	handles   map[string]Handle
	key       []byte
	batches   []*Batch
}

// described is a description, cut at the ends of its meshes' ranges so that an instance is in just one batch.
type described []span

type span struct {
	from float64
	// batch is nil where no mesh is drawn.
	batch *Batch
}

// batchOf returns the batch for a significance, or nil.
func (c *catalogue) batchOf(h Handle, significance float64) *Batch {
	if h == 0 {
		return nil
	}
	spans := c.described[h-1]
	i := len(spans) - 1
	for i > 0 && significance < spans[i].from {
		i--
	}
	return spans[i].batch
}

func (c *catalogue) knows(h Handle) bool { return uint64(h) <= uint64(len(c.described)) }

// Describe returns the handle of an equal description, or else adds a copy of this one.
// Finding one allocates nothing. A description lasts as long as the scene.
func (s *Scene) Describe(d Description) (Handle, error) {
	if err := d.check(); err != nil {
		return 0, fmt.Errorf("represent: description: %w", err)
	}
	s.key = d.appendKey(s.key[:0])
	if h, ok := s.handles[string(s.key)]; ok {
		return h, nil
	}
	if s.handles == nil {
		s.handles = map[string]Handle{}
	}
	h := Handle(len(s.described) + 1)
	s.handles[string(s.key)], s.described = h, append(s.described, s.cut(&d, h))
	return h, nil
}

func (c *catalogue) cut(d *Description, h Handle) (spans described) {
	cuts := []float64{0}
	for _, m := range d.Meshes {
		cuts = append(cuts, m.Min, m.Max)
	}
	slices.Sort(cuts)
	loops := slices.Clone(d.Loops)
	for _, from := range slices.Compact(cuts) {
		b := &Batch{Handle: h, Skinned: d.Skinned, Stride: d.Floats, loops: loops}
		if d.Skinned {
			b.Stride += skinFloats
		}
		for _, m := range d.Meshes {
			if m.Min <= from && from < cmp.Or(m.Max, never) {
				m.Materials = slices.Clone(m.Materials)
				b.Meshes = append(b.Meshes, m)
			}
		}
		if b.Meshes == nil || from > ceilings[lod.LevelHigh] {
			b = nil
		} else {
			c.batches = append(c.batches, b)
		}
		spans = append(spans, span{from, b})
	}
	return spans
}

func (d *Description) check() error {
	switch {
	case len(d.Meshes) == 0 || len(d.Meshes) > maxMeshes:
		return fmt.Errorf("it has %d meshes, but needs from 1 to %d", len(d.Meshes), maxMeshes)
	case d.Floats < 0 || d.Floats > len(Data{}):
		return fmt.Errorf("its Floats is %d, but must be from 0 to %d", d.Floats, len(Data{}))
	case len(d.Loops) > 0 && !d.Skinned:
		return errors.New("it has Loops, but is not Skinned")
	case !finite(d.Loops...) || len(d.Loops) > 0 && slices.Min(d.Loops) < 0:
		return errors.New("its Loops must be finite and not negative")
	}
	for i, m := range d.Meshes {
		if !(m.Min >= 0 && m.Min < 3 && m.Min < cmp.Or(m.Max, never)) {
			return fmt.Errorf("mesh %d, %q: its Min is %v and its Max %v, but significance runs from 0 to 3, and Min must be below Max",
				i, m.Name, m.Min, m.Max)
		}
	}
	return nil
}

// appendKey appends bytes that only an equal description has.
func (d *Description) appendKey(key []byte) []byte {
	number := func(v float64) { key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) } // +0 turns −0 into 0
	text := func(s string) { key = append(binary.AppendUvarint(key, uint64(len(s))), s...) }
	key = append(key, byte(len(d.Meshes)), byte(d.Floats))
	for _, m := range d.Meshes {
		text(m.Name)
		number(m.Min)
		number(m.Max)
		number(float64(len(m.Materials)))
		for _, name := range m.Materials {
			text(name)
		}
	}
	if d.Skinned {
		key = append(key, 1)
	}
	for _, length := range d.Loops {
		number(length)
	}
	return key
}

// SwapMesh makes one entity draw another description wherever it would draw that of a band.
// A zero handle undoes the swap.
func (s *Scene) SwapMesh(e ecs.Entity, band lod.Level, h Handle) error {
	st, look := s.find(e)
	switch {
	case st == nil:
		return fmt.Errorf("represent: entity %v is dead, or has no look of this scene", e)
	case band >= bands:
		return fmt.Errorf("represent: there is no band %d", band)
	case !s.knows(h):
		return fmt.Errorf("represent: %d is not a handle of this scene", h)
	}
	if look.style.Stationary && st.swapped[band] != h {
		s.rest.due |= packing
	}
	st.swapped[band] = h
	return nil
}
