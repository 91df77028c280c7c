package ecs

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"
)

// This file and restore.go are what package save builds on. A game rarely needs them.

// TypeInfo is what a world knows about a type. It is a plain value.
type TypeInfo struct {
	ID   ID
	Type reflect.Type
	// Shared says that the world holds the type as a shared value, and Component that it holds
	// it per entity. Neither is set before the first use that needs one way.
	Shared, Component bool
	// Declared says that a template has the type, or that it was given to Declare. So a
	// world that is set up in the same way knows it too.
	Declared bool
	// Omitted types are left out of saves.
	Omitted bool
}

// Types returns all the types that the world knows, in order of ID.
func (w *World) Types() []TypeInfo {
	var all []TypeInfo
	for _, c := range w.types.Load().byID {
		mode := c.mode.Load()
		all = append(all, TypeInfo{c.id, c.typ, mode == shared, mode == perEntity, c.declared, c.omitted})
	}
	return all
}

// Declare makes types part of the world's set-up, as those of a template are.
func (w *World) Declare(types ...reflect.Type) {
	for _, t := range types {
		w.component(t).declared = true
	}
}

// Omit leaves types out of saves. A restored entity gets its template's values of them.
func (w *World) Omit(types ...reflect.Type) {
	for _, t := range types {
		w.component(t).omitted = true
	}
}

// Omit is [World.Omit] for the types of some example values.
func (b *Builder) Omit(values ...any) {
	for _, v := range values {
		b.world.Omit(reflect.TypeOf(v))
	}
}

// Keeper is state beside the components that a save has to hold, such as the orders of ships.
// Its methods run on the world's goroutine.
type Keeper interface {
	// Name finds the state in a file, so it never changes.
	Name() string
	// Save returns a pointer to the state, in a form that is fit to be kept for ever.
	Save() (any, error)
	// Load reads and checks what Save returned, and changes nothing. If the whole file is
	// sound, apply is called once the entities are there, and before any observer hears of them.
	Load(from Saved) (apply func(), err error)
}

// Saved is one Keeper's part of a file.
type Saved interface {
	// Decode overwrites the fields that the file has of the value that into points to.
	Decode(into any) error
	// Reserve returns an error unless the restore may take so many more bytes of memory.
	Reserve(bytes int) error
	// Note tells the game of something that is not as it was.
	Note(format string, args ...any)
}

// Keep adds a keeper, in place of any other of the same name.
func (w *World) Keep(k Keeper) {
	w.keepers = append(slices.DeleteFunc(w.keepers, func(old Keeper) bool { return old.Name() == k.Name() }), k)
}

// Keepers returns the keepers, in the order added. The slice must not be changed.
func (w *World) Keepers() []Keeper { return w.keepers }

// Generations returns, by index, the generation of the entity that has it or will have it
// next. It is 0 for an index that is used up. Inside a loop the world may be halfway
// through a change, and the result is an error.
func (w *World) Generations() ([]uint32, error) {
	if w.busy() {
		return nil, errBusy
	}
	all := make([]uint32, len(w.records))
	for i, r := range w.records {
		all[i] = r.generation
	}
	return all, nil
}

var errBusy = errors.New("a loop over the world, or an observer, is under way")

func (w *World) busy() bool { return w.loops > 0 || w.frozen || len(w.queue.ops) > 0 }

// TemplateOf returns the template that e was spawned from, or nil if it had none or is dead.
func (w *World) TemplateOf(e Entity) *Template {
	if !w.Alive(e) {
		return nil
	}
	return w.numbered[w.origins[e.index]]
}

// CopyValue overwrites dst with the template's value of a type, as a new entity would get it.
// It does nothing if the template, which may be nil, has none.
func (t *Template) CopyValue(id ID, dst unsafe.Pointer) {
	if t == nil {
		return
	}
	for i := range t.defaults {
		if p := &t.defaults[i]; p.id == id {
			p.copyTo(dst)
		}
	}
}

// Types returns the types of the template's parts, in order.
func (t *Template) Types() []ID {
	ids := make([]ID, len(t.defaults))
	for i, p := range t.defaults {
		ids[i] = p.id
	}
	return ids
}
