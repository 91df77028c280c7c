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

// Generation tells e from the other entities that have had its index.
func (e Entity) Generation() uint32 { return e.generation }

// EntityOf returns the entity with an index and a generation. Both outlast a save and its restore.
func EntityOf(index, generation uint32) Entity { return Entity{index, generation} }

// String returns the index and the generation, as in "12v3".
func (e Entity) String() string {
	if e.IsZero() {
		return "none"
	}
	return fmt.Sprintf("%dv%d", e.index, e.generation)
}

// entitySet holds a generation by index, so an entity ousts an earlier owner of
// its index. Unlike a map, it never allocates once it has grown to size.
type entitySet []uint32

func (s entitySet) has(e Entity) bool {
	return int(e.index) < len(s) && s[e.index] == e.generation && !e.IsZero()
}

func (s *entitySet) add(e Entity) {
	for int(e.index) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[e.index] = e.generation
}

func (s entitySet) remove(e Entity) {
	if s.has(e) {
		s[e.index] = 0
	}
}
