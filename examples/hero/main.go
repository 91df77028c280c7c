// Hero shows a player's own entity answering at once on a poor link. It runs, is pushed by
// the server, and shoots a zombie that has long moved on. The link is simulated, so it ends at once.
// With -listen localhost:8080, it serves a page instead, on which to play.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// Controls is what the player does in one tick.
type Controls struct {
	Move geom.Vec2 `net:"min=-1,max=1,step=0.01"`
	Aim  float64   `net:"angle,step=0.001"`
	Fire bool
}

// Runner is all that a hero's motion depends on, beside its pose.
type Runner struct {
	Velocity geom.Vec2 `net:"min=-20,max=20,step=0.01,to=owner"`
}

// Hit tells a player that its shot has struck.
type Hit struct{}

var gameSchema = schema.Must(schema.Input[Controls](), schema.Component[Runner](), schema.Event[Hit]())

const topSpeed, acceleration, bodyRadius = 5, 40, 0.5

// step runs on both sides. page.ts has it too.
func step(at *motion.Position, facing *motion.Heading, r *Runner, in Controls, dt float64) {
	change := in.Move.Scale(topSpeed / max(1, in.Move.Len())).Sub(r.Velocity)
	r.Velocity = r.Velocity.Add(change.Scale(min(1, acceleration*dt/change.Len())))
	at.Vec3, facing.Angle = at.Add(r.Velocity.Scale(dt).XYZ()), in.Aim
}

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
	h, err := dunlintest.New(gameSchema, nil)
	if err != nil {
		return err
	}
	out := log.New(w, "", 0)
	if err := setUp(h.Server, 1, out); err != nil {
		return err
	}
	c, err := h.Join(sim.Bad(), nil)
	if err != nil {
		return err
	}
	return errors.Join(play(h, c, out), c.Err, h.Close())
}

// setUp keeps a number of zombies running east, each in a lane of its own.
func setUp(s *server.Server, lanes int, out *log.Logger) error {
	hero, err1 := s.Define("hero", Runner{})
	zombie, err2 := s.Define("zombie", server.Rewindable{})
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	w := s.World()
	runners := make([]ecs.Entity, lanes)
	for lane := range runners {
		runners[lane] = s.Spawn(zombie, geom.V(float64((40+lane*lane*37)%120-60), laneY(lane)))
	}
	s.OnJoin(func(p *server.Player) error {
		owner := audience.Owner(p.ID())
		e := s.Spawn(hero, geom.V(0, 0), owner)
		p.Join(owner)
		p.Control(e)
		p.See(server.View{Follow: e, Radius: 100})
		return nil
	})
	s.OnLeave(func(p *server.Player, _ server.Departure) { w.Despawn(p.Hero()) })
	server.MoveHeroes(s, step)
	server.HandleInput(s, func(p *server.Player, in Controls) {
		from := ecs.Get[motion.Position](w, p.Hero())
		if !in.Fire || from == nil {
			return
		}
		if hits := p.DrawnAlong(nil, from.Vec3, from.Add(geom.Direction(in.Aim).Scale(50).XYZ()), bodyRadius); len(hits) > 0 {
			moved := ecs.Get[motion.Position](w, hits[0].Entity).Sub(hits[0].Drawn.Position).Len()
			out.Printf("the server sees a hit at %.0f m, though the zombie is %.0f m further on", hits[0].Along, moved)
			server.Emit(s, server.To(p.ID()), Hit{})
			w.Despawn(hits[0].Entity)
		}
	})
	return s.Systems().Add(ecs.System{Name: "zombies", Run: func(t ecs.Time) {
		for lane, e := range runners {
			start := geom.V(-60, laneY(lane))
			if p := ecs.Get[motion.Position](w, e); p == nil {
				runners[lane] = s.Spawn(zombie, start)
			} else if p.X += 6 * t.Delta; p.X > 60 {
				s.Teleport(e, start)
			}
		}
	}})
}

func laneY(lane int) float64 { return 20 - 1.75*float64(lane) }

// play stands in for a player, and for a server that pushes.
func play(h *dunlintest.Harness, c *dunlintest.Client, out *log.Logger) (err error) {
	hero := client.Predict(c.Client, step)
	var zombie ecs.Entity
	c.OnAdd(func(e ecs.Entity) {
		if c.Template(e) == "zombie" {
			zombie = e
		}
	})
	c.OnRemove(func(e ecs.Entity, why client.Reason) { out.Printf("the %s is %v", c.Template(e), why) })
	drawn := func(e ecs.Entity) geom.Vec3 { return ecs.Get[motion.Drawn](c.World(), e).Position }
	hold := func(in Controls, d time.Duration) { err = errors.Join(err, client.SetInput(c.Client, in), h.Run(d)) }
	const frame = time.Second / 60
	east := Controls{Move: geom.Vec2{X: 1}}

	if hold(Controls{}, 2*time.Second); hero.Entity().IsZero() || zombie.IsZero() {
		return errors.Join(err, errors.New("the hero and the zombie have not arrived"))
	}
	truth := func() *motion.Position { return ecs.Get[motion.Position](h.Server.World(), c.Player.Hero()) }
	hold(east, frame)
	out.Printf("in the frame of the key, the hero has moved: on screen %t, on the server %t", drawn(hero.Entity()).X > 0, truth().X > 0)
	hold(east, 2*time.Second)
	out.Printf("corrections after a run of %.0f m: %d", drawn(hero.Entity()).X, hero.Corrections())

	truth().Y += 2
	var longest float64
	for range 60 {
		before := drawn(hero.Entity()).Y
		hold(Controls{}, frame)
		longest = max(longest, drawn(hero.Entity()).Y-before)
	}
	out.Printf("corrections after a push of %.1f m: %d, at most %.1f m in a frame", drawn(hero.Entity()).Y, hero.Corrections(), longest)

	aim := drawn(zombie).Sub(drawn(hero.Entity())).XY().Angle()
	err = errors.Join(err, client.SendInput(c.Client, Controls{Aim: aim, Fire: true}))
	hold(Controls{Aim: aim}, time.Second)
	return err
}
