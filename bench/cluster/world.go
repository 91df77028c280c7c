package main

import (
	"context"
	"encoding/gob"
	"log"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

type (
	// Count is a bot's command, and Counted the answer. They number from 1.
	Count   struct{ Number uint32 }
	Counted struct{ Number uint32 }
	// Stamp goes from a probe to the world, and Stamped on each tick to a probe. Both carry the clock of the machine.
	Stamp   struct{ Nanos int64 }
	Stamped struct{ Nanos int64 }
)

var game = schema.Must(schema.Component[bench.Health](), schema.Command[Count](), schema.Event[Counted](), schema.Command[Stamp](), schema.Event[Stamped]())

const probes = audience.Group("probes")

// question is what the bots' process asks of the world's, on its standard input.
type question struct{ Freeze, Truth bool }

type answer struct {
	Address string
	Stats   server.Stats
	Margin  float64
	// Players are by the payload of their join. Delays are those since the last answer.
	Players  map[string]*tally
	Entities map[uint32]truth
}

type tally struct {
	Joins, Handled, OutOfTurn int
	Delays                    []time.Duration
	View                      lod.Area
}

type truth struct {
	At geom.Vec2
	HP uint8
}

func serveWorld() error {
	s, err := bench.Crowd(game, *entities, *count, &server.Options{Workers: 1})
	if err != nil {
		return err
	}
	tallies := keepTallies(s)
	if err := s.Systems().Add(ecs.System{Name: "stamp", Before: []string{"crowd"}, Run: func(ecs.Time) {
		server.Emit(s, server.To(probes), Stamped{time.Now().UnixNano()})
	}}); err != nil {
		return err
	}
	own, err := ws.Listen("127.0.0.1:0", nil)
	if err != nil {
		return err
	}
	s.Listen(own)
	l, err := cluster.Listen(*worldOn, nil)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
		for q := (question{}); in.Decode(&q) == nil; q = (question{}) {
			done := make(chan answer, 1)
			err := s.Post(func() { done <- reply(s, q, own.Addr().String(), tallies) })
			if err == nil {
				err = out.Encode(<-done)
			}
			if err != nil {
				log.Fatal(err)
			}
		}
	}()
	return s.Serve(ctx, l)
}

func keepTallies(s *server.Server) map[string]*tally {
	tallies := map[string]*tally{}
	s.OnJoin(func(p *server.Player) error {
		name := string(p.Payload())
		if tallies[name] == nil {
			tallies[name] = new(tally)
		}
		tallies[name].Joins++
		p.Data = tallies[name]
		return nil
	})
	server.Handle(s, func(p *server.Player, c Count) error {
		t := p.Data.(*tally)
		if t.Handled++; int(c.Number) != t.Handled {
			t.OutOfTurn++
		}
		server.Emit(s, server.To(p.ID()), Counted(c))
		return nil
	})
	server.Handle(s, func(p *server.Player, c Stamp) error {
		t := p.Data.(*tally)
		t.Delays = append(t.Delays, time.Since(time.Unix(0, c.Nanos)))
		p.Join(probes)
		return nil
	})
	return tallies
}

func reply(s *server.Server, q question, address string, tallies map[string]*tally) answer {
	a := answer{Address: address, Stats: s.Stats(), Margin: s.Margin(), Players: map[string]*tally{}}
	for _, p := range s.Players() {
		p.Data.(*tally).View = p.Views(nil)[0].Area()
	}
	for name, t := range tallies {
		told := *t
		a.Players[name], t.Delays = &told, nil
	}
	if q.Freeze {
		_ = s.Systems().Remove("crowd") // it is there
	}
	if q.Truth {
		a.Entities = map[uint32]truth{}
		ecs.NewQuery2[motion.Position, bench.Health](s.World()).Each(func(e ecs.Entity, at *motion.Position, h *bench.Health) {
			a.Entities[s.ID(e)] = truth{at.XY(), h.HP}
		})
	}
	return a
}
