package ecs

import "unsafe"

// Get returns e's component of type T, or nil if e is dead or has none. The
// pointer is valid until the next structural change. Get is safe in parallel
// code. It panics if T is a shared value, which [Shared] reads.
func Get[T any](w *World, e Entity) *T {
	c := componentOf[T](w)
	if c.mode.Load() == shared {
		must(c.check(perEntity))
	}
	return Access[T]{w, c}.Get(e)
}

// Has reports whether e is alive and has the component, tag or shared value T.
// It is safe in parallel code.
func Has[T any](w *World, e Entity) bool {
	return componentOf[T](w).column(w.locate(e).block()) != nil
}

// Set overwrites e's component of type T at once, or else adds it, which is a
// structural change. It does nothing if e is dead.
func Set[T any](w *World, e Entity, v T) {
	c := componentOf[T](w)
	must(c.claim(perEntity))
	if p := w.lasting(e, c); p != nil {
		*(*T)(p) = v
	} else if w.expects(e) {
		w.mustBeThawed("Set of a new component")
		*(*T)(w.queue.set(e, c)) = v
		w.settle()
	}
}

// Remove takes the component, tag or shared value T from e, if it has one.
func Remove[T any](w *World, e Entity) { w.requestRemove(e, componentOf[T](w)) }

// Access is the quickest way to reach one component of arbitrary entities. It
// is safe to copy, and to use in parallel code. In [System.Uses] it declares
// write access; list [Read] instead if the system only reads.
type Access[T any] struct {
	world     *World
	component *component
}

// NewAccess returns access to the component T. It panics if T is a shared value.
func NewAccess[T any](w *World) Access[T] {
	c := componentOf[T](w)
	must(c.claim(perEntity))
	return Access[T]{w, c}
}

// Get is like the function [Get].
func (a Access[T]) Get(e Entity) *T {
	// Written out in full to stay within the compiler's budget for inlining.
	if int(e.index) < len(a.world.records) {
		r := a.world.records[e.index]
		if r.generation == e.generation && int(r.place>>rowBits) < len(a.component.columns) {
			if first := (*T)(a.component.columns[r.place>>rowBits]); first != nil {
				return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(r.place%maxRows)*unsafe.Sizeof(*first)))
			}
		}
	}
	return nil
}

// Pointer returns e's component, tag or shared value, or nil if e is dead or
// has none. A shared value must not be changed. It is safe in parallel code.
func (w *World) Pointer(e Entity, id ID) unsafe.Pointer { return w.componentByID(id).at(w.locate(e)) }

// AddID gives e the zero value of a component or tag, unless it has one.
func (w *World) AddID(e Entity, id ID) {
	c := w.componentByID(id)
	if w.lasting(e, c) != nil || !w.expects(e) {
		return
	}
	w.mustBeThawed("AddID")
	must(c.claim(perEntity))
	w.queue.record(op{kind: opAdd, entity: e, component: c})
	w.settle()
}

// SetID is [Set] by id. It copies the value.
func (w *World) SetID(e Entity, id ID, value unsafe.Pointer) {
	c := w.componentByID(id)
	must(c.claim(perEntity))
	if p := w.lasting(e, c); p != nil {
		c.value(p).Set(c.value(value))
	} else if w.expects(e) {
		w.mustBeThawed("SetID of a new component")
		c.value(w.queue.set(e, c)).Set(c.value(value))
		w.settle()
	}
}

// RemoveID is [Remove] by id.
func (w *World) RemoveID(e Entity, id ID) { w.requestRemove(e, w.componentByID(id)) }

// lasting returns e's value of c, unless a queued removal is about to take it.
// A write has to queue behind such a removal, or it would be lost.
func (w *World) lasting(e Entity, c *component) unsafe.Pointer {
	if c.removing.has(e) {
		return nil
	}
	return c.at(w.locate(e))
}

func (w *World) requestRemove(e Entity, c *component) {
	w.mustBeThawed("Remove")
	if !w.expects(e) {
		return
	}
	if w.loops > 0 {
		c.removing.add(e)
	}
	w.queue.record(op{kind: opRemove, entity: e, component: c})
	w.settle()
}
