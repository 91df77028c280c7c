package save_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestThePanicThatEndsAWorldKeepsTheLastSave(t *testing.T) {
	const cause = "the vault is half robbed"
	system := func(w *town, run func()) {
		check(w.t, w.Server.Systems().Add(ecs.System{Name: "rob", Run: func(ecs.Time) { run() }}))
	}
	panics := map[string]func(w *town){
		"posted work": func(w *town) { check(w.t, w.Server.Post(func() { panic(cause) })) },
		"a system":    func(w *town) { system(w, func() { panic(cause) }) },
		"a parallel loop": func(w *town) {
			query := ecs.NewQuery1[Cargo](w.Server.World())
			system(w, func() { query.ParallelChunks(func(*ecs.Chunk, []Cargo) { panic(cause) }) })
		},
		"a loop with queued changes": func(w *town) {
			check(w.t, w.Server.Post(func() {
				ecs.NewQuery(w.Server.World()).Chunks(func(c *ecs.Chunk) {
					w.Server.World().Despawn(c.Entities()[0])
					panic(cause)
				})
			}))
		},
		"an observer": func(w *town) {
			ecs.OnAdd(w.Server.World(), func(ecs.Entity, *Cargo) { panic(cause) })
			check(w.t, w.Server.Post(func() { w.Server.Spawn(w.thing, geom.V(0, 0)) }))
		},
		"OnLeave": func(w *town) {
			w.Server.OnLeave(func(*server.Player, server.Departure) { panic(cause) })
			w.Server.Players()[0].Kick("")
		},
		"OnLeave at the shutdown": func(w *town) {
			w.Server.OnLeave(func(*server.Player, server.Departure) { panic(cause) })
		},
	}
	recovering := func(f func() error) {
		defer func() { _ = recover() }()
		check(t, f())
	}
	loops := map[string]func(context.Context, *server.Server){
		"Serve": func(ctx context.Context, s *server.Server) { _ = s.Serve(ctx, sim.New(1)) },
		"a host": func(ctx context.Context, s *server.Server) {
			h := must(host.New(&host.Options{Logger: quiet.Logger}))
			must(h.Open("", s))
			_ = h.Serve(ctx)
		},
		"a loop of the game's": func(_ context.Context, s *server.Server) {
			recovering(s.Step)
			recovering(s.Step)
			recovering(s.Close)
		},
	}
	for where, arrange := range panics {
		for under, run := range loops {
			t.Run(where+" under "+under, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					w, path := newTown(t), filepath.Join(t.TempDir(), "world.save")
					w.Server.Spawn(w.thing, geom.V(1, 1))
					w.enter("ada")
					check(t, save.Write(w.Server, path))
					good := must(os.ReadFile(path))
					arrange(w)
					ctx, stop := context.WithTimeout(t.Context(), time.Second)
					defer stop()
					run(ctx, w.Server)
					wantError(t, save.Write(w.Server, path), cause)
					check(t, w.Server.Close())
					wantError(t, save.WriteLive(ctx, w.Server, path), cause)
					if !bytes.Equal(good, must(os.ReadFile(path))) {
						t.Error("the good file was replaced")
					}
				})
			})
		}
	}
}

func TestPostedWorkCanCloseTheServerAndSaveIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newTown(t)
		w.enter("ada")
		left := false
		w.Server.OnLeave(func(*server.Player, server.Departure) { left = true })
		check(t, w.Server.Post(func() {
			closing := w.Server.Close()
			if _, err := save.Take(w.Server); errors.Join(closing, err) != nil || !left {
				t.Errorf("the errors are %v and %v; OnLeave has run: %v", closing, err, left)
			}
		}))
		check(t, w.Server.Serve(t.Context(), sim.New(1))) // and it returns
	})
}
