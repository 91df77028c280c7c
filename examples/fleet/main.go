// Fleet shows orders at work. A client sends 25 ships through a strait and asks for the route
// of one. A wreck then closes the strait, and they go round. The program prints what the
// client learns. It runs on a simulated link, so it ends at once.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// MoveTo is an order.
type MoveTo struct {
	Ships []ecs.Entity `net:"len=10000"`
	To    geom.Vec2
}

// ShowRoute asks for a ship's waypoints.
type ShowRoute struct{ Ship ecs.Entity }

// Report tells the owner how an order ended for a ship.
type Report struct{ Result steer.Result }

var gameSchema = schema.Must(schema.Component[steer.Waypoints](), schema.Command[MoveTo](), schema.Command[ShowRoute](), schema.Event[Report]())

const admiral, fleetSize = audience.Owner(1), 25

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	h, err := dunlintest.New(gameSchema, nil)
	if err != nil {
		return err
	}
	sea, err := nav.NewMap(&nav.Level{Outline: box(0, 0, 300, 200), Obstacles: []nav.Polygon{box(140, 0, 160, 60), box(140, 70, 160, 150)}})
	if err != nil {
		return err
	}
	if err := setUp(h.Server, sea); err != nil {
		return err
	}
	c, err := h.Join(sim.Bad(), nil)
	if err != nil {
		return err
	}
	if err := play(c.Client, log.New(out, "", 0)); err != nil {
		return err
	}
	if err := h.Run(10 * time.Second); err != nil {
		return err
	}
	if _, err := sea.Add(box(145, 55, 155, 75)); err != nil {
		return err
	}
	return errors.Join(h.Run(80*time.Second), c.Err, h.Close())
}

func box(x0, y0, x1, y1 float64) nav.Polygon {
	return nav.Polygon{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}}
}

func setUp(s *server.Server, sea *nav.Map) error {
	w := s.World()
	steering, err := steer.New(w, s.Systems(), &steer.Options{Map: sea})
	if err != nil {
		return err
	}
	frigate, err := s.Define("frigate", steer.Ship{MaxSpeed: 5, Accel: 2, TurnRate: math.Pi / 2}, steer.Separate{}, admiral)
	if err != nil {
		return err
	}
	for i := range fleetSize {
		s.Spawn(frigate, geom.V(float64(20+i%5*2), float64(20+i/5*2)))
	}
	s.OnJoin(func(p *server.Player) error {
		p.Join(admiral)
		p.See(server.View{Radius: 500})
		return nil
	})

	errForeign := errors.New("that ship is not yours")
	foreign := func(p *server.Player, e ecs.Entity) bool {
		owner := ecs.Get[audience.Owner](w, e)
		return owner == nil || !p.In(*owner)
	}
	server.Handle(s, func(p *server.Player, m MoveTo) error {
		if slices.ContainsFunc(m.Ships, func(e ecs.Entity) bool { return foreign(p, e) }) {
			return errForeign
		}
		_, err := steering.Move(m.Ships, m.To, nil)
		return err
	})
	server.Handle(s, func(p *server.Player, m ShowRoute) error {
		if foreign(p, m.Ship) {
			return errForeign
		}
		ecs.Set(w, m.Ship, steer.Waypoints{})
		return nil
	})
	return s.Systems().Add(ecs.System{Name: "harbour", After: []string{steer.Group}, Run: func(ecs.Time) {
		for _, o := range steering.Outcomes() {
			server.Emit(s, server.To(admiral), Report{o.Result})
		}
		if _, err := sea.Update(10_000); err != nil {
			log.Print(err)
		}
	}})
}

// play orders the fleet once all of it is in sight, and watches its first ship.
func play(c *client.Client, out *log.Logger) error {
	say := func(format string, args ...any) {
		out.Printf("%2.0f s: %s", c.Time().Now, fmt.Sprintf(format, args...))
	}
	var ships []ecs.Entity
	c.OnAdd(func(e ecs.Entity) {
		if ships = append(ships, e); len(ships) == fleetSize {
			_, errMove := client.Send(c, MoveTo{ships, geom.Vec2{X: 270, Y: 30}})
			_, errShow := client.Send(c, ShowRoute{ships[0]})
			if err := errors.Join(errMove, errShow); err != nil {
				say("%v", err)
			}
		}
	})
	client.OnChange(c, func(_ ecs.Entity, route *steer.Waypoints) {
		if len(route.Points) > 0 {
			say("the route is %.0f", route.Points)
		}
	})
	reports := 0
	client.OnEvent(c, func(r client.Event[Report]) {
		if reports++; reports == fleetSize || r.Value.Result != steer.Arrived {
			say("ship %d has %v", reports, r.Value.Result)
		}
	})
	var glowing bool
	return c.Systems().Add(ecs.System{Name: "engine glow", Run: func(ecs.Time) {
		if len(ships) > 0 && glowing != (ecs.Get[motion.Leg](c.World(), ships[0]).Motor()&motion.Accelerating != 0) {
			if glowing = !glowing; glowing {
				say("the engine glows")
			}
		}
	}})
}
