package main

import (
	"errors"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

// Soldier is a component: a plain struct that an entity holds.
type Soldier struct {
	Health uint8
	// Mine is sent to the soldier's owner alone, so it is false for everyone else.
	Mine bool `net:"to=owner"`
}

// March is a command, which goes from a client to the server.
type March struct {
	Soldiers []ecs.Entity `net:"len=100"`
	To       geom.Vec2
}

// Schema lists what crosses the network. Positions and headings always do.
var Schema = schema.Must(schema.Component[Soldier](), schema.Command[March](), fog.Tiles())

func setUp(s *server.Server) error {
	world := s.World()
	ground := must(nav.NewMap(must(field.Level())))
	if err := s.SetFog(fog.Options{Level: ground}); err != nil {
		return err
	}
	steering := must(steer.New(world, s.Systems(), &steer.Options{Map: ground}))
	fighting := must(tactics.New(world, s.Systems(), steering, nil))

	soldier := must(s.Define("soldier",
		Soldier{Health: 100, Mine: true},
		steer.Walker{MaxSpeed: 6, Accel: 20, Radius: 0.7},
		steer.Separate{},
		motion.Heading{},
		fog.Sight{Radius: 22},
		tactics.Weapon{Range: 10, Reload: 1, Chase: 6},
		tactics.Target{},
	))
	raise := func(count int, at geom.Vec3, loyalties ...any) (army []ecs.Entity) {
		for i := range count {
			army = append(army, s.Spawn(soldier, at.Add(geom.V(float64(i%5*2), float64(i/5*2))), loyalties...))
		}
		return army
	}
	raise(10, geom.Vec3{X: 56, Y: 44, Z: 4}, audience.Team(2)) // bandits hold the hill

	s.OnJoin(func(p *server.Player) error {
		owner, team := audience.Owner(p.ID()), audience.Team((p.ID()+1)%2)
		p.Join(owner, team)
		p.See(server.View{Radius: 200})
		p.Data = raise(30, camps[team], owner, team)
		return nil
	})
	s.OnLeave(func(p *server.Player, _ server.Departure) { world.Despawn(p.Data.([]ecs.Entity)...) })

	server.Handle(s, func(p *server.Player, order March) error {
		for _, e := range order.Soldiers {
			if world.Alive(e) && !p.Owns(e) {
				return errors.New("that is not your soldier")
			}
		}
		_, err := fighting.AttackMove(order.Soldiers, order.To, nil)
		return err
	})

	return s.Systems().Add(ecs.System{Name: "wound", After: []string{tactics.FightSystem}, Run: func(ecs.Time) {
		for _, shot := range fighting.Shots() {
			target := ecs.Get[Soldier](world, shot.Target)
			if target == nil {
				continue // an earlier shot of this tick has felled it
			}
			if target.Health -= 10; target.Health == 0 {
				world.Despawn(shot.Target)
			}
		}
	}})
}
