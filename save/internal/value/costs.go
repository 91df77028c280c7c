package value

import (
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/motion"
)

// These are the bytes of memory that a Decoder reserves, and that an Encoder counts ahead.
const (
	// planCost is for the plan of a type, and for each of its fields.
	planCost = 256
	// objectEntryCost is for each object in a file, and objectCost for one that is read.
	objectEntryCost = 24
	objectCost      = 128
	// opaqueCost is for each byte that UnmarshalBinary gets.
	opaqueCost = 2
	// legCost is for each leg of a route, beside the list that it is first read into.
	legCost = 2 * unsafe.Sizeof(motion.Leg{})
	// spareSlots stands for the room that even an empty map has.
	spareSlots = 6
)

// slotCost is for each item of a map, which has up to half its slots free.
func slotCost(t reflect.Type) uintptr { return 2 * (t.Key().Size() + t.Elem().Size() + 8) }
