package spatial_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/spatial"
)

// One system fills the index from a query, and later ones read it.
func Example() {
	type Unit struct {
		Name string
		At   geom.Vec3
	}
	w := ecs.NewWorld(nil)
	w.Spawn(nil, Unit{"archer", geom.V(0, 0)})
	w.Spawn(nil, Unit{"knight", geom.V(3, 4)})
	w.Spawn(nil, Unit{"scout", geom.V(90, 0)})

	var index spatial.Index
	units := ecs.NewQuery1[Unit](w, ecs.Read[Unit]())
	fill := ecs.System{Name: "index", Uses: []ecs.Use{units, ecs.Write[spatial.Index]()}, Run: func(ecs.Time) {
		index.Reset()
		units.Each(func(e ecs.Entity, u *Unit) { index.Add(e, u.At, 0.5) })
		index.Build()
	}}
	aim := ecs.System{Name: "aim", Uses: []ecs.Use{units, ecs.Read[spatial.Index]()}, Run: func(ecs.Time) {
		units.Each(func(e ecs.Entity, u *Unit) {
			var room [1]spatial.Hit
			other := func(item spatial.Item) bool { return item.Entity != e }
			for _, hit := range index.Nearest(room[:0], u.At, 20, 1, other) {
				fmt.Println(u.Name, "aims at", ecs.Get[Unit](w, hit.Entity).Name, "from", hit.Distance)
			}
		})
	}}

	schedule := ecs.NewSchedule(w, ecs.Server)
	if err := errors.Join(schedule.Add(fill), schedule.Add(aim)); err != nil {
		log.Fatal(err)
	}
	schedule.Run(ecs.Time{})
	// Output:
	// archer aims at knight from 4.5
	// knight aims at archer from 4.5
}
