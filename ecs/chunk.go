package ecs

import (
	"slices"
	"unsafe"
)

// Chunk is a run of 1 to 1,024 entities with the same types and shared values.
// It and its slices are valid only in the callback that received it, and it is
// not safe to share.
type Chunk struct {
	world    *World
	block    *block
	commands *Commands
	worker   int
}

// Len returns the number of entities.
func (c *Chunk) Len() int { return len(c.block.entities) }

// Entities returns the entity of each row. The slice must not be changed.
func (c *Chunk) Entities() []Entity { return slices.Clip(c.block.entities) }

// Worker returns a number below [Workers.Count] that no other chunk of this
// loop has at the same time, to pick scratch memory by. It is 0 in a serial loop.
func (c *Chunk) Worker() int { return c.worker }

// Commands returns the place to record structural changes from this chunk.
// They take effect when the outermost loop ends or, in a system that declares
// its access, when the system does. Such a system has to list [Commands] too.
func (c *Chunk) Commands() *Commands {
	if c.commands == nil {
		panic("ecs: Chunk.Commands in a system that lists no Commands in Uses," +
			" or in a loop inside ParallelChunks, which has to use the outer chunk's")
	}
	return c.commands
}

// Pointer returns the first row of a column and the bytes from one row to the
// next, which are 0 for a tag or a shared value. first is nil if the chunk
// lacks the type.
func (c *Chunk) Pointer(id ID) (first unsafe.Pointer, stride uintptr) {
	comp := c.world.componentByID(id)
	if first = comp.column(c.block.number); first == nil {
		return nil, 0
	}
	return first, comp.stride()
}

// Column returns the component T of each row, or nil if the chunk lacks it. It
// panics if T is a shared value, which [ChunkShared] reads.
func Column[T any](c *Chunk) []T {
	comp := componentOf[T](c.world)
	must(comp.check(perEntity))
	return column[T](c, comp)
}

// ChunkHas reports whether the chunk has the component, tag or shared value T.
func ChunkHas[T any](c *Chunk) bool { return componentOf[T](c.world).column(c.block.number) != nil }

func column[T any](c *Chunk, comp *component) []T {
	first := comp.column(c.block.number)
	if first == nil {
		return nil
	}
	return unsafe.Slice((*T)(first), c.Len())
}

// row returns a pointer into a column, or nil if the column is absent.
func row[T any](column []T, i int) *T {
	if i < len(column) {
		return &column[i]
	}
	return nil
}
