package e2e

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

// model is the rules of secrecy as the manual states them, written apart from the server's.
type model struct {
	world  *ecs.World
	hidden map[ecs.Entity]map[audience.Audience]bool // false is revealed
	grants map[ecs.Entity]map[grant]bool
	// sighted holds the teams that see each entity under the fog.
	sighted map[ecs.Entity]audience.Teams
	eyes    *ecs.Query2[fog.Sight, audience.Team]
	covered *ecs.Query1[fog.Covered]
}

type grant struct {
	fields string
	to     audience.Audience
}

func newModel(w *ecs.World) model {
	return model{
		world:   w,
		hidden:  map[ecs.Entity]map[audience.Audience]bool{},
		grants:  map[ecs.Entity]map[grant]bool{},
		sighted: map[ecs.Entity]audience.Teams{},
		eyes:    ecs.NewQuery2[fog.Sight, audience.Team](w),
		covered: ecs.NewQuery1[fog.Covered](w),
	}
}

// look lifts the fog by comparing every pair.
func (m *model) look(now float64) {
	type eye struct {
		at     geom.Vec2
		radius float64
		team   audience.Team
	}
	var eyes []eye
	m.eyes.Each(func(e ecs.Entity, sight *fog.Sight, team *audience.Team) {
		if at, ok := motion.Locate(m.world, e, now); ok {
			eyes = append(eyes, eye{at.XY(), sight.Radius, *team})
		}
	})
	clear(m.sighted)
	m.covered.Each(func(e ecs.Entity, _ *fog.Covered) {
		var by audience.Teams
		at, placed := motion.Locate(m.world, e, now)
		for _, eye := range eyes {
			if placed && at.XY().Sub(eye.at).Len() <= eye.radius {
				by.Add(eye.team)
			}
		}
		m.sighted[e] = by
	})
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
	seen := ecs.Get[audience.Seen](m.world, e)
	if by, covered := m.sighted[e]; covered {
		seen = &audience.Seen{By: by}
	}
	if seen != nil {
		for team := range audience.Team(teams) {
			if seen.By.Has(team) && p.In(team) {
				return true
			}
		}
		return false
	}
	return !ecs.Has[audience.Secret](m.world, e)
}
