// Package fuzzgame is a small game that uses every kind of message, for the fuzz targets
// that feed packets to a whole server and to a whole client. Nothing here is safe to share.
package fuzzgame

import (
	"encoding/binary"
	"log/slog"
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
	stick struct {
		Move   geom.Vec2 `net:"min=-1,max=1,step=0.1"`
		Target ecs.Entity
	}
	legs struct {
		Steps uint16 `net:"to=owner"`
	}
	say struct {
		Text string       `net:"len=20"`
		To   []ecs.Entity `net:"len=3"`
	}
	said struct{ Say say }
)

var declared = schema.Must(schema.Input[stick](), schema.Component[legs](), schema.Command[say](), schema.Event[said]())

func step(at *motion.Position, _ *motion.Heading, l *legs, in stick, dt float64) {
	at.Vec3 = at.Add(in.Move.Scale(dt).XYZ())
	if in.Move != (geom.Vec2{}) {
		l.Steps++
	}
}

// Game is a server and two clients with a hero each.
type Game struct {
	*dunlintest.Harness
	// Subject is the client whose connection gets the packets, and Bystander the other.
	Subject, Bystander *dunlintest.Client

	t     testing.TB
	ticks int
}

// New returns a game whose clients have yet to connect.
func New(t testing.TB, reliable bool) *Game {
	h, err := dunlintest.New(declared, &dunlintest.Options{FrameRate: 20, Server: server.Options{Workers: 1, Logger: slog.New(slog.DiscardHandler)}})
	g := &Game{Harness: h, t: t}
	g.must(err)
	t.Cleanup(func() { g.must(h.Close()) })
	s := h.Server
	hero, err := s.Define("hero", legs{}, server.Rewindable{})
	g.must(err)
	s.OnJoin(func(p *server.Player) error {
		owner := audience.Owner(p.ID())
		p.Join(owner)
		p.Control(s.Spawn(hero, geom.V(float64(p.ID()), 0), owner))
		p.See(server.View{Follow: p.Hero(), Radius: 50, Roam: 100})
		return nil
	})
	server.MoveHeroes(s, step)
	server.HandleInput(s, func(p *server.Player, in stick) { p.DrawnAlong(nil, geom.Vec3{}, in.Move.Scale(10).XYZ(), 1) })
	server.Handle(s, func(p *server.Player, m say) error {
		server.Emit(s, server.From(p.Hero()), said{m})
		return nil
	})
	g.Subject, g.Bystander = g.join(sim.Link{Reliable: reliable}), g.join(sim.Perfect())
	return g
}

func (g *Game) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *Game) join(link sim.Link) *dunlintest.Client {
	c, err := g.Join(link, nil)
	g.must(err)
	client.Predict(c.Client, step)
	client.OnEvent(c.Client, func(client.Event[said]) {})
	return c
}

// heroOf returns a client's copy of a player's hero, or the zero Entity.
func (g *Game) heroOf(owner, c *dunlintest.Client) ecs.Entity {
	if owner.Player == nil {
		return ecs.Entity{}
	}
	return c.Entity(g.Server.ID(owner.Player.Hero()))
}

// Play has both clients play for some ticks. They stand still after the first 12.
func (g *Game) Play(ticks int) {
	for range ticks {
		g.ticks++
		for _, c := range g.Clients {
			if c.Err != nil {
				continue
			}
			var move geom.Vec2
			if g.ticks <= 12 {
				move = geom.Direction(float64(g.ticks))
				_, _ = client.Send(c.Client, say{"hello", []ecs.Entity{g.heroOf(g.Subject, c)}}) // a fuzzed welcome can set any limit
				g.must(c.Look(client.Camera{Center: move, Radius: 40}))
			}
			g.must(client.SetInput(c.Client, stick{move, g.heroOf(g.Bystander, c)}))
		}
		g.must(g.Run(50 * time.Millisecond))
	}
}

// Fuzz plays for a while, and then puts arbitrary packets in place of those that go one way on the
// subject's connection, one a tick. The seeds are what really went that way, from each tick on.
func Fuzz(f *testing.F, dir sim.Direction, check func(*testing.T, *Game)) {
	const ticks = 10
	for start := range uint8(ticks) {
		reliable := start%2 == 1
		g := New(f, reliable)
		g.Play(int(start))
		var packets []byte
		g.Subject.Path.Intercept(func(d sim.Direction, data []byte) sim.Fate {
			if d == dir {
				packets = append(binary.LittleEndian.AppendUint16(packets, uint16(len(data))), data...)
			}
			return sim.Fate{}
		})
		g.Play(4)
		f.Add(reliable, start, packets)
	}
	f.Fuzz(func(t *testing.T, reliable bool, start uint8, packets []byte) {
		g := New(t, reliable)
		g.Play(int(start % ticks))
		g.Subject.Path.Intercept(func(d sim.Direction, _ []byte) sim.Fate {
			if d == dir {
				return sim.Fate{Delay: time.Hour}
			}
			return sim.Fate{}
		})
		g.Play(1)
		for n := 0; n < 32 && len(packets) > 2; n++ {
			end := min(2+int(binary.LittleEndian.Uint16(packets)), len(packets))
			g.Subject.Path.Inject(dir, packets[2:end])
			packets = packets[end:]
			g.Play(1)
		}
		check(t, g)
	})
}
