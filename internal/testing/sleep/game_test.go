package sleep_test

import (
	"errors"
	"log/slog"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

type (
	// Order is answered by a Bell, unless its number is 0.
	Order struct{ Number uint32 }
	Bell  struct{ Number uint32 }
	Fuel  struct {
		Level float64 `net:"min=0,max=100,step=0.1,tolerance=5"`
	}
	Walk   struct{ East bool }
	Walker struct{ Steps uint16 }
)

var declared = schema.Must(
	schema.Command[Order](), schema.Event[Bell](), schema.Component[Fuel](), schema.Input[Walk](), schema.Component[Walker](),
)

const team = audience.Team(1)

func walk(at *motion.Position, _ *motion.Heading, w *Walker, in Walk, dt float64) {
	if in.East {
		at.X += 4 * dt
		w.Steps++
	}
}

// game has no systems. A cart stands at the origin, a spy lies hidden by it, and a far rock is out of view.
type game struct {
	*server.Server
	thing  *ecs.Template
	cart   ecs.Entity
	player *server.Player
}

// newGame returns one that notes all that it is called for.
func (r *rig) newGame(o server.Options) *game {
	o.Workers = 1
	o.Logger = slog.New(slog.DiscardHandler)
	s, err := server.New(declared, &o)
	r.must(err)
	g := &game{Server: s}
	g.thing, err = s.Define("thing")
	r.must(err)
	g.cart = s.Spawn(g.thing, geom.V(0, 0), Fuel{50}, Walker{})
	spy, err := s.Define("spy", fog.Covered{})
	r.must(err)
	s.Spawn(spy, geom.V(5, 5))
	s.Spawn(g.thing, geom.V(1000, 0))

	s.OnJoin(func(p *server.Player) error {
		r.noteInGame(s, "join")
		g.player = p
		p.Join(team)
		p.See(server.View{Radius: 100, Roam: 2000})
		return nil
	})
	s.OnLeave(func(_ *server.Player, why server.Departure) { r.noteInGame(s, "leave: %v", why.Cause) })
	server.Handle(s, func(p *server.Player, order Order) error {
		r.noteInGame(s, "order %d", order.Number)
		if order.Number == 0 {
			return errors.New("not that one")
		}
		server.Emit(s, server.To(p.ID()), Bell(order))
		return nil
	})
	server.HandleInput(s, func(_ *server.Player, in Walk) { r.noteInGame(s, "input %v", in.East) })
	server.MoveHeroes(s, walk)
	return g
}

// driving is a system that takes the cart round a bend.
func (g *game) driving() ecs.System {
	velocity := geom.V(5, 0)
	return ecs.System{Name: "drive", Run: func(t ecs.Time) {
		velocity.Y += 2 * t.Delta
		at := ecs.Get[motion.Position](g.World(), g.cart)
		at.Vec3 = at.Add(velocity.Scale(t.Delta))
	}}
}

// goingEast is a system that takes the cart along a straight line.
func (g *game) goingEast(speed float64) ecs.System {
	return ecs.System{Name: "east", Run: func(t ecs.Time) {
		ecs.Get[motion.Position](g.World(), g.cart).X += speed * t.Delta
	}}
}
