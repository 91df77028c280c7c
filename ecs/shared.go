package ecs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// Share marks v, for [World.Spawn] or [World.Define], as a shared value: one
// copy serves all entities with an equal value, and those with different values
// sit in different chunks. If T or *T has a method Validate() error, each new
// value has to pass it. Within a world, a type is either always shared or never.
func Share[T comparable](v T) any { return shareMark{v} }

type shareMark struct{ value any }

// SetShared gives e the shared value v, in place of any other of its type. This
// is a structural change. It does nothing if e is dead or v is invalid.
func SetShared[T comparable](w *World, e Entity, v T) error {
	w.mustBeThawed("SetShared")
	err := DeferSetShared(&w.queue, e, v)
	w.settle()
	return err
}

// SetSharedID is [SetShared] by id. It copies the value.
func (w *World) SetSharedID(e Entity, id ID, value unsafe.Pointer) error {
	w.mustBeThawed("SetSharedID")
	c := w.componentByID(id)
	if value == nil {
		return fmt.Errorf("ecs: shared %v is nil", c.typ)
	}
	err := w.queue.shareAny(e, c, c.value(value).Interface())
	w.settle()
	return err
}

// Shared returns e's shared value of type T, or nil if e is dead or has none.
// The value must not be changed. Shared is safe in parallel code. It panics if
// T is an ordinary component.
func Shared[T any](w *World, e Entity) *T { return sharedAt[T](w, w.locate(e).block()) }

// ChunkShared is [Shared] for all the entities of a chunk.
func ChunkShared[T any](c *Chunk) *T { return sharedAt[T](c.world, c.block.number) }

func sharedAt[T any](w *World, block uint32) *T {
	c := componentOf[T](w)
	must(c.check(shared))
	return (*T)(c.column(block))
}

type sharedValue struct {
	value  unsafe.Pointer
	serial uint64
	pinned bool // a template refers to it
	swept  int  // the last sweep that found it in use
}

// interned returns the world's copy of v, or nil if it has none.
func (w *World) interned(c *component, v any) *sharedValue {
	w.mu.Lock()
	defer w.mu.Unlock()
	return c.values[v]
}

// intern returns the world's copy of v, validating it if it is new.
func (w *World) intern(c *component, v any) (*sharedValue, error) {
	if err := c.check(shared); err != nil {
		return nil, err
	}
	if !c.hashable && !reflect.ValueOf(v).Comparable() {
		return nil, fmt.Errorf("shared %v is not comparable", c.typ)
	}
	if s := w.interned(c, v); s != nil {
		return s, nil
	}
	value := reflect.New(c.typ)
	value.Elem().Set(reflect.ValueOf(v))
	if validator, ok := value.Interface().(interface{ Validate() error }); ok {
		if err := validator.Validate(); err != nil {
			return nil, fmt.Errorf("shared %v is invalid: %w", c.typ, err)
		}
	}
	if value.Elem().Interface() != v {
		return nil, fmt.Errorf("shared %v holds a NaN, or its Validate changed it: %+v", c.typ, v)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if c.values == nil {
		c.values = map[any]*sharedValue{}
	}
	if c.values[v] == nil {
		w.sweeper.serial++
		c.values[v] = &sharedValue{value: value.UnsafePointer(), serial: w.sweeper.serial}
		c.meterBytes(c.sharedBytes())
	}
	return c.values[v], nil
}

// sweeper frees shared values and their tables once nothing uses them, so that
// a value that keeps changing does not grow the world for ever.
type sweeper struct {
	serial uint64 // shared values interned so far
	due    uint64 // the serial, less sweepSlack, at which to sweep again
	count  int
	freed  []*block // without memory, kept for their numbers
}

// sweepSlack is how many unused values are always tolerated, so that switching
// among a fixed set of them allocates nothing.
const sweepSlack = 1024

func (w *World) sweepIfDue() {
	if w.sweeper.serial > w.sweeper.due+sweepSlack {
		w.sweep()
	}
}

// sweep needs the queue to be empty, because queued changes refer to values.
func (w *World) sweep() {
	w.sweeper.count++
	clear(w.edges)
	w.tables = slices.DeleteFunc(w.tables, w.sweepTable)
	for _, c := range w.types.Load().byID {
		before := len(c.values)
		maps.DeleteFunc(c.values, func(_ any, s *sharedValue) bool { return !s.pinned && s.swept != w.sweeper.count })
		c.meterBytes(int64(len(c.values)-before) * c.sharedBytes())
	}
	// Waiting for as many new values as there are tables keeps the cost per value level.
	w.sweeper.due = w.sweeper.serial + uint64(len(w.tables))
}

// sweepTable frees t if it can, and otherwise marks its values as in use.
func (w *World) sweepTable(t *table) (freed bool) {
	t.lastStep, t.lastTo = part{}, nil
	if t.len == 0 && !t.pinned && slices.ContainsFunc(t.parts, func(p part) bool { return p.shared != nil }) {
		delete(w.byKey, tableKey(t.parts))
		for _, p := range t.parts {
			p.meterBytes(-bookkeepingBytes)
		}
		for _, b := range t.blocks {
			for _, c := range t.columns {
				c.meterRows(-cap(b.entities))
			}
			b.detach()
			b.entities = nil
			w.sweeper.freed = append(w.sweeper.freed, b)
		}
		return true
	}
	for _, p := range t.parts {
		if p.shared != nil {
			p.shared.swept = w.sweeper.count
		}
	}
	return false
}
