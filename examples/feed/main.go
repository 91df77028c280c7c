// Feed shows motion that the game already knows. Another goroutine reports where buses were, one
// of which falls silent, and a flare flies on a single leg. The client watches a street and then
// zooms out to the whole city. The link is simulated, so the program ends at once.
// With -listen localhost:8080, it serves a page instead, on which to watch.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var gameSchema = schema.Must(schema.Component[motion.Stale]())

// No distance reaches the second band, so only a view's resolution selects it.
var serverOptions = server.Options{
	Bands:    []lod.Band{{Tolerance: 0.1}, {From: math.Inf(1), Tolerance: 2, Interval: 250 * time.Millisecond}},
	CellSize: block,
}

const citySide, screenPixels = columns * block, 1000

func main() {
	address := flag.String("listen", "", "serve a page at this `HOST:PORT`, in real time")
	flag.Parse()
	if *address != "" {
		log.Fatal(serve(*address))
	}
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	h, err := dunlintest.New(gameSchema, &dunlintest.Options{Server: serverOptions})
	if err != nil {
		return err
	}
	deliver, err := setUp(h.Server)
	if err != nil {
		return err
	}
	clock, done := make(chan float64), make(chan error)
	defer close(clock)
	go track(clock, done, deliver)
	h.Step = func() error {
		clock <- h.Server.Time().Now
		return errors.Join(<-done, h.Server.Step())
	}
	c, err := h.Join(sim.Bad(), nil)
	if err != nil {
		return err
	}
	return errors.Join(play(h, c, log.New(w, "", 0)), c.Err, h.Close())
}

// setUp returns a function that hands positions to the server, from any goroutine.
func setUp(s *server.Server) (deliver func([]fix) error, err error) {
	// The delay covers the longest usual gap between reports, and the second by which legs are sent ahead.
	bus, err1 := s.Define("bus", motion.Feed{Delay: 4, Stale: 3})
	flare, err2 := s.Define("flare", motion.FaceVelocity{})
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Half: geom.Vec2{X: citySide / 2, Y: citySide / 2}, Roam: citySide, Thin: true})
		return nil
	})

	// World.Spawn, unlike Server.Spawn, adds no position, so the route is the truth.
	w := s.World()
	w.Spawn(flare, motion.NewRoute(motion.Leg{Start: 2, Position: geom.V(-60, 0), Velocity: geom.V(20, 0)}))

	buses := map[int]ecs.Entity{} // only the server's goroutine touches it
	return func(batch []fix) error {
		return s.Post(func() {
			for _, f := range batch {
				if buses[f.bus].IsZero() {
					buses[f.bus] = w.Spawn(bus)
				}
				if err := s.Feed(buses[f.bus], f.time, f.at); err != nil {
					log.Print(err)
				}
			}
		})
	}, nil
}

// play stands in for a viewer, and for a server that cuts the viewer's budget.
func play(h *dunlintest.Harness, c *dunlintest.Client, out *log.Logger) (err error) {
	shown, silent := ecs.NewQuery(c.World(), ecs.All[motion.Drawn]()), ecs.NewQuery(c.World(), ecs.All[motion.Stale]())
	var flare ecs.Entity
	c.OnAdd(func(e ecs.Entity) {
		if c.Template(e) == "flare" {
			flare = e
		}
	})
	watch := func(width float64, d time.Duration) {
		camera := client.Camera{Half: geom.Vec2{X: width / 2, Y: width / 2}, Resolution: width / screenPixels}
		err = errors.Join(err, c.Look(camera), h.Run(d))
	}
	measure := func(what string, width float64) {
		const seconds = 5
		before := c.Path.Stats().ToClient.Bytes
		watch(width, seconds*time.Second)
		rate := (c.Path.Stats().ToClient.Bytes - before) / seconds
		out.Printf("%s: %d entities for %d bytes a second", what, shown.Count(), rate)
	}

	const street = 200
	if watch(street, 5*time.Second); flare.IsZero() {
		return errors.Join(err, errors.New("the flare has not arrived"))
	}
	watch(street, 2*time.Second)
	out.Printf("after 5 s of flight, the flare is at x = %.0f", ecs.Get[motion.Drawn](c.World(), flare).Position.X)
	watch(street, 6*time.Second)
	out.Printf("silent buses while one is in a tunnel: %d", silent.Count())
	measure("the street", street)
	out.Printf("silent buses afterwards: %d", silent.Count())

	watch(citySide, 2*time.Second)
	measure("the city", citySide)
	c.Player.SetBudget(1000)
	watch(citySide, 20*time.Second)
	measure("the city on a budget", citySide)
	var outskirts int
	ecs.NewQuery1[motion.Drawn](c.World()).Each(func(_ ecs.Entity, d *motion.Drawn) {
		if d.Position.Len() > 0.4*citySide { // half of the square lies beyond
			outskirts++
		}
	})
	out.Printf("in the outer half of the city: %d", outskirts)
	return err
}
