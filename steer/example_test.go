package steer_test

import (
	"fmt"
	"log"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

// With a server, the world and the schedule are its World and Systems.
func Example() {
	w := ecs.NewWorld(nil)
	schedule := ecs.NewSchedule(w, ecs.Server)
	steering, err := steer.New(w, schedule, nil)
	if err != nil {
		log.Fatal(err)
	}
	frigate, err := w.Define("frigate", steer.Ship{MaxSpeed: 8, Accel: 2, TurnRate: 1})
	if err != nil {
		log.Fatal(err)
	}
	ship := w.Spawn(frigate)
	if _, err := steering.Move([]ecs.Entity{ship}, geom.Vec2{X: 60, Y: 40}, nil); err != nil {
		log.Fatal(err)
	}
	for t := (ecs.Time{Delta: 0.05}); steering.Orders(ship) > 0; t.Now += t.Delta {
		schedule.Run(t)
		for _, o := range steering.Outcomes() {
			fmt.Printf("%v at %v after %.0f s\n", o.Result, ecs.Get[motion.Position](w, o.Ship).XY(), t.Now)
		}
	}
	// Output: arrived at {60 40} after 13 s
}

func ExampleChase() {
	w := ecs.NewWorld(nil)
	schedule := ecs.NewSchedule(w, ecs.Server)
	if _, err := steer.New(w, schedule, nil); err != nil {
		log.Fatal(err)
	}
	zombie, err := w.Define("zombie", steer.Walker{MaxSpeed: 2}, steer.Chase{Distance: 1}, steer.Separate{})
	if err != nil {
		log.Fatal(err)
	}
	e := w.Spawn(zombie)
	w.Spawn(nil, steer.Quarry{}, motion.Position{Vec3: geom.V(10, 0)})
	w.Spawn(nil, steer.Quarry{}, motion.Position{Vec3: geom.V(0, 30)})
	for t := (ecs.Time{Delta: 0.05}); t.Now < 10; t.Now += t.Delta {
		schedule.Run(t)
	}
	fmt.Printf("%.1f\n", ecs.Get[motion.Position](w, e).XY())
	// Output: {9.0 0.0}
}
