package lod

import "github.com/dunlin-net/dunlin/ecs"

// Tagged is a trait for entities that carry the level of their nearest viewer as one of
// the tags High, Medium, Low and Off, so that queries can skip or slow those that nobody
// is near. A server sets the tag at the end of each step. No built-in system reads it.
type Tagged struct{}

// Build implements ecs.Trait.
func (t Tagged) Build(b *ecs.Builder) { b.Add(t, Off{}) }

// The tags of the levels.
type (
	// High is the first band.
	High struct{}
	// Medium is the second band.
	Medium struct{}
	// Low is any further band.
	Low struct{}
	// Off is outside every view.
	Off struct{}
)
