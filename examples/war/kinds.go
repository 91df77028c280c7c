package main

import (
	"errors"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

// ware is what a player can buy: so many units, or a building. The page gets these too.
type ware struct {
	Cost, Units uint16
}

var wares = map[string]ware{
	"infantry": {Cost: 100, Units: 5}, "tank": {Cost: 150, Units: 1}, "artillery": {Cost: 200, Units: 1}, "truck": {Cost: 80, Units: 1},
	"tower": {Cost: 150}, "wall": {Cost: 10}, "gate": {Cost: 30},
}

// gun is what a weapon's shots do. With a splash, they are shells that fly in an arc.
type gun struct {
	damage uint16
	splash float64
}

// plot is the building that takes one square of the level.
var plot = tactics.Building{Half: geom.XY(cell/2, cell/2)}

func health(points uint16) Health { return Health{points, points} }

// defineKinds returns the templates, by name.
func defineKinds(s *server.Server) (kinds map[string]*ecs.Template, err error) {
	kinds = map[string]*ecs.Template{}
	define := func(name string, parts ...any) *ecs.Template {
		template, failure := s.Define(name, parts...)
		kinds[name], err = template, errors.Join(err, failure)
		return template
	}
	turret := define("turret", tactics.Turret{TurnRate: 2.5})
	howitzer := define("howitzer", tactics.Turret{TurnRate: 1})
	cupola := define("cupola", tactics.Turret{TurnRate: 3})
	define("shell", fog.Covered{}, fog.Flying{}, motion.FaceVelocity{}, shell{})

	unit := define("unit", steer.Separate{}, steer.Waypoints{}, tactics.Target{})
	vehicle := define("vehicle", unit, steer.Class{Name: "wheels"}, fog.Sight{Radius: 26})
	motor := func(speed float64) steer.Ship { return steer.Ship{MaxSpeed: speed, Accel: 8, TurnRate: 3, Radius: 1.4} }
	define("infantry", unit, health(60), steer.Class{Name: "foot"}, fog.Sight{Radius: 24},
		steer.Walker{MaxSpeed: 4, Accel: 16, Radius: 0.5}, tactics.Weapon{Range: 13, Reload: 0.8, Chase: 8}, gun{damage: 5})
	define("tank", vehicle, health(420), motor(6), steer.Role{Rank: -1},
		tactics.Weapon{Range: 18, Reload: 1.6, Chase: 6, Mobile: true}, gun{damage: 45},
		tactics.Mount{Turret: turret, Offset: geom.Vec3{Z: 1.1}})
	define("artillery", vehicle, health(160), motor(4), steer.Role{Rank: 1},
		tactics.Weapon{Range: 48, MinRange: 12, Reload: 4}, gun{damage: 60, splash: 3.5},
		tactics.Mount{Turret: howitzer, Offset: geom.Vec3{X: -0.3, Z: 0.9}})
	var seats []geom.Vec3
	for i := range 6 {
		seats = append(seats, geom.Vec3{X: 0.2 - 0.7*float64(i/2), Y: float64(i%2) - 0.5, Z: 0.8})
	}
	define("truck", vehicle, health(260), motor(9), steer.Role{Rank: 1}, tactics.Carrier{Seats: seats})

	define("base", tactics.Building{Half: geom.XY(cell, cell)}, health(3000), fog.Remembered{}, fog.Sight{Radius: 34}, tactics.Target{})
	define("tower", plot, health(700), fog.Remembered{}, fog.Sight{Radius: 32}, tactics.Target{},
		tactics.Weapon{Range: 20, Reload: 1}, gun{damage: 30}, tactics.Mount{Turret: cupola, Offset: geom.Vec3{Z: 3.6}})
	define("wall", plot, health(500), fog.Remembered{}, tactics.Target{Minor: true})
	define("gate", tactics.Building{Half: plot.Half, Gate: true}, health(400), fog.Remembered{}, tactics.Target{Minor: true})
	return kinds, err
}
