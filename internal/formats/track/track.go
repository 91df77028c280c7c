// Package track reads recordings of moving entities: tables of a time, an id and a
// position in metres or degrees, in the many forms in which people save and publish them.
// What is ambiguous or broken is refused with its file, line and cause.
// docs/reference/recordings.md describes the format.
package track

import (
	"sort"

	"github.com/dunlin-net/dunlin/geom"
)

// Recording is the motion of a set of entities, in seconds and metres.
// It is safe to share as long as nobody changes it.
type Recording struct {
	// Tracks holds at least one track, by start time, then by first appearance in the file.
	Tracks []Track
	// Duration is the time of the latest row. The earliest is at 0.
	Duration float64
	// Min and Max are the corners of the box round all points.
	Min, Max geom.Vec3
	// Notes tells the user what was chosen or mended in reading. A plain file has none.
	Notes []string
}

// Track is the motion of one entity. It is safe to share as long as nobody changes it.
type Track struct {
	// ID is the entity's id as the file spells it, without quotes and padding.
	ID string
	// Times is never empty and strictly increasing.
	Times []float64
	// Points holds the position at each of Times.
	Points []geom.Vec3
}

// Start returns the time of the first row.
func (t *Track) Start() float64 { return t.Times[0] }

// End returns the time of the last row.
func (t *Track) End() float64 { return t.Times[len(t.Times)-1] }

// At returns the position at a time: linear between rows, clamped at the ends.
func (t *Track) At(time float64) geom.Vec3 {
	next := sort.Search(len(t.Times), func(i int) bool { return t.Times[i] > time })
	switch next {
	case 0:
		return t.Points[0]
	case len(t.Times):
		return t.Points[next-1]
	}
	from, to := t.Times[next-1], t.Times[next]
	return t.Points[next-1].Lerp(t.Points[next], (time-from)/(to-from))
}
