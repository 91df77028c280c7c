package ecs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/keep"
)

func (w kept) Restore(generations []uint32, batches []keep.Batch, placed func()) error {
	switch {
	case w.busy():
		return errBusy
	case len(w.records) > 0:
		return errors.New("the world has had entities already; restore before spawning any")
	}
	taken, modes := make([]bool, len(generations)), map[*component]uint32{}
	parts := make([][]part, len(batches))
	for i := range batches {
		for _, index := range batches[i].Indexes {
			if int64(index) >= int64(len(taken)) || taken[index] || generations[index] == 0 {
				return fmt.Errorf("the entity index %d is there twice, or has no generation", index)
			}
			taken[index] = true
		}
		var err error
		if parts[i], err = w.partsOf(&batches[i], modes); err != nil {
			return err
		}
	}

	for c, mode := range modes {
		must(c.claim(mode))
	}
	w.records, w.origins = make([]record, len(generations)), make([]uint16, len(generations))
	for i, generation := range slices.Backward(generations) {
		if w.records[i].generation = generation; generation != 0 && !taken[i] {
			w.free = append(w.free, uint32(i))
		}
	}
	for i := range batches {
		w.restoreBatch(&batches[i], w.table(parts[i]))
	}
	w.restoring = true
	defer func() { w.restoring = false }()
	w.enter()
	defer w.leave()
	placed()
	w.announce()
	return nil
}

// Restoring tells an add-observer that its entity is not new, but comes from a save.
func (w *World) Restoring() bool { return w.restoring }

// partsOf checks a batch's values, and returns the parts of its table. It notes in modes how each type is to be stored.
func (w *World) partsOf(b *keep.Batch, modes map[*component]uint32) ([]part, error) {
	w.mustOwn(b.Template.(*Template))
	var parts []part
	for _, v := range b.Values {
		p := part{component: w.componentByID(ID(v.ID))}
		if v.Shared {
			var err error
			if p.shared, err = w.intern(p.component, p.value(v.First).Interface()); err != nil {
				return nil, err
			}
		}
		if err := p.check(p.wants()); err != nil {
			return nil, err
		}
		if cmp.Or(modes[p.component], p.wants()) != p.wants() || slices.ContainsFunc(parts, func(q part) bool { return q.id == p.id }) {
			return nil, fmt.Errorf("%v is given twice", p.typ)
		}
		modes[p.component], parts = p.wants(), append(parts, p)
	}
	for _, p := range defaultsOf(b.Template) {
		if b.Inherits(uint32(p.id)) {
			parts = append(parts, p.part)
		}
	}
	slices.SortFunc(parts, func(p, q part) int { return cmp.Compare(p.id, q.id) })
	return parts, nil
}

func (w kept) restoreBatch(b *keep.Batch, t *table) {
	first := t.len
	for _, index := range b.Indexes {
		w.push(t, Entity{index, w.records[index].generation})
		w.origins[index] = b.Template.(*Template).origin()
	}
	w.alive += len(b.Indexes)
	for _, c := range t.columns {
		given := b.Place(uint32(c.id))
		for row := range b.Indexes {
			if dst := c.cell(t.place(first + row)); given < 0 {
				w.CopyDefault(b.Template, uint32(c.id), dst)
			} else {
				c.copy(dst, c.index(b.Values[given].First, row))
			}
		}
	}
}

// announce runs the add-observers for every entity. It goes by type, so that those who came
// first, such as a server, know of all entities before the game's observers run.
func (w *World) announce() {
	for _, c := range w.types.Load().byID {
		for _, t := range w.tables {
			if len(c.onAdd) == 0 || !t.has(c) {
				continue
			}
			for i := range t.len {
				c.notify(c.onAdd, w.entityAt(t.place(i)), t.place(i))
			}
		}
	}
}
