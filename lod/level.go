package lod

import "github.com/dunlin-net/dunlin/ecs"

// Level stands for one of the tags High, Medium, Low and Off, where a value is needed.
type Level uint8

// The levels, from near to far.
const (
	LevelHigh Level = iota
	LevelMedium
	LevelLow
	LevelOff
)

// String returns the name of the level's tag.
func (l Level) String() string {
	return [...]string{"High", "Medium", "Low", "Off", "unknown"}[min(l, LevelOff+1)]
}

// Tags reads and sets the level tags of one world's entities. It is as safe to share as that world.
type Tags struct {
	world *ecs.World
	ids   [LevelOff + 1]ecs.ID
}

// NewTags returns the tags of a world.
func NewTags(w *ecs.World) *Tags {
	return &Tags{w, [...]ecs.ID{ecs.IDOf[High](w), ecs.IDOf[Medium](w), ecs.IDOf[Low](w), ecs.IDOf[Off](w)}}
}

// Of returns an entity's level, which is LevelOff if it has no tag.
func (t *Tags) Of(e ecs.Entity) Level {
	level := LevelHigh
	for level < LevelOff && t.world.Pointer(e, t.ids[level]) == nil {
		level++
	}
	return level
}

// OfChunk returns the level of all the entities of a chunk.
func (t *Tags) OfChunk(c *ecs.Chunk) Level { return t.Of(c.Entities()[0]) }

// Set gives an entity a level's tag in place of those that it has. This is a structural
// change, so inside a loop call it at most once for an entity.
func (t *Tags) Set(e ecs.Entity, level Level) {
	for other, id := range t.ids {
		if Level(other) != level && t.world.Pointer(e, id) != nil {
			t.world.RemoveID(e, id)
		}
	}
	t.world.AddID(e, t.ids[level])
}
