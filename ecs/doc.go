// Package ecs stores entities by archetype, in columns, and runs systems over them.
//
// A component is any Go type. A type without data is a tag, and a value wrapped
// in [Share] is stored once for all the entities that have it. Entities with
// the same types and the same shared values sit together in chunks, which a
// query hands out as plain slices.
//
// # Structural changes
//
// Spawning, despawning, adding, removing and changing a shared value move
// entities in memory. Pointers and slices into the world are valid until the
// next such change. Inside a loop or an observer these changes are queued, and
// take effect in order when the outermost loop ends.
//
// # Parallel code
//
// In ParallelChunks, and in a [System] that declares its access, the world's
// structure is frozen: components can be read and written, but structural
// changes go through [Commands], and panic if made on the world itself. The
// rules and the results are the same for any number of [Workers], none included.
package ecs
