package csharp_test

import (
	"bytes"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/ticket"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// The trials that these tests name are in tests/Live.cs.

func TestAgainstTheTestGame(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		game := goProgram(t, "web/test/game")
		for _, trial := range []string{"LearnsWhyASessionEnds", "RunsTheManualsLines"} {
			t.Logf("%.200s", run(t, r.tests, "live", trial, serve(t, game)))
		}
		run(t, r.tests, "live", "HasTheServersFogMap", serve(t, game, "--fog"))
	})
}

// The test game keeps pushing its hero about. This one leaves it in peace, and is another build as far as the client's types go.
func TestPrediction(t *testing.T) {
	type Runner struct {
		Velocity geom.Vec2 `net:"min=-20,max=20,step=0.01,to=owner"`
	}
	type Controls struct {
		Fire bool
		Move geom.Vec2 `net:"min=-1,max=1,step=0.01"`
	}
	type Shot struct{ Power uint8 }
	onBoth(t, func(t *testing.T, r runtime) {
		s := must(server.New(schema.Must(schema.Component[Runner](), schema.Input[Controls](), schema.Event[Shot]()), nil))
		hero := must(s.Define("hero", Runner{}, motion.Heading{}))
		s.OnJoin(func(p *server.Player) error {
			p.Join(audience.Owner(1))
			p.Control(s.Spawn(hero, geom.V(1, 2), audience.Owner(1)))
			p.See(server.View{Radius: 100})
			return nil
		})
		server.MoveHeroes(s, func(at *motion.Position, facing *motion.Heading, r *Runner, in Controls, dt float64) {
			r.Velocity = r.Velocity.Add(in.Move.Scale(6).Sub(r.Velocity).Scale(0.25))
			at.Vec3 = at.Add(r.Velocity.Scale(dt).XYZ())
			facing.Angle += in.Move.X * dt
		})
		server.HandleInput(s, func(p *server.Player, in Controls) {
			if in.Fire {
				server.Emit(s, server.From(p.Hero()), Shot{255})
			}
		})
		t.Log(run(t, r.tests, "live", "PredictsAHero", serveHere(t, nil, "", s)))
	})
}

func TestWithNoServer(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		check(l.Close())
		run(t, r.tests, "live", "FindsNoServer", l.Addr().String())
	})
}

func TestInTheLandWar(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		run(t, r.tests, "live", "CommandsAnArmyInTheWar", serve(t, goProgram(t, "examples/war"), "--folder", t.TempDir(), "--speed", "8"))
	})
}

func TestThroughAKilledGateway(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		gateway := goProgram(t, "cmd/dunlin-gateway")
		found := start(t, gateway, "--embed-nats", ":0", "--listen", ":0").await(`listening on \S+`, `nats:\S+`)
		second, nats := found[0][len("listening on "):], found[1]
		serve(t, goProgram(t, "web/test/game"), "--nats", nats)
		first := start(t, gateway, "--nats", nats, "--listen", ":0")
		addresses := first.await(`listening on \S+`)[0][len("listening on "):] + "," + second

		player := start(t, r.tests, "live", "ResumesThroughAKilledGateway", addresses)
		player.await("kill the first")
		check(first.Process.Kill())
		player.await("^ok ")
	})
}

// serveHere runs a host in this process until the test ends, and returns its address.
func serveHere(t *testing.T, o *host.Options, match string, s *server.Server) string {
	h, l, served := must(host.New(o)), must(ws.Listen("127.0.0.1:0", nil)), make(chan error)
	must(h.Open(match, s))
	go func() { served <- h.Serve(t.Context(), l) }()
	t.Cleanup(func() { check(<-served) })
	return l.Addr().String()
}

func TestTicketsMatchesKeysAndALastCommand(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		type Farewell struct{}
		secret, news := bytes.Repeat([]byte("s"), 32), make(chan string, 8)
		s := must(server.New(schema.Must(schema.Command[Farewell]()), nil))
		s.OnJoin(func(p *server.Player) error {
			news <- "join of " + p.Identity().(ticket.Claims).Subject
			return nil
		})
		server.Handle(s, func(*server.Player, Farewell) error {
			news <- "farewell"
			return nil
		})
		s.OnLeave(func(*server.Player, server.Departure) { news <- "leave" })
		address := serveHere(t, &host.Options{Authenticate: must(ticket.Verifier(secret))}, "hill", s)

		t.Setenv("DUNLIN_TICKET", must(ticket.Sign(secret, ticket.Claims{Subject: "ada", Match: "hill"}, time.Hour)))
		run(t, r.tests, "live", "JoinsAMatchByTicketAndComesBackByKey", address)
		if got := []string{<-news, <-news, <-news}; !slices.Equal(got, []string{"join of ada", "farewell", "leave"}) {
			t.Errorf("the server saw %q", got)
		}
	})
}

func TestFramesOverASocketAllocateNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		s := must(server.New(crowdSchema, nil))
		populate(s, 500)
		run(t, r.tests, "live", "AllocatesNothingOverASocket", serveHere(t, nil, "", s))
	})
}
