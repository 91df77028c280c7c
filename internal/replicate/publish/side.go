package publish

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// side is a copy of an entity's published facts, if they are no more than whose it is. Those in the store are far apart and cold.
type side struct {
	owner             audience.Owner
	team              audience.Team
	hasOwner, hasTeam bool
}

// detectSides is detectAccess for a chunk that has no secrets. One of the columns may be nil.
func (w *worker) detectSides(rs []replica, owners []audience.Owner, teams []audience.Team) {
	w.sawSides = true
	now := side{hasOwner: owners != nil, hasTeam: teams != nil}
	for i := range rs {
		if owners != nil {
			now.owner = owners[i]
		}
		if teams != nil {
			now.team = teams[i]
		}
		if id := rs[i].id; int(id) >= len(w.sides) || w.sides[id] != now {
			facts := page.Facts{Owner: now.owner, Team: now.team, HasOwner: now.hasOwner, HasTeam: now.hasTeam}
			w.setFacts(&rs[i], &facts)
			w.noteSide(id, &facts)
		}
	}
}

// noteSide takes the facts that an entity has in the store.
func (p *Publisher) noteSide(id uint32, facts *page.Facts) {
	switch {
	case int(id) >= len(p.sides):
	case facts.Secret || facts.Remembered:
		p.sides[id] = side{}
	default:
		p.sides[id] = side{facts.Owner, facts.Team, facts.HasOwner, facts.HasTeam}
	}
}

// growSides makes room for every id, once any entity has had a side.
func (p *Publisher) growSides() {
	if slices.ContainsFunc(p.workers, func(w *worker) bool { return w.sawSides }) {
		for len(p.sides) < len(p.Store.Entities) {
			p.sides = page.Append(p.sides, side{})
		}
	}
}
