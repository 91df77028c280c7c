package game

import (
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

const (
	fortRadius = 13
	maxForts   = 8
	// fortSeconds is the least time between two forts of one side.
	fortSeconds = 2
)

// These are shown to the player.
var (
	errNoFleet  = errors.New("you command no fleet")
	errForeign  = errors.New("that ship is not yours")
	errNoShips  = errors.New("none of those ships is afloat")
	errTooSoon  = errors.New("the masons are still busy with the last fort")
	errUnseen   = errors.New("a fort must be within sight of your fleet")
	errAshore   = errors.New("a fort must stand in the water")
	errCrowded  = errors.New("that is too near a fort or a harbour")
	errNameless = errors.New("a name needs at least one visible character")
)

type fort struct {
	entity   ecs.Entity
	obstacle nav.Obstacle
}

// commanded returns the side of which a player is the captain.
func (g *Game) commanded(p *server.Player) (*side, error) {
	for _, s := range g.sides {
		if s.captain == p {
			return s, nil
		}
	}
	return nil, errNoFleet
}

func (g *Game) move(p *server.Player, m Move) error {
	if _, err := g.commanded(p); err != nil {
		return err
	}
	var ships []ecs.Entity
	for _, e := range m.Ships {
		switch {
		case !g.world.Alive(e): // it sank while the order was on its way
		case !p.Owns(e):
			return errForeign
		case ecs.Has[steer.Ship](g.world, e) && !slices.Contains(ships, e):
			ships = append(ships, e)
		}
	}
	if len(ships) == 0 {
		return errNoShips
	}
	_, err := g.steering.Move(ships, m.To, &steer.Order{Queue: m.Queue, Spacing: spacing})
	return err
}

func (g *Game) build(p *server.Player, b Build) error {
	s, err := g.commanded(p)
	if err != nil {
		return err
	}
	if err := g.checkSite(s, b.At); err != nil {
		return err
	}
	obstacle, err := g.sea.Add(hexagon(b.At, fortRadius))
	if err != nil {
		return err
	}
	if len(s.forts) == maxForts {
		g.destroy(s, s.forts[0].entity)
	}
	e := g.server.Spawn(s.fort, b.At.XYZ())
	s.forts, s.nextFort = append(s.forts, fort{e, obstacle}), g.server.Time().Now+fortSeconds
	g.pin(e)
	return nil
}

func (g *Game) survey(p *server.Player, site Survey) error {
	s, err := g.commanded(p)
	if err != nil {
		return err
	}
	return g.checkSite(s, site.At)
}

// checkSite asks about sight before it looks for neighbours, or refusals would be a way to search the fog.
func (g *Game) checkSite(s *side, at geom.Vec2) error {
	if g.server.Time().Now < s.nextFort {
		return errTooSoon
	}
	if teams := g.server.SeenBy(at.XYZ()); !teams.Has(s.team) {
		return errUnseen
	}
	if _, wet := g.sea.water.Locate(at); !wet {
		return errAshore
	}
	for _, other := range g.sides {
		overlaps := func(f fort) bool { return g.place(f.entity).Sub(at).Len() < 1.5*fortRadius }
		if g.place(other.harbour).Sub(at).Len() < 3*fortRadius || slices.ContainsFunc(other.forts, overlaps) {
			return errCrowded
		}
	}
	return nil
}

// destroy takes a side's ship or fort out of the world.
func (g *Game) destroy(s *side, e ecs.Entity) {
	if i := slices.IndexFunc(s.forts, func(f fort) bool { return f.entity == e }); i >= 0 {
		g.sea.Remove(s.forts[i].obstacle)
		s.forts = slices.Delete(s.forts, i, i+1)
	}
	g.world.Despawn(e)
}
