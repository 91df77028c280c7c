// Package evolve makes pairs of Go types that differ as two builds of a game may, for tests of clients
// that meet another schema. It also says what each value of one should become in the other.
//
// It shares no code with the codec. It follows each field by an identity of its own, so it does not go by names either.
package evolve

import (
	"math/rand/v2"
	"reflect"
)

// Build is one struct type, with net tags. It holds no entity, rotation or own encoding.
type Build struct {
	Go   reflect.Type
	root *model
}

// Pair returns a random type, and the one that some random edits make of it. They never conflict.
// Fields are added, removed, moved and renamed, and their Go types, ranges, steps, enums and lengths change, at any depth.
func Pair(random *rand.Rand) (older, newer Build) {
	m := maker{random: random}
	before := m.structure(0)
	after := before.clone()
	for range 1 + random.IntN(8) {
		m.edit(after)
	}
	return Build{before.goType(), before}, Build{after.goType(), after}
}

// Random returns a pointer to a new value that is within the build's declaration.
func (b Build) Random(random *rand.Rand) reflect.Value {
	value := reflect.New(b.Go)
	b.root.fill(random, value.Elem())
	return value
}

// Direction is the way that a value goes.
type Direction bool

// A client takes whatever its Go types hold, and a server only what it has declared.
const (
	ToClient Direction = false
	ToServer Direction = true
)

// Receive returns a pointer to what the build should make of a pointer to a value of another.
// clamped says whether the client should report that.
func (b Build) Receive(from Build, value reflect.Value, way Direction) (result reflect.Value, clamped bool) {
	o := oracle{way: way}
	result = reflect.New(b.Go)
	o.convert(b.root, result.Elem(), from.root, value.Elem())
	return result, o.clamped
}
