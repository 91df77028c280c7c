package save

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/save/internal/value"
	"github.com/dunlin-net/dunlin/server"
)

// Snapshot is a world at one moment, in memory. It shares nothing with
// the world and never changes, so it is safe to share.
type Snapshot struct {
	// pieces are the body of a file, not yet compressed.
	pieces [][]byte
	// memory is at least what restoring it reserves.
	memory int64
	age    age
	// protected are the files that it must not replace.
	protected []fs.FileInfo
}

// The flags of a component in a file.
const (
	isShared = 1 << iota
	isDeclared
	flagLimit
)

// maxGroups keeps a restored world within the chunks that a world can have.
const maxGroups = 2_000_000

// Take copies a world into memory, which is all of saving that holds up the server. Call it between
// steps, in a function given to Server.Post, or in a handler, but not in a system, a loop or an observer.
func Take(s *server.Server) (*Snapshot, error) {
	snapshot, err := take(s.World())
	if err != nil {
		return nil, fmt.Errorf("save: %w", err)
	}
	return snapshot, nil
}

// taker encodes one world.
type taker struct {
	world   *ecs.World
	start   *start
	types   []keep.Type
	encoder value.Encoder
	// names has the types that the file names so far.
	names  map[string]reflect.Type
	groups [][]byte
	// memory is what a restore reserves, beside what the encoder counts.
	memory int64
	err    error

	rows          []int
	group, values []byte
}

func take(w *ecs.World) (*Snapshot, error) {
	t := &taker{world: w, start: findStart(w), types: keep.Of(w).Types(), names: map[string]reflect.Type{}}
	// The server's section comes first, since its error names a panic that has left a loop unfinished.
	sections, err := t.sections()
	if err != nil {
		return nil, err
	}
	generations, err := keep.Of(w).Generations()
	if err != nil {
		return nil, err
	}
	ids := value.AppendUint(make([]byte, 0, 16+len(generations)), len(generations))
	for _, generation := range generations {
		ids = value.AppendUint(ids, generation)
	}
	ecs.NewQuery(w).Chunks(t.chunk)
	tables, err := t.encoder.Tables()
	if err = cmp.Or(err, t.err); err != nil {
		return nil, err
	}
	pieces := slices.Concat(sections, [][]byte{value.AppendUint(ids, len(t.groups))}, t.groups)
	if len(t.groups) > maxGroups {
		return nil, fmt.Errorf("the world has more than %d chunks", maxGroups)
	}
	if slices.ContainsFunc(slices.Concat(sections, t.groups), func(p []byte) bool { return len(p) >= math.MaxInt32 }) {
		return nil, errors.New("one chunk or one kept variable takes more than 2 GiB")
	}
	pieces = slices.Insert(pieces, 0, tables)
	for _, piece := range pieces {
		t.reserve(len(piece), 1)
	}
	t.reserve(len(generations), generationCost)
	return &Snapshot{
		pieces:    pieces,
		memory:    t.memory + t.encoder.Memory(),
		age:       newAge(),
		protected: slices.Clone(t.start.protected),
	}, nil
}

func (t *taker) reserve(n int, each uintptr) { t.memory += int64(n) * int64(each) }

func (t *taker) sections() ([][]byte, error) {
	keepers := keepersOf(t.world)
	if len(t.start.renamed) > 0 {
		keepers = append(keepers, t.start)
	}
	pieces := [][]byte{value.AppendUint(nil, len(keepers))}
	for _, k := range keepers {
		state, err := k.Save()
		if err != nil {
			return nil, err
		}
		v := reflect.ValueOf(state)
		typ := t.encoder.Type(v.Type().Elem())
		before := t.encoder.Memory()
		data := typ.Append(nil, v.UnsafePointer(), 1, 0)
		t.reserve(1, sectionCost+uintptr(len(k.Name())))
		if !strings.HasPrefix(k.Name(), variablePrefix) {
			t.memory += keep.ReserveFactor * (t.encoder.Memory() - before)
		}
		if costly, ok := state.(keep.Costly); ok {
			t.memory += costly.Reserves()
		}
		pieces = append(pieces, value.AppendUint(value.AppendUint(value.AppendBytes(nil, k.Name()), typ.Number), len(data)), data)
	}
	return pieces, nil
}

// chunk writes a group for each template that the chunk's entities come from.
func (t *taker) chunk(c *ecs.Chunk) {
	var present []keep.Type
	for _, info := range t.types {
		if first, _ := c.Pointer(ecs.ID(info.ID)); first != nil && !info.Omitted {
			present = append(present, info)
		}
	}
	entities, left := c.Entities(), make([]int, c.Len())
	for i := range left {
		left[i] = i
	}
	for len(left) > 0 {
		template := t.world.TemplateOf(entities[left[0]])
		t.rows = t.rows[:0]
		left = slices.DeleteFunc(left, func(row int) bool {
			same := t.world.TemplateOf(entities[row]) == template
			if same {
				t.rows = append(t.rows, row)
			}
			return same
		})
		t.group = value.AppendUint(t.head(t.group[:0], c, template), len(present))
		for _, info := range present {
			t.group = t.column(t.group, c, info)
		}
		t.groups = append(t.groups, bytes.Clone(t.group))
	}
}

// head appends a group's template, what its entities have lost of that, and their indexes.
func (t *taker) head(b []byte, c *ecs.Chunk, template *ecs.Template) []byte {
	var name string
	var lost []string
	if template != nil {
		name = template.Name()
		for _, id := range keep.Of(t.world).Parts(template) {
			info := t.types[id-1]
			if first, _ := c.Pointer(ecs.ID(id)); first == nil {
				lost = append(lost, t.name(info))
			} else if info.Omitted {
				t.reserve(len(t.rows)+1, info.Type.Size())
			}
		}
	}
	t.reserve(1, groupCost+uintptr(len(name)))
	t.reserve(len(lost), lostCost)
	t.reserve(len(t.types)+len(own), typeCost)
	t.reserve(len(t.rows), indexCost+entityCost)
	b = value.AppendUint(value.AppendBytes(b, name), len(lost))
	for _, name := range lost {
		b = value.AppendBytes(b, name)
	}
	b = value.AppendUint(b, len(t.rows))
	var last int64
	for _, row := range t.rows {
		index := int64(c.Entities()[row].Index())
		b, last = binary.AppendVarint(b, index-last), index
	}
	return b
}

func (t *taker) column(b []byte, c *ecs.Chunk, info keep.Type) []byte {
	typ, name := t.encoder.Type(info.Type), t.name(info)
	flags, rows := 0, t.rows
	if info.Shared {
		flags, rows = isShared, rows[:1]
	}
	if t.start.declares(info) {
		flags |= isDeclared
	}
	t.reserve(1, columnCost)
	t.reserve(len(rows)+1, 2*info.Type.Size())
	first, stride := c.Pointer(ecs.ID(info.ID))
	t.values = t.values[:0]
	for _, row := range rows {
		t.values = typ.Append(t.values, unsafe.Add(first, uintptr(row)*stride), 1, 0)
	}
	b = value.AppendUint(value.AppendUint(value.AppendBytes(b, name), flags), typ.Number)
	return value.AppendBytes(b, t.values)
}

// name returns the name of a type in the file, and makes sure that a restore finds the type by it.
func (t *taker) name(info keep.Type) string {
	name := value.Name(info.Type)
	t.reserve(len(name), 1)
	if other := t.names[name]; other != info.Type {
		if err := t.checkName(info, other); err != nil {
			t.err = err
		}
		t.names[name] = info.Type
	}
	return name
}

// checkName returns an error if a restore could not tell which type a name means. namesake is
// the type that the file has under that name so far, if any.
func (t *taker) checkName(info keep.Type, namesake reflect.Type) error {
	if namesake != nil {
		return sameName(namesake, info.Type)
	}
	name := value.Name(info.Type)
	known := slices.Clone(own)
	for _, other := range t.types {
		if t.start.declares(other) {
			known = append(known, other.Type)
		}
	}
	for _, other := range known {
		if other != info.Type && value.Name(other) == name {
			return sameName(other, info.Type)
		}
	}
	if !slices.Contains(known, info.Type) && linked(name) != info.Type {
		return fmt.Errorf("the component %s is in no template, and a restore could not find it by its name: call save.Declare for it while setting up", name)
	}
	return nil
}
