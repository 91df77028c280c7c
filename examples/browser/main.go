// Browser serves a flock, and a page that shows it with three.js. The page is scene.js, as it
// stands: there is no build step, and nothing comes from npm or a CDN.
package main

import (
	"context"
	"embed"
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"net/http"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/web"
)

//go:embed index.html scene.js
var page embed.FS

// orbit is a bird's place in the flock, which is a ring that turns and ripples.
type orbit struct{ radius, angle, height float64 }

func (o *orbit) at(t float64) geom.Vec3 {
	angle := o.angle + 8*t/o.radius
	p := geom.Direction(angle).Scale(o.radius)
	return geom.Vec3{X: p.X, Y: p.Y, Z: o.height + 10*math.Sin(3*angle)}
}

func main() {
	address := flag.String("listen", "localhost:8080", "where to serve the page")
	flag.Parse()
	s, err := server.New(nil, nil)
	check(err)
	bird, err := s.Define("bird", orbit{}, motion.FaceVelocity{})
	check(err)
	for range 5000 {
		o := orbit{120 + 14*rand.NormFloat64(), 2 * math.Pi * rand.Float64(), 3 * rand.NormFloat64()}
		s.Spawn(bird, o.at(0), o)
	}
	birds := ecs.NewQuery2[motion.Position, orbit](s.World())
	check(s.Systems().Add(ecs.System{Name: "fly", Run: func(t ecs.Time) {
		birds.Each(func(_ ecs.Entity, p *motion.Position, o *orbit) { p.Vec3 = o.at(t.Now) })
	}}))
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 300})
		return nil
	})
	l, err := web.Listen(*address, http.FileServerFS(page), nil)
	check(err)
	log.Printf("open http://%s", l.Addr())
	check(s.Serve(context.Background(), l))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
