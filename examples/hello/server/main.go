// The hello server flies 10,000 birds in circles.
package main

import (
	"context"
	"log"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/examples/hello/game"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func main() {
	s, err := server.New(game.Schema, nil)
	check(err)
	bird, err := s.Define("bird", game.Health{HP: 100}, motion.FaceVelocity{})
	check(err)
	for i := range 10_000 {
		s.Spawn(bird, geom.V(float64(i%100*5), float64(i/100*5)))
	}
	birds := ecs.NewQuery1[motion.Position](s.World())
	check(s.Systems().Add(ecs.System{Name: "fly", Run: func(t ecs.Time) {
		step := geom.Direction(t.Now / 4).Scale(3 * t.Delta).XYZ()
		birds.Each(func(_ ecs.Entity, p *motion.Position) { p.Vec3 = p.Add(step) })
	}}))
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Center: geom.Vec2{X: 250, Y: 250}, Radius: 50})
		return nil
	})
	l, err := ws.Listen("localhost:8080", nil)
	check(err)
	log.Println("listening on", l.Addr())
	check(s.Serve(context.Background(), l))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
