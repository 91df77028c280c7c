// Package keep is the side of an ecs.World that saves are built on, which is not public API.
// Package ecs imports it, so it names none of that package's types: an id is an ecs.ID, and a
// template is an *ecs.Template, which may be nil.
package keep

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/base/sealed"
)

// Of takes an *ecs.World, or an *ecs.Builder for the world that it builds in.
func Of(holder sealed.Holder[World]) World { return *sealed.Open(holder) }

// World belongs to the goroutine of its ecs.World.
type World interface {
	// Types returns all the types that the world knows, in order of id.
	Types() []Type
	// Declare makes types part of the world's set-up, as those of a template are.
	Declare(types ...reflect.Type)
	// Omit leaves types out of saves. A restored entity gets its template's values of them.
	Omit(types ...reflect.Type)

	// Keep adds a keeper, in place of any other of the same name.
	Keep(k Keeper)
	// Keepers returns them in the order added. The slice must not be changed.
	Keepers() []Keeper

	// Parts returns the ids of a template's parts, in order.
	Parts(template any) []uint32
	// CopyDefault overwrites dst with a template's value of a type, if it has one, as a new entity would get it.
	CopyDefault(template any, id uint32, dst unsafe.Pointer)

	// Generations returns, by index, the generation of the entity that has it or will have it
	// next. It is 0 for an index that is used up. Inside a loop the world may be halfway
	// through a change, and the result is an error.
	Generations() ([]uint32, error)
	// Restore fills a world that has never had an entity. Each gets the very id that it had, so
	// references hold, wherever they are kept, and those to dead entities stay dead.
	//
	// When all are there it calls placed, and then the add-observers, type by type. After an error,
	// nothing has changed.
	Restore(generations []uint32, batches []Batch, placed func()) error
}

// Type is what a world knows about a type.
type Type struct {
	ID   uint32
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

// Batch is entities to restore that have the same template, types and shared values.
type Batch struct {
	// Template gives them each of its parts that is not in Values or Without.
	Template any
	Without  []uint32
	// Indexes are those of the entities.
	Indexes []uint32
	Values  []Values
}

// Values is one type of a Batch: an array with an item for each entity, or one shared value.
type Values struct {
	ID     uint32
	Shared bool
	First  unsafe.Pointer
}

// Place returns where in Values a type is, or −1.
func (b *Batch) Place(id uint32) int {
	return slices.IndexFunc(b.Values, func(v Values) bool { return v.ID == id })
}

// Inherits reports whether the entities get a type from their template, should that have it.
func (b *Batch) Inherits(id uint32) bool { return b.Place(id) < 0 && !slices.Contains(b.Without, id) }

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

// ReserveFactor bounds what a Keeper's Load may reserve: so many times the memory of the slices,
// maps and strings in its state. A save is written so that it opens within that.
const ReserveFactor = 16

// Costly is the state of a Keeper whose Load may reserve more than ReserveFactor allows for.
type Costly interface {
	// Reserves returns how many bytes more.
	Reserves() int64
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
