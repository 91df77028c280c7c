package tactics_test

import (
	"fmt"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

// An archer on an attack-move stops for an enemy beside its way, and then marches on.
func Example() {
	s := must(server.New(nil, nil))
	steering := must(steer.New(s.World(), s.Systems(), nil))
	war := must(tactics.New(s.World(), s.Systems(), steering, nil))
	archer := must(s.Define("archer", steer.Walker{MaxSpeed: 4, Accel: 20}, tactics.Weapon{Range: 10, Reload: 1}))
	post := must(s.Define("post", tactics.Target{}))

	robin := s.Spawn(archer, geom.V(0, 0), audience.Team(1))
	s.Spawn(post, geom.V(20, 5), audience.Team(2))
	must(war.AttackMove([]ecs.Entity{robin}, geom.XY(40, 0), nil))
	for range 400 {
		if err := s.Step(); err != nil {
			panic(err)
		}
		for _, shot := range war.Shots() {
			fmt.Println("a hit")
			s.World().Despawn(shot.Target) // what a shot does is up to the game
		}
		for _, outcome := range steering.Outcomes() {
			fmt.Println("arrived:", outcome.Result == steer.Arrived)
		}
	}
	// Output:
	// a hit
	// arrived: true
}
