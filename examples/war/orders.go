package main

import (
	"errors"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// mostPieces is how many units and buildings a side may have.
const mostPieces = 450

func (g *game) order(p *server.Player, o Order) (err error) {
	// Some may have fallen, or got on a truck, while the order was on its way.
	units := slices.DeleteFunc(o.Units, func(e ecs.Entity) bool { return !p.Owns(e) || ecs.Has[motion.Attached](g.world, e) })
	how := &steer.Order{Queue: o.Queue, Shape: o.Shape, Together: true, Spacing: 3, Heights: []float64{o.To.Z}}
	switch o.Verb {
	case "move":
		_, err = g.steering.Move(units, o.To.XY(), how)
	case "attack":
		_, err = g.tactics.AttackMove(units, o.To.XY(), how)
	case "target":
		err = g.target(p, units, o.Target, &steer.Order{Queue: o.Queue})
	case "hold":
		g.steering.Hold(units...)
	case "stop":
		g.steering.Stop(units...)
	case "unload":
		for _, truck := range units {
			g.tactics.Unload(truck)
		}
	}
	return err
}

func (g *game) target(p *server.Player, units []ecs.Entity, target ecs.Entity, how *steer.Order) (err error) {
	memory, remembered := p.Recall(target)
	switch {
	case remembered: // it may be gone by now, which the player must not learn from here
		how.Heights = []float64{memory.At.Z}
		_, err = g.tactics.AttackMove(units, memory.At.XY(), how)
	case p.Owns(target):
		men := slices.DeleteFunc(units, func(e ecs.Entity) bool { return !ecs.Has[steer.Walker](g.world, e) })
		_, err = g.tactics.Board(men, target, how)
	case ecs.Has[Health](g.world, target):
		err = g.tactics.Attack(units, target, how)
	default:
		err = errors.New("that target is gone")
	}
	return err
}

func (g *game) buy(p *server.Player, m Make) error { return g.make(p.Data.(int), m) }

func (g *game) make(side int, m Make) error {
	ware, known := wares[m.Kind]
	switch {
	case !known || g.over():
		return errors.New("that is not for sale")
	case g.side(side).Credits < ware.Cost:
		return errors.New("you lack the credits")
	case len(g.pieces(side)) >= mostPieces:
		return errors.New("your army cannot grow any more")
	}
	at, err := ahead(side, 8, 0), error(nil)
	if ware.Units == 0 {
		at, err = g.site(side, m.At)
	}
	if err != nil || m.Trial {
		return err
	}
	g.side(side).Credits -= ware.Cost
	var made []ecs.Entity
	for i := range max(1, ware.Units) {
		made = append(made, g.spawn(m.Kind, side, at.Add(geom.V(0, float64(i)))))
	}
	_, err = g.tactics.AttackMove(made, ahead(side, 20, 0).XY(), nil)
	return err
}

// site returns the middle of the square at a place, if a side may build there.
func (g *game) site(side int, near geom.Vec3) (geom.Vec3, error) {
	middle := func(v float64) float64 { return (math.Floor(v/cell) + 0.5) * cell }
	at := geom.Vec3{X: middle(near.X), Y: middle(near.Y), Z: near.Z}
	at.Z = g.ground.Terrain().Mesh.HeightAt(nav.At(at))
	// Sight comes first, or refusals would be a way to search the fog.
	if !g.server.SeenBy(at).Has(audience.Team(side)) {
		return at, errors.New("you can build only within sight")
	}
	site := plot.Site(at, 0)
	site.Kinds = []string{nav.DefaultKind, "road"}
	if fits, err := g.ground.Fits(site); !fits {
		return at, errors.Join(err, errors.New("a building needs firm, free ground"))
	}
	return at, nil
}

func (g *game) spawn(kind string, side int, at geom.Vec3) ecs.Entity {
	facing := motion.Heading{Angle: math.Pi * float64(side)}
	return g.server.Spawn(g.kinds[kind], at, audience.Team(side), audience.Owner(side), facing)
}

// pieces returns a side's units and buildings.
func (g *game) pieces(side int) (all []ecs.Entity) {
	g.living.Each(func(e ecs.Entity, _ *Health, team *audience.Team) {
		if int(*team) == side {
			all = append(all, e)
		}
	})
	return all
}
