// Package lod describes levels of detail: how much an entity gets at each distance
// from a viewer.
//
// On the network, a server's [Band] list sets how exact and how frequent updates are, and [Importance]
// who goes first when not all can. In a world, the tags [High], [Medium], [Low] and [Off] let queries
// tell near from far: a server sets them on what is [Tagged], and package represent on what it draws.
// docs/reference/views.md is the manual. All types but [Tags] are plain values.
package lod

import (
	"time"
)

// Band is one level of detail on the network. It reaches from its own distance to
// that of the next band; the last one reaches to the edge of the view.
type Band struct {
	// From is the distance from the center of the view at which the band begins. The first band's is 0.
	// It is infinite for a band that is only for views with a resolution, or for what a cap moves down.
	From float64
	// Tolerance is how far the published motion may be from the truth.
	Tolerance float64
	// Interval is the least time between updates: how often motion is checked, and how long
	// changed fields are gathered. Zero means every tick.
	Interval time.Duration
	// Max is how many entities one view may have in this band, rounded up to whole pages of
	// at most 64. The farthest of the others move down a band, or out of the last.
	// Zero means no limit.
	Max int
}

// ThreeBands returns High, Medium and Low bands that suit people on foot, in
// metres: 10 cm up to 30 m, 30 cm up to 70 m, and 1 m beyond.
func ThreeBands() []Band {
	return []Band{
		{Tolerance: 0.1},
		{From: 30, Tolerance: 0.3, Interval: 100 * time.Millisecond},
		{From: 70, Tolerance: 1, Interval: 250 * time.Millisecond},
	}
}

// Importance is a component that decides who goes first when a cap or a budget
// cannot serve all. Each step counts as being four times as near.
type Importance int8

// The degrees of importance. An entity without the component is Normal.
const (
	Minor Importance = iota - 1
	Normal
	Major
	Critical
)

// AlwaysRelevant is a tag for entities that are in every player's view, in the
// nearest band, wherever they are. So are those without a position.
type AlwaysRelevant struct{}
