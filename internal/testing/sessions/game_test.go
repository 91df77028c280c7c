package sessions

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

type (
	// Order is answered by Done, unless it is one to refuse.
	Order struct{ Number uint32 }
	Done  struct{ Number uint32 }
	// Beat goes to everyone in each tick.
	Beat struct{ Tick uint32 }
	// Rumour is for a team.
	Rumour struct{ Number uint32 }
)

var declared = schema.Must(schema.Command[Order](), schema.Event[Done](), schema.Event[Beat](), schema.Event[Rumour]())

const rocks, tickRate = 196, 20

func refuses(number uint32) bool { return number%5 == 0 }

// newGame returns a field of rocks, all of which each player sees.
func newGame(t *testing.T, limits server.Limits, log *slog.Logger) *server.Server {
	s, err := server.New(declared, &server.Options{TickRate: tickRate, Workers: 1, Limits: limits, Logger: log})
	check(t, err)
	rock, err := s.Define("rock")
	check(t, err)
	for i := range rocks {
		s.Spawn(rock, geom.V(float64(i%14-7)*35, float64(i/14-7)*35))
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 400})
		return nil
	})
	server.Handle(s, func(p *server.Player, order Order) error {
		if refuses(order.Number) {
			return errors.New("not that one")
		}
		server.Emit(s, server.To(p.ID()), Done(order))
		return nil
	})
	check(t, s.Systems().Add(ecs.System{Name: "beat", Run: func(now ecs.Time) {
		server.Emit(s, server.To(audience.Everyone), Beat{uint32(now.Tick)})
	}}))
	return s
}

// newPlayback returns a replay of a minute of the game.
func newPlayback(t *testing.T, limits server.Limits, log *slog.Logger) *replay.Playback {
	s, path := newGame(t, limits, log), filepath.Join(t.TempDir(), "game.replay")
	recorder, err := replay.Record(s, path, nil)
	check(t, err)
	for range 60 * tickRate {
		check(t, s.Step())
	}
	check(t, errors.Join(s.Close(), recorder.Err()))
	playback, err := replay.Open(path, &replay.PlayOptions{Limits: limits, Logger: log})
	check(t, err)
	t.Cleanup(func() { check(t, playback.Close()) })
	return playback
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
