package ecs

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// ID stands for a component, tag or shared type within one world. IDs count up
// from 1. An ID is a plain value, safe to copy and share.
type ID uint32

// ID returns the id of a type, and gives it one on first use. It is safe in parallel code.
func (w *World) ID(t reflect.Type) ID { return w.component(t).id }

// IDOf is [World.ID] for a type known at compile time.
func IDOf[T any](w *World) ID { return w.ID(reflect.TypeFor[T]()) }

// How a world stores a type. The first use that needs one way settles it.
const (
	undecided uint32 = iota
	perEntity
	shared
)

// component is all that a world knows about one type.
type component struct {
	// columns holds, by block number, the first row of this type's column, or
	// the shared value, or nil. Keeping it here rather than in the block makes
	// random access two loads.
	columns    []unsafe.Pointer
	spare      []unsafe.Pointer // full-size columns that no block is using
	spareTaken bool             // since the last trim
	layout
	id   ID
	mode atomic.Uint32

	meter *int64 // as given to World.Meter, or nil

	isTrait           bool // the type, or a pointer to it, is a Trait
	declared, omitted bool // as in TypeInfo

	values   map[any]*sharedValue // guarded by World.mu
	removing entitySet            // the entities that are about to lose it
	onAdd    []observer
	onRemove []observer
}

// claim settles how the type is stored, or says why it cannot be stored that way.
func (c *component) claim(mode uint32) error {
	if c.mode.Load() == undecided {
		c.mode.CompareAndSwap(undecided, mode)
	}
	return c.check(mode)
}

func (c *component) check(mode uint32) error {
	switch has := c.mode.Load(); has {
	case mode, undecided:
		return nil
	case shared:
		return fmt.Errorf("%v is a shared value in this world, not a component: use Share, SetShared, Shared or ChunkShared", c.typ)
	default:
		return fmt.Errorf("%v is a component in this world, not a shared value", c.typ)
	}
}

// must turns the error of a mistake in the calling program into a panic.
func must(err error) {
	if err != nil {
		panic("ecs: " + err.Error())
	}
}

func (c *component) column(block uint32) unsafe.Pointer {
	if int(block) < len(c.columns) {
		return c.columns[block]
	}
	return nil
}

func (c *component) setColumn(block uint32, first unsafe.Pointer) {
	for int(block) >= len(c.columns) {
		c.columns = append(c.columns, nil)
		c.meterBytes(int64(unsafe.Sizeof(first)))
	}
	c.columns[block] = first
}

func (c *component) stride() uintptr {
	if c.mode.Load() == shared {
		return 0
	}
	return c.size
}

// at returns the value at a place, or nil if there is none.
func (c *component) at(p place) unsafe.Pointer {
	first := c.column(p.block())
	if first == nil {
		return nil
	}
	return unsafe.Add(first, uintptr(p.row())*c.stride())
}

// registry finds components by type and by id. It is replaced, never changed,
// so readers need no lock. A Go map would triple the cost of Get.
type registry struct {
	byID   []*component // at id-1
	byType []typeSlot   // open addressing; the length is a power of two
}

type typeSlot struct {
	key       unsafe.Pointer
	component *component
}

func newRegistry(all []*component) *registry {
	r := &registry{byID: all, byType: make([]typeSlot, 4<<bits.Len(uint(len(all))))}
	for _, c := range all {
		key := typeKey(c.typ)
		*r.slot(key) = typeSlot{key, c}
	}
	return r
}

// slot returns the slot that holds key, or the empty one where it belongs.
func (r *registry) slot(key unsafe.Pointer) *typeSlot {
	const goldenRatio = 0x9e3779b97f4a7c15
	for i := uint64(uintptr(key)) * goldenRatio >> 32; ; i++ {
		if s := &r.byType[i&uint64(len(r.byType)-1)]; s.key == key || s.key == nil {
			return s
		}
	}
}

// typeKey returns the address of a type's descriptor, the data word of the interface.
func typeKey(t reflect.Type) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] }

// component returns what the world knows about a type, registering it if need be.
func (w *World) component(t reflect.Type) *component {
	if c := w.types.Load().slot(typeKey(t)).component; c != nil {
		return c
	}
	return w.register(t)
}

func componentOf[T any](w *World) *component { return w.component(reflect.TypeFor[T]()) }

func (w *World) register(t reflect.Type) *component {
	if t == nil {
		panic("ecs: nil is not a component type")
	}
	if t == reflect.TypeFor[any]() {
		panic("ecs: any is not a component type; pass a value of its own type, and shared values to SetShared")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.types.Load()
	if c := r.slot(typeKey(t)).component; c != nil {
		return c
	}
	c := &component{layout: newLayout(t), id: ID(len(r.byID) + 1)}
	c.isTrait = t.Implements(reflect.TypeFor[Trait]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[Trait]())
	w.types.Store(newRegistry(append(slices.Clip(r.byID), c)))
	return c
}

func (w *World) componentByID(id ID) *component {
	all := w.types.Load().byID
	if uint(id-1) >= uint(len(all)) {
		panic(fmt.Sprintf("ecs: %d is not an ID of this world", id))
	}
	return all[id-1]
}
