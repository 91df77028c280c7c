package dunlintest_test

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
)

// model is the rules of secrecy as the manual states them, written apart from the server's.
type model struct {
	world  *ecs.World
	hidden map[ecs.Entity]map[audience.Audience]bool // false is revealed
	grants map[ecs.Entity]map[grant]bool
}

type grant struct {
	fields string
	to     audience.Audience
}

func newModel(w *ecs.World) model {
	return model{w, map[ecs.Entity]map[audience.Audience]bool{}, map[ecs.Entity]map[grant]bool{}}
}

// hide hides, reveals or resets, for how 0, 1 or 2.
func (m *model) hide(s *server.Server, e ecs.Entity, a audience.Audience, how int) {
	[]func(ecs.Entity, audience.Audience){s.Hide, s.Reveal, s.ResetSight}[how](e, a)
	if m.hidden[e] == nil {
		m.hidden[e] = map[audience.Audience]bool{}
	}
	if m.hidden[e][a] = how == 0; how == 2 {
		delete(m.hidden[e], a)
	}
}

func (m *model) grant(s *server.Server, e ecs.Entity, fields string, to audience.Audience, holds bool) {
	if holds {
		s.Grant(e, fields, to)
	} else {
		s.Revoke(e, fields, to)
	}
	if m.grants[e] == nil {
		m.grants[e] = map[grant]bool{}
	}
	m.grants[e][grant{fields, to}] = holds
}

func (m *model) may(p *server.Player, e ecs.Entity, fields string) bool {
	if p.In(audience.Spectators) {
		return true
	}
	owner, team := ecs.Get[audience.Owner](m.world, e), ecs.Get[audience.Team](m.world, e)
	owns := owner != nil && p.In(*owner)
	sides := owns || team != nil && p.In(*team)
	if !sides && !m.othersSee(p, e) {
		return false
	}
	for g, holds := range m.grants[e] {
		if holds && g.fields == fields && p.In(g.to) {
			return true
		}
	}
	return fields == "" || fields == "owner" && owns || fields == "team" && sides || p.In(audience.Group(fields))
}

func (m *model) othersSee(p *server.Player, e ecs.Entity) bool {
	hidden := false
	for a, hides := range m.hidden[e] {
		if p.In(a) && !hides {
			return true
		}
		hidden = hidden || p.In(a)
	}
	if hidden {
		return false
	}
	if seen := ecs.Get[audience.Seen](m.world, e); seen != nil {
		for team := range audience.Team(teams) {
			if seen.By.Has(team) && p.In(team) {
				return true
			}
		}
		return false
	}
	return !ecs.Has[audience.Secret](m.world, e)
}
