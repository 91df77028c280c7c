package ecs

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// table holds the entities that have the same types and the same shared values.
type table struct {
	parts   []part       // in order of ID
	columns []*component // the parts that have data in each row
	blocks  []*block     // all but the last are full; only the first may be empty
	len     int
	pinned  bool // a template refers to it
	emptied bool // it has lost its last entity since the last trim

	// The edge taken last, since changes come in runs of the same kind.
	lastStep part
	lastTo   *table
}

// part is one of a table's types, with its value if that is shared.
type part struct {
	*component
	shared *sharedValue
}

// edge leads from a table to the one that differs by a step: a shared value is
// set, and a part without one is added if absent and removed if present.
type edge struct {
	from *table
	step part
}

// storage is a world's tables and their memory.
type storage struct {
	tables  []*table // in order of creation, which is the order of iteration
	byKey   map[string]*table
	edges   map[edge]*table
	bare    *table   // of the entities without components
	blocks  []*block // by number
	spare   []*block // full-size blocks that no table is using
	sweeper sweeper
}

func newStorage() storage {
	s := storage{byKey: map[string]*table{}, edges: map[edge]*table{}, blocks: []*block{nil}}
	s.bare = s.table(nil)
	return s
}

func (t *table) find(c *component) (int, bool) {
	return slices.BinarySearchFunc(t.parts, c.id, func(p part, id ID) int { return cmp.Compare(p.id, id) })
}

func (t *table) has(c *component) bool {
	_, ok := t.find(c)
	return ok
}

func tableKey(parts []part) string {
	var key []byte
	for _, p := range parts {
		key = binary.AppendUvarint(key, uint64(p.id))
		if p.shared != nil {
			key = binary.AppendUvarint(key, p.shared.serial)
		}
	}
	return string(key)
}

// table finds or creates the table of some parts, which it keeps.
func (s *storage) table(parts []part) *table {
	key := tableKey(parts)
	if t := s.byKey[key]; t != nil {
		return t
	}
	t := &table{parts: parts}
	for _, p := range parts {
		p.meterBytes(bookkeepingBytes)
		if p.shared == nil && p.size > 0 {
			t.columns = append(t.columns, p.component)
		}
	}
	s.byKey[key] = t
	s.tables = append(s.tables, t)
	return t
}

// follow returns the table at the end of an edge.
func (s *storage) follow(from *table, step part) *table {
	if from.lastStep == step {
		return from.lastTo
	}
	to := s.edges[edge{from, step}]
	if to == nil {
		i, present := from.find(step.component)
		before, after := from.parts[:i], from.parts[i:]
		if present {
			after = after[1:]
		}
		if present && step.shared == nil {
			to = s.table(slices.Concat(before, after))
		} else {
			to = s.table(slices.Concat(before, []part{step}, after))
		}
		s.edges[edge{from, step}] = to
	}
	from.lastStep, from.lastTo = step, to
	return to
}
