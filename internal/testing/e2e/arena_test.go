package e2e

import (
	"math"
	"testing"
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

type (
	// Stick is the input. Mark tells one from another.
	Stick struct {
		Move   geom.Vec2 `net:"min=-1,max=1,step=0.03"`
		Mark   uint16    `net:"max=60000"`
		Target ecs.Entity
	}
	// Slide is what a push has left of a hero's velocity.
	Slide struct {
		Velocity geom.Vec2 `net:"min=-50,max=50,step=0.01,to=owner"`
	}
)

var heroSchema = schema.Must(schema.Input[Stick](), schema.Component[Slide](), schema.Component[Purse](), schema.Component[Cargo]())

const heroSpeed = 5

var east = Stick{Move: geom.Vec2{X: 1}}

func stride(at *motion.Position, facing *motion.Heading, s *Slide, in Stick, dt float64) {
	at.Vec3 = at.Add(in.Move.Scale(heroSpeed).Add(s.Velocity).Scale(dt).XYZ())
	if s.Velocity = s.Velocity.Scale(0.87); s.Velocity.Len() < 0.1 {
		s.Velocity = geom.Vec2{}
	}
	if in.Move != (geom.Vec2{}) {
		facing.Angle += min(max(geom.WrapAngle(in.Move.Angle()-facing.Angle), -15*dt), 15*dt)
	}
}

// duel is a game with one player and its hero.
type duel struct {
	*game
	c          *dunlintest.Client
	hero       ecs.Entity
	prediction *client.Prediction[Slide]
	// applied lists the inputs that the server's handler got, and onInput is called for each.
	applied []Stick
	onInput func(*server.Player, Stick)
}

func newDuel(t testing.TB, link sim.Link, o *dunlintest.Options, prepare ...func(*game)) *duel {
	t.Helper()
	h, err := dunlintest.New(heroSchema, o)
	if err != nil {
		t.Fatal(err)
	}
	d := &duel{game: &game{Harness: h, t: t, world: h.Server.World()}}
	t.Cleanup(func() { d.must(h.Close()) })
	d.unit = d.define("unit", motion.Position{})
	d.hero = h.Server.Spawn(d.define("hero", Slide{}), geom.V(1.0/3, 0), audience.Owner(1))
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: math.Inf(1)})
		return nil
	})
	server.MoveHeroes(h.Server, stride)
	server.HandleInput(h.Server, func(p *server.Player, in Stick) {
		if d.applied = append(d.applied, in); d.onInput != nil {
			d.onInput(p, in)
		}
	})
	for _, f := range prepare {
		f(d.game)
	}
	d.c = d.join(link)
	d.prediction = client.Predict(d.c.Client, stride)
	d.c.Player.Join(audience.Owner(1))
	d.c.Player.Control(d.hero)
	d.hold(Stick{})
	d.run(3 * time.Second)
	if d.prediction.Entity() != d.copyOf(d.c, d.hero) {
		t.Fatal("the hero is not predicted")
	}
	return d
}

func (d *duel) hold(in Stick) {
	d.t.Helper()
	d.must(client.SetInput(d.c.Client, in))
}

func (d *duel) drawn() geom.Vec3 { return seen[motion.Drawn](d.game, d.c, d.hero).Position }
func (d *duel) truth() geom.Vec3 { return ecs.Get[motion.Position](d.world, d.hero).Vec3 }

// frame runs until the clients have been updated once more.
func (d *duel) frame() {
	done := false
	for d.AfterFrame = func() { done = true }; !done; {
		d.run(time.Millisecond)
	}
	d.AfterFrame = nil
}

// film returns the drawn hero's velocity in each frame of a span.
func (d *duel) film(span time.Duration) (velocities []geom.Vec3) {
	last := d.drawn()
	d.AfterFrame = func() {
		velocities, last = append(velocities, d.drawn().Sub(last).Scale(1/d.c.Time().Delta)), d.drawn()
	}
	d.run(span)
	d.AfterFrame = nil
	return velocities
}

// settle lets go of the stick, and demands that the hero comes to be drawn exactly where it is.
func (d *duel) settle() {
	d.t.Helper()
	d.hold(Stick{})
	d.run(5 * time.Second)
	d.must(d.c.Err)
	if off := d.drawn().Sub(d.truth()).Len(); off > 1e-6 {
		d.t.Errorf("the hero rests %g from its true place", off)
	}
}

func fastest(velocities []geom.Vec3) (speed float64) {
	for _, v := range velocities {
		speed = max(speed, v.Len())
	}
	return speed
}
