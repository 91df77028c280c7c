package ecs

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
)

// kept is a world as saves see it. Here and in restore.go, it implements keep.World.
type kept struct{ *World }

type sealedKeep = sealed.Value[keep.World]

func (w kept) Types() []keep.Type {
	var all []keep.Type
	for _, c := range w.types.Load().byID {
		mode := c.mode.Load()
		all = append(all, keep.Type{
			ID: uint32(c.id), Type: c.typ, Shared: mode == shared, Component: mode == perEntity, Declared: c.declared, Omitted: c.omitted,
		})
	}
	return all
}

func (w kept) Declare(types ...reflect.Type) {
	for _, t := range types {
		w.component(t).declared = true
	}
}

func (w kept) Omit(types ...reflect.Type) {
	for _, t := range types {
		w.component(t).omitted = true
	}
}

func (w kept) Keep(k keep.Keeper) {
	w.keepers = append(slices.DeleteFunc(w.keepers, func(old keep.Keeper) bool { return old.Name() == k.Name() }), k)
}

func (w kept) Keepers() []keep.Keeper { return w.keepers }

func (w kept) Generations() ([]uint32, error) {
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

func defaultsOf(template any) []preset {
	if t := template.(*Template); t != nil {
		return t.defaults
	}
	return nil
}

func (kept) Parts(template any) (ids []uint32) {
	for _, p := range defaultsOf(template) {
		ids = append(ids, uint32(p.id))
	}
	return ids
}

func (kept) CopyDefault(template any, id uint32, dst unsafe.Pointer) {
	defaults := defaultsOf(template)
	for i := range defaults {
		if p := &defaults[i]; p.id == ID(id) {
			p.copyTo(dst)
		}
	}
}
