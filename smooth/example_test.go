package smooth_test

import (
	"fmt"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
)

// A world with no network, whose game moves a crate in one step.
func Example() {
	w := ecs.NewWorld(nil)
	frames := ecs.NewSchedule(w, ecs.Client)
	if err := frames.Add(smooth.New(w).System()); err != nil {
		panic(err)
	}
	template, err := w.Define("crate", smooth.Local{}, smooth.Blended())
	if err != nil {
		panic(err)
	}
	crate := w.Spawn(template)
	frames.Run(ecs.Time{})

	ecs.Get[motion.Position](w, crate).X = 1
	for frame := range 4 {
		frames.Run(ecs.Time{Now: 0.04 * float64(frame+1)})
		fmt.Printf("%.1f\n", ecs.Get[motion.Drawn](w, crate).Position.X)
	}
	// Output:
	// 0.0
	// 0.4
	// 0.8
	// 1.0
}
