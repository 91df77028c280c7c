package ecs

import "unsafe"

type observer func(e Entity, value unsafe.Pointer)

// OnAdd calls f whenever an entity gains the component, tag or shared value T,
// also by being spawned, but not when a value is overwritten. Structural
// changes that f makes are queued, and take effect before the call that set it
// off returns. Observers never run in parallel.
func OnAdd[T any](w *World, f func(e Entity, v *T)) {
	w.observe(&componentOf[T](w).onAdd, func(e Entity, p unsafe.Pointer) { f(e, (*T)(p)) })
}

// OnRemove calls f just before an entity loses T, also by being despawned, when
// all its components can still be read. Otherwise it is like [OnAdd].
func OnRemove[T any](w *World, f func(e Entity, v *T)) {
	w.observe(&componentOf[T](w).onRemove, func(e Entity, p unsafe.Pointer) { f(e, (*T)(p)) })
}

// OnRemoveID is [OnRemove] by id.
func (w *World) OnRemoveID(id ID, f func(e Entity)) {
	w.observe(&w.componentByID(id).onRemove, func(e Entity, _ unsafe.Pointer) { f(e) })
}

func (w *World) observe(list *[]observer, f observer) {
	w.mustBeThawed("adding an observer")
	*list = append(*list, f)
}

func (c *component) notify(observers []observer, e Entity, p place) {
	for _, f := range observers {
		f(e, c.at(p))
	}
}
