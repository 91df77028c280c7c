package main

import (
	"errors"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

const (
	startCredits, mostCredits = 400, 5000
	creditsPerSecond          = 10
)

// game is one match. Each side has the team and the owner of its own index, 0 or 1.
type game struct {
	server   *server.Server
	world    *ecs.World
	ground   *nav.Map
	steering *steer.Steering
	tactics  *tactics.Tactics
	kinds    map[string]*ecs.Template
	// sides are the entities that have a Side.
	sides [2]ecs.Entity

	living *ecs.Query2[Health, audience.Team]
	shells *ecs.Query1[shell]
	// pace is the speed of the game while it is not paused.
	pace float64
	// onEnd is called when a base has fallen.
	onEnd func()
}

// setUp puts the rules on a server. The match then needs either deploy, or a save.
func setUp(s *server.Server, level *nav.Level) (g *game, err error) {
	w := s.World()
	g = &game{server: s, world: w, pace: 1, onEnd: func() {}}
	g.living, g.shells = ecs.NewQuery2[Health, audience.Team](w), ecs.NewQuery1[shell](w)
	if g.ground, err = nav.NewMap(level); err != nil {
		return nil, err
	}
	for name, speeds := range classes {
		err = errors.Join(err, g.ground.Define(name, speeds))
	}
	if err = errors.Join(err, s.SetFog(fog.Options{Level: g.ground})); err != nil {
		return nil, err
	}
	if g.steering, err = steer.New(w, s.Systems(), &steer.Options{Map: g.ground}); err != nil {
		return nil, err
	}
	if g.tactics, err = tactics.New(w, s.Systems(), g.steering, nil); err != nil {
		return nil, err
	}
	if g.kinds, err = defineKinds(s); err != nil {
		return nil, err
	}
	if g.kinds["side"], err = s.Define("side", Side{Yours: true, Credits: startCredits}); err != nil {
		return nil, err
	}
	save.Keep(s, "sides", &g.sides)

	s.OnJoin(g.seat)
	server.Handle(s, g.order)
	server.Handle(s, g.buy)
	return g, errors.Join(
		s.Systems().Add(ecs.System{Name: "harm", After: []string{tactics.FightSystem}, Run: g.harm}),
		s.Systems().Add(ecs.System{Name: "sides", Run: g.runSides}),
	)
}

// deploy starts a new match, which waits for its first player.
func (g *game) deploy() error {
	for i := range g.sides {
		g.sides[i] = g.world.Spawn(g.kinds["side"], audience.Team(i), audience.Owner(i))
		g.side(i).Base = g.spawn("base", i, ahead(i, 0, 0))
		g.spawn("tower", i, ahead(i, 10, 10))
		for n, kind := range []string{"wall", "wall", "gate", "gate", "wall", "wall"} {
			g.spawn(kind, i, ahead(i, 34, float64(cell*n-10)))
		}
		for n := range 24 {
			g.spawn("infantry", i, ahead(i, float64(16+2*(n/8)), float64(2*(n%8)-7)))
		}
		for n := range 4 {
			g.spawn("tank", i, ahead(i, 26, float64(5*n)-7.5))
		}
		g.spawn("artillery", i, ahead(i, 10, -3))
		g.spawn("artillery", i, ahead(i, 10, 3))
		g.spawn("truck", i, ahead(i, 17, -13))
	}
	g.server.Advance() // so that the fog is there in the pause
	return g.server.SetSpeed(0)
}

func (g *game) side(i int) *Side { return ecs.Get[Side](g.world, g.sides[i]) }

func (g *game) over() bool { return g.side(0).Beaten || g.side(1).Beaten }

// player returns who leads a side, or nil if the computer does.
func (g *game) player(side int) *server.Player {
	for _, p := range g.server.Players() {
		if p.Data == side {
			return p
		}
	}
	return nil
}

// seat gives a player the side that it has led before, or else one that nobody has, or else any that is free.
func (g *game) seat(p *server.Player) error {
	for _, wanted := range []func(audience.Owner) bool{
		func(last audience.Owner) bool { return last == p.Self() },
		func(last audience.Owner) bool { return last == 0 },
		func(audience.Owner) bool { return true },
	} {
		for i := range g.sides {
			if g.player(i) != nil || !wanted(g.side(i).Commander) {
				continue
			}
			first := g.side(0).Commander == 0 && g.side(1).Commander == 0
			p.Data, g.side(i).Commander = i, p.Self()
			p.Join(audience.Team(i), audience.Owner(i))
			p.See(server.View{Radius: 1000})
			if first {
				return g.server.SetSpeed(g.pace)
			}
			return nil
		}
	}
	return errors.New("both sides have a player")
}

// runSides pays the sides, and has the computer lead one that is without a player.
func (g *game) runSides(t ecs.Time) {
	if t.Tick%int64(g.server.Options().TickRate) != 0 {
		return
	}
	for i := range g.sides {
		side := g.side(i)
		side.Human, side.Credits = g.player(i) != nil, min(side.Credits+creditsPerSecond, mostCredits)
		switch p := g.player(i); {
		case p != nil && g.over():
			p.Join(audience.Team(1 - i)) // the fog lifts
		case p == nil && !g.over() && g.player(1-i) != nil:
			g.lead(i, int(t.Now))
		}
	}
}
