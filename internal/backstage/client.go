package backstage

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Learner is a program without compiled types. It knows a type by its place in the format's set.
// All calls come from Client.Update.
type Learner interface {
	// Learn comes first, with the welcome. Each of the format's types has a Go type.
	Learn(f *wire.Format)
	// Parts returns what to attach to one of the server's templates, when that first arrives.
	Parts(template string) []any
	// Changed is as for client.OnChange.
	Changed(e ecs.Entity, typ int)
	// Event returns where to decode an event to.
	Event(typ int, source ecs.Entity, time float64) unsafe.Pointer
}

// Untyped is what a client does for a Learner, once that has learnt the types.
type Untyped interface {
	// Send is client.Send.
	Send(typ int, command unsafe.Pointer) (uint64, error)
	// SetInput and SendInput are those of package client.
	SetInput(input unsafe.Pointer) error
	SendInput(input unsafe.Pointer) error
	// Hero returns the entity that the player controls, or the zero Entity.
	Hero() ecs.Entity
}

// Teach takes a *client.Client that has no schema and has not been updated. Package client sets it when it is loaded.
var Teach func(client any, l Learner) Untyped
