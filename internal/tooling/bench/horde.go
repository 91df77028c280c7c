package bench

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

var horde = scenario{entities: 30_000, clients: 4, seconds: 60, start: startHorde}

// ruins returns a square with a wall, 1 m thick and 8 to 32 m long, for every 800 m².
func ruins(random *rand.Rand, side float64) *nav.Level {
	level := &nav.Level{Outline: rectangle(geom.Vec2{}, geom.Vec2{X: side, Y: side})}
	for range int(side * side / 800) {
		corner, size := geom.Vec2{X: side * random.Float64(), Y: side * random.Float64()}, geom.Vec2{X: 8 + 24*random.Float64(), Y: 1}
		if random.IntN(2) == 0 {
			size.X, size.Y = size.Y, size.X
		}
		level.Obstacles = append(level.Obstacles, rectangle(corner, corner.Add(size)))
	}
	return level
}

func startHorde(s *server.Server, c Config) (*game, error) {
	const density, radius, heroSpeed, sight = 0.1875, 0.4, 6, 80
	random := rand.New(rand.NewPCG(c.Seed, 2))
	ground, err := nav.NewMap(ruins(random, max(20, math.Sqrt(float64(c.Entities)/density))))
	if err != nil {
		return nil, err
	}
	mainland, err := NewMainland(ground, radius, c.Seed)
	if err != nil {
		return nil, err
	}
	schedule := ecs.NewSchedule(s.World(), ecs.Server)
	if _, err := steer.New(s.World(), schedule, &steer.Options{Map: ground}); err != nil {
		return nil, err
	}
	zombie, err := s.Define("zombie", steer.Walker{MaxSpeed: 3}, steer.Separate{}, steer.Chase{Distance: 1}, motion.FaceVelocity{})
	if err != nil {
		return nil, err
	}
	// Nothing holds the heroes up, so the horde never comes to rest.
	hero, err := s.Define("hero", steer.Walker{MaxSpeed: heroSpeed, Accel: 30, Radius: radius}, steer.Quarry{}, motion.FaceVelocity{})
	if err != nil {
		return nil, err
	}
	var heroes [4]ecs.Entity
	for i := range heroes {
		heroes[i] = s.Spawn(hero, mainland.Point().XYZ())
	}
	for range c.Entities {
		s.Spawn(zombie, mainland.Point().XYZ(), steer.Walker{MaxSpeed: 2 + 2*random.Float64(), Accel: 10, Radius: radius})
	}
	step := func(t ecs.Time) {
		for _, e := range heroes {
			if t.Tick == 0 || random.Float64() < t.Delta { // about once a second
				ecs.Set(s.World(), e, steer.Walk{Velocity: geom.Direction(2 * math.Pi * random.Float64()).Scale(heroSpeed)})
			}
		}
		schedule.Run(t)
	}
	return &game{step: step, systems: schedule, view: func(i int) server.View { return server.View{Follow: heroes[i%len(heroes)], Radius: sight} }}, nil
}
