package main

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// request is what a client has done since the last tick.
type request struct {
	// Dial gives up the connection for a new one, before the packets are sent.
	Dial    bool
	Packets [][]byte
	// Truth asks for the position of each entity.
	Truth bool
}

// reply is what came of one tick.
type reply struct {
	Packets [][]byte
	Closed  bool
	Time    float64
	Truth   map[uint32]geom.Vec3 `json:",omitempty"`
}

// lockstep serves a crowd to one client on a virtual clock, so that minutes take moments.
// Walkers turn every five seconds or so, and in each tick one fires and one is replaced.
func lockstep(n int) {
	s := must(server.New(declared, &server.Options{Workers: 1}))
	walker := must(s.Define("walker", health{100}, motion.FaceVelocity{}, velocity{}))
	random := rand.New(rand.NewPCG(1, 1))
	spawn := func() ecs.Entity { return s.Spawn(walker, geom.V(500*random.Float64(), 500*random.Float64())) }
	crowd := make([]ecs.Entity, n)
	for i := range crowd {
		crowd[i] = spawn()
	}
	walkers := ecs.NewQuery2[motion.Position, velocity](s.World())
	check(s.Systems().Add(ecs.System{Name: "walk", Run: func(t ecs.Time) {
		walkers.Each(func(_ ecs.Entity, at *motion.Position, v *velocity) {
			if random.IntN(100) == 0 {
				v.Vec3 = geom.Direction(7 * random.Float64()).Scale(3).XYZ()
			}
			at.Vec3 = at.Add(v.Scale(t.Delta))
		})
		i := random.IntN(n)
		server.Emit(s, server.From(crowd[i]), shot{Power: 1})
		s.World().Despawn(crowd[i])
		crowd[i] = spawn()
	}}))
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 5000})
		return nil
	})
	network := sim.New(1)
	s.Listen(network)
	path := network.Path(sim.Link{Reliable: true})

	var conn transport.Conn
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var asked request
		check(in.Decode(&asked))
		if asked.Dial {
			path.Cut()
			conn = path.Dial()
		}
		for _, packet := range asked.Packets {
			_ = conn.Send(packet) // Receive reports the end
		}
		network.Advance(50 * time.Millisecond)
		check(s.Step())
		answer := collect(conn)
		if answer.Time = s.Time().Now; asked.Truth {
			answer.Truth = map[uint32]geom.Vec3{}
			walkers.Each(func(e ecs.Entity, at *motion.Position, _ *velocity) { answer.Truth[s.ID(e)] = at.Vec3 })
		}
		check(out.Encode(answer))
	}
}

func collect(conn transport.Conn) reply {
	answer := reply{Packets: [][]byte{}}
	for {
		packet, err := conn.Receive()
		if answer.Closed = err != nil; packet.Data == nil {
			return answer
		}
		answer.Packets = append(answer.Packets, append([]byte(nil), packet.Data...))
	}
}
