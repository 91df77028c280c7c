package ecs_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dunlin-net/dunlin/ecs"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Health   struct{ HP int }
	Frozen   struct{}
)

func Example() {
	w := ecs.NewWorld(nil)
	walker := w.Spawn(nil, Position{}, Velocity{X: 2})
	statue := w.Spawn(nil, Position{}, Velocity{X: 2}, Frozen{})

	moving := ecs.NewQuery2[Position, Velocity](w, ecs.Read[Velocity](), ecs.None[Frozen]())
	moving.Each(func(_ ecs.Entity, p *Position, v *Velocity) { p.X += v.X })

	fmt.Println(*ecs.Get[Position](w, walker), *ecs.Get[Position](w, statue))
	// Output: {2 0} {0 0}
}

// A despawn inside a loop waits for the loop to end.
func ExampleOnRemove() {
	w := ecs.NewWorld(nil)
	ecs.OnRemove(w, func(e ecs.Entity, _ *Health) { fmt.Println("fell at", *ecs.Get[Position](w, e)) })
	w.Spawn(nil, Health{0}, Position{3, 4})

	ecs.NewQuery1[Health](w).Each(func(e ecs.Entity, _ *Health) {
		w.Despawn(e)
		fmt.Println("alive:", w.Alive(e))
	})
	// Output:
	// alive: true
	// fell at {3 4}
}

func ExampleQuery1_ParallelChunks() {
	workers := ecs.NewWorkers(0)
	defer workers.Close()
	w := ecs.NewWorld(&ecs.Options{Workers: workers})
	for i := range 10_000 {
		w.Spawn(nil, Health{i % 4})
	}

	ecs.NewQuery1[Health](w).ParallelChunks(func(c *ecs.Chunk, health []Health) {
		for i, e := range c.Entities() {
			if health[i].HP == 0 {
				c.Commands().Despawn(e)
			}
		}
	})
	fmt.Println(w.Len())
	// Output: 7500
}

func ExampleSchedule() {
	say := func(text string) func(ecs.Time) { return func(ecs.Time) { fmt.Println(text) } }
	s := ecs.NewSchedule(ecs.NewWorld(nil), ecs.Server)
	err := errors.Join(
		s.Add(ecs.System{Name: "fight", After: []string{"movement"}, Run: say("fighting")}),
		s.Add(ecs.System{Name: "walk", Group: "movement", Run: say("walking")}),
		s.Add(ecs.System{Name: "draw", Side: ecs.Client, Run: say("drawing")}),
		s.Replace("walk", ecs.System{Run: say("running")}))
	if err != nil {
		log.Fatal(err)
	}
	s.Run(ecs.Time{})

	fmt.Println(s.Add(ecs.System{Name: "flee", After: []string{"fight"}, Before: []string{"walk"}, Run: say("fleeing")}))
	// Output:
	// running
	// fighting
	// ecs: systems form a cycle, each to run before the next: flee -> walk -> fight -> flee
}

// Limits is a shared value.
type Limits struct{ MaxSpeed float64 }

// Mover is a trait.
type Mover struct{ Speed float64 }

func (m Mover) Build(b *ecs.Builder) {
	b.Require(Position{})
	b.Add(Velocity{}, ecs.Share(Limits{MaxSpeed: m.Speed}))
}

func ExampleWorld_Define() {
	w := ecs.NewWorld(nil)
	scout, err := w.Define("scout", Position{}, Mover{Speed: 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ecs.Shared[Limits](w, w.Spawn(scout)).MaxSpeed)

	_, err = w.Define("ghost", Mover{Speed: 1})
	fmt.Println(err)
	// Output:
	// 8
	// ecs: template "ghost": trait ecs_test.Mover requires ecs_test.Position, which the template lacks
}
