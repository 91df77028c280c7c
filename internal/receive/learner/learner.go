// Package learner is how the C interface uses a client: with types that it learns from the server.
package learner

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Learner is a program without compiled types. It knows a type by its place in the format's set.
// It is sealed in the options of a client that has no schema.
type Learner interface {
	// Attach is called by client.New.
	Attach(client Untyped)
	// Learn comes with the welcome. It and the calls below come from Client.Update. Each of the format's types has a Go type.
	Learn(f *wire.Format)
	// Parts returns what to attach to one of the server's templates, when that first arrives.
	Parts(template string) []any
	// Changed is as for client.OnChange.
	Changed(e ecs.Entity, typ int)
	// Item is as for client.OnItem, for the types given to WatchItems. Changed follows the last item of a component.
	Item(e ecs.Entity, typ int, change codec.ItemChange)
	// Event returns where to decode an event to.
	Event(typ int, source ecs.Entity, time float64) unsafe.Pointer
}

// Untyped is what a client does for a Learner, once that has learnt the types.
type Untyped interface {
	// Send is client.Send.
	Send(typ int, command unsafe.Pointer) (uint64, error)
	// SendUnknown sends a command that the server lacks, so that it is refused in its turn.
	SendUnknown(name string) (uint64, error)
	// WatchItems has the learner told which items of a component change. Call it once for a type.
	WatchItems(typ int)
	// SetInput and SendInput are those of package client.
	SetInput(input unsafe.Pointer) error
	SendInput(input unsafe.Pointer) error
	// Hero returns the entity that the player controls, or the zero Entity.
	Hero() ecs.Entity
}
