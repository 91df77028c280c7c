package ecs

import "fmt"

// Entity names one thing in a [World]. It is a plain comparable value, safe to
// copy and share. The zero Entity means none and is never alive, and an Entity
// that was despawned never comes alive again.
type Entity struct {
	index      uint32
	generation uint32
}

// IsZero reports whether e is the zero Entity.
func (e Entity) IsZero() bool { return e == Entity{} }

// Index returns a small number that no other living entity of the same world
// has, for use in side tables. It is given out again after a despawn.
func (e Entity) Index() uint32 { return e.index }

// String returns the index and the generation, as in "12v3".
func (e Entity) String() string {
	if e.IsZero() {
		return "none"
	}
	return fmt.Sprintf("%dv%d", e.index, e.generation)
}
