package ecs

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
)

// Options configures a [World]. It is a plain value; the zero value and nil work.
type Options struct {
	// Workers runs parallel chunks and systems. If nil, everything runs on the
	// caller's goroutine.
	Workers *Workers
}

// World holds entities and their components. It belongs to one goroutine at a
// time; see the package documentation for what its own parallel loops and
// systems may do.
type World struct {
	records []record // by entity index
	origins []uint16 // by entity index, the number of its template; only saves read them
	free    []uint32 // indexes that can be given out again
	alive   int

	storage
	sealedKeep
	templates map[string]*Template
	numbered  []*Template // the first is nil, for entities without one
	keepers   []keep.Keeper
	restoring bool

	// Parallel code may be the first to mention a type or a shared value.
	mu    sync.Mutex
	types atomic.Pointer[registry]

	workers *Workers
	queue   Commands // structural changes that wait for the outermost loop to end
	applied int      // how many of those have been carried out
	loops   int      // depth of the loops and observers under way
	frozen  bool     // other goroutines may be reading the structure
	root    scope    // where queries run when no system has declared them
	staged  bool     // systems with declared access are running

	runs int // of its schedules
}

// record says where an entity is stored.
type record struct {
	generation uint32
	place      place // nowhere while the index is free or its spawn is queued
}

// NewWorld returns an empty world.
func NewWorld(o *Options) *World {
	w := &World{storage: newStorage(), templates: map[string]*Template{}, numbered: []*Template{nil}}
	if o != nil {
		w.workers = o.Workers
	}
	w.types.Store(newRegistry(nil))
	w.queue = Commands{world: w, open: true}
	w.root.commands = &w.queue
	*sealed.Open(w) = kept{w}
	return w
}

// Workers returns the world's workers. The result may be nil, which works too.
func (w *World) Workers() *Workers { return w.workers }

// Len returns the number of living entities.
func (w *World) Len() int { return w.alive }

// Alive reports whether e has been spawned and not despawned. Queued changes
// do not count until they take effect.
func (w *World) Alive(e Entity) bool { return w.locate(e) != nowhere }

// At returns the living entity that has an [Entity.Index], or the zero Entity.
func (w *World) At(index uint32) Entity {
	if int(index) >= len(w.records) || w.records[index].place == nowhere {
		return Entity{}
	}
	return Entity{index, w.records[index].generation}
}

// Spawn creates an entity from a template, which may be nil. The values
// (components, tags or the results of [Share]) override or add to the
// template's. Spawn panics on a value that it cannot store, such as nil or an
// invalid shared value.
//
// Inside a loop the entity comes alive when the loop ends. Until then it can
// be stored, and further changes to it are queued behind the spawn.
func (w *World) Spawn(t *Template, values ...any) Entity {
	w.mustBeThawed("Spawn")
	w.queue.Spawn(t, values...)
	e := w.reserve()
	w.queue.ops[len(w.queue.ops)-1].entity = e
	w.settle()
	return e
}

// SpawnBatch creates n entities from a template, which may be nil. If init is
// not nil it is called for each of them, before any add-observer, and can set
// their components. Inside a loop all of this happens when the loop ends.
func (w *World) SpawnBatch(t *Template, n int, init func(i int, e Entity)) {
	w.mustBeThawed("SpawnBatch")
	w.queue.SpawnBatch(t, n, init)
	w.settle()
}

// Despawn destroys entities. Those that are already dead are skipped.
func (w *World) Despawn(es ...Entity) {
	w.mustBeThawed("Despawn")
	if w.loops > 0 {
		w.queue.Despawn(es...)
		return
	}
	// Bypassing the queue keeps one large batch from growing it for good.
	w.enter()
	defer w.leave()
	for _, e := range es {
		w.despawn(e)
	}
}

func (w *World) locate(e Entity) place {
	if int(e.index) < len(w.records) {
		if r := w.records[e.index]; r.generation == e.generation {
			return r.place
		}
	}
	return nowhere
}

// expects reports whether e is alive or waiting in the queue to be spawned.
func (w *World) expects(e Entity) bool {
	return int(e.index) < len(w.records) && w.records[e.index].generation == e.generation && !e.IsZero()
}

// reserve returns a new id, which is stored nowhere yet.
func (w *World) reserve() Entity {
	if n := len(w.free); n > 0 {
		index := w.free[n-1]
		w.free = w.free[:n-1]
		return Entity{index, w.records[index].generation}
	}
	if uint64(len(w.records)) > math.MaxUint32 {
		panic("ecs: out of entity ids")
	}
	w.records, w.origins = append(w.records, record{generation: 1}), append(w.origins, 0)
	return Entity{uint32(len(w.records) - 1), 1}
}

// release ends an id's life. An index whose generation wraps is retired, since
// it would otherwise bring old ids back to life.
func (w *World) release(e Entity) {
	next := e.generation + 1
	w.records[e.index] = record{generation: next}
	if next != 0 {
		w.free = append(w.free, e.index)
	}
}

func (w *World) mustBeThawed(what string) {
	if w.frozen {
		panic("ecs: " + what + " on the world inside ParallelChunks or a system that declares Uses;" +
			" structural changes there go through Chunk.Commands or the system's Commands")
	}
}

// enter defers structural changes until the matching leave.
func (w *World) enter() { w.loops++ }

func (w *World) leave() {
	w.loops--
	w.settle()
}

// settle carries out the queued changes, unless a loop is still under way.
func (w *World) settle() {
	if w.loops == 0 && len(w.queue.ops) > 0 {
		w.flush()
	}
}
