// Fog shows secrecy at work. A red scout walks past a blue camp, and the program
// prints all that red's client learns. It runs on a simulated link, so it ends at once.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// Unit has a name for whoever sees it, and ammunition that only its own team knows of.
type Unit struct {
	Name string `net:"len=16"`
	Ammo uint8  `net:"to=team"`
}

// March orders a unit east.
type March struct{ Unit ecs.Entity }

// Shot is an event.
type Shot struct{}

// marching is not declared, so it stays on the server.
type marching struct{}

var gameSchema = schema.Must(schema.Component[Unit](), schema.Command[March](), schema.Event[Shot]())

const red, blue = audience.Team(1), audience.Team(2)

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
	if err := setUp(h.Server); err != nil {
		return err
	}
	c, err := h.Join(sim.Bad(), nil)
	if err != nil {
		return err
	}
	play(c.Client, log.New(out, "", 0))
	return errors.Join(h.Run(20*time.Second), c.Err, h.Close())
}

func setUp(s *server.Server) error {
	soldier, err := s.Define("soldier", fog.Sight{Radius: 15})
	if err != nil {
		return err
	}
	s.Spawn(soldier, geom.V(0, 0), red, Unit{"scout", 12})
	guard := s.Spawn(soldier, geom.V(40, 5), blue, Unit{"guard", 30})
	sniper := s.Spawn(soldier, geom.V(45, -5), blue, Unit{"sniper", 5})
	s.Hide(sniper, audience.Everyone)

	s.OnJoin(func(p *server.Player) error {
		p.Join(red)
		p.See(server.View{Radius: 200})
		return nil
	})
	w := s.World()
	server.Handle(s, func(p *server.Player, m March) error {
		if team := ecs.Get[audience.Team](w, m.Unit); team == nil || !p.In(*team) {
			return errors.New("that unit is not yours")
		}
		ecs.Set(w, m.Unit, marching{})
		return nil
	})
	marchers := ecs.NewQuery1[motion.Position](w, ecs.All[marching]())
	return s.Systems().Add(ecs.System{Name: "war", Run: func(t ecs.Time) {
		marchers.Each(func(_ ecs.Entity, p *motion.Position) { p.X += 5 * t.Delta })
		if t.Tick%80 == 0 { // both fire every four seconds, seen or not
			server.Emit(s, server.From(guard), Shot{})
			server.Emit(s, server.From(sniper), Shot{})
		}
	}})
}

// play orders every unit that it learns of to march, whoever's it is.
func play(c *client.Client, out *log.Logger) {
	say := func(format string, args ...any) {
		out.Printf("%2.0f s: %s", c.Time().Now, fmt.Sprintf(format, args...))
	}
	unit := func(e ecs.Entity) *Unit { return ecs.Get[Unit](c.World(), e) }
	c.OnAdd(func(e ecs.Entity) {
		say("%s appears, with ammo %d", unit(e).Name, unit(e).Ammo)
		if _, err := client.Send(c, March{e}); err != nil {
			say("%v", err)
		}
	})
	c.OnRefusal(func(r client.Refusal) { say("order %d is refused: %s", r.Command, r.Text) })
	c.OnRemove(func(e ecs.Entity, why client.Reason) { say("%s is %v", unit(e).Name, why) })
	client.OnEvent(c, func(shot client.Event[Shot]) {
		if u := unit(shot.Source); u != nil {
			say("%s fires", u.Name)
		}
	})
}
