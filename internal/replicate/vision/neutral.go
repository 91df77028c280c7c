package vision

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
)

// neutral is a team that sees what all of some sides see.
type neutral struct {
	team  audience.Team
	sides audience.Teams
}

// SetNeutral gives a team what all of some sides see, in place of any earlier one. With no sides, there is none.
func (f *Fog) SetNeutral(team audience.Team, sides audience.Teams) { f.neutral = neutral{team, sides} }

// share adds the neutral team to those that see something, if all the sides are among those that know of it.
func (n *neutral) share(seen *audience.Teams, knowing audience.Teams) {
	if none := (audience.Teams{}); n.sides != none && n.sides.Without(knowing) == none {
		seen.Add(n.team)
	}
}

func (f *Fog) shareWithNeutral() {
	if f.neutral.sides == (audience.Teams{}) {
		return
	}
	f.covered.Chunks(func(c *ecs.Chunk, seen []audience.Seen) {
		teams := ecs.Column[audience.Team](c)
		for i := range seen {
			knowing := seen[i].By
			if teams != nil {
				knowing.Add(teams[i])
			}
			f.neutral.share(&seen[i].By, knowing)
		}
	})
}
