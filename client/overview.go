package client

import (
	"iter"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Count is how many entities of one team, or of none, are in one square of the world. It is a plain value.
type Count struct {
	// Min is the square's corner with the least coordinates.
	Min     geom.Vec2
	Side    float64
	Team    audience.Team
	HasTeam bool
	N       int
}

// Overview yields the counts of all that the player may see, in view or not, for a minimap.
// There are none unless the server has Options.OverviewCell.
func (c *Client) Overview() iter.Seq[Count] {
	return func(yield func(Count) bool) {
		if c.mirror == nil {
			return
		}
		side := c.mirror.Overview.Side
		for _, n := range c.mirror.Overview.Counts {
			corner := geom.Vec2{X: float64(n.X), Y: float64(n.Y)}.Scale(side)
			if !yield(Count{corner, side, audience.Team(max(n.Team, 0)), n.Team != wire.NoTeam, n.N}) {
				return
			}
		}
	}
}
