package sleep_test

import (
	"log/slog"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const tick = 50 * time.Millisecond

func TestFiguresCountTheStepsOfASleep(t *testing.T) {
	play(t, setting{link: stream, hosted: true}, func(r *rig) {
		r.join(client.Options{})
		r.fallAsleep()
		for range 500 {
			r.run(7 * frame)
			stats, due := r.game.Stats(), time.Since(r.began)/tick
			if stats.Steps != int64(due)+1 || !stats.LastStep.Equal(r.began.Add(due*tick)) || stats.Overruns > 0 || stats.Skipped > 0 {
				r.t.Fatalf("after step %d, the figures are %+v", due, stats)
			}
		}
		if stats := r.host.Stats(); stats.Stalled != 0 || stats.Connections != 1 {
			r.t.Errorf("the host's figures are %+v", stats)
		}
	})
}

func TestASaveOfASleepingMatchIsOfThePresent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	play(t, setting{link: stream}, func(r *rig) {
		r.fallAsleep()
		asked := time.Since(r.began)
		r.must(save.WriteLive(r.t.Context(), r.game.Server, path))
		if waited := time.Since(r.began) - asked; waited > tick {
			r.t.Errorf("the save has waited for %v", waited)
		}
		restored, err := server.New(declared, &server.Options{Workers: 1, Logger: slog.New(slog.DiscardHandler)})
		r.must(err)
		defer func() { r.must(restored.Close()) }()
		for _, name := range []string{"thing", "spy"} {
			_, err = restored.Define(name)
			r.must(err)
		}
		_, err = save.Restore(restored, path, nil)
		r.must(err)
		if now := restored.Time().Now; math.Abs(now-asked.Seconds()) > tick.Seconds() {
			r.t.Errorf("a save after %v is of the time %v", asked, now)
		}
	})
}

func TestWhatNeedsEveryStepKeepsAMatchAwake(t *testing.T) {
	for name, begin := range map[string]func(*rig, *game){
		"recording": func(r *rig, g *game) {
			_, err := replay.Record(g.Server, filepath.Join(r.t.TempDir(), "replay"), nil)
			r.must(err)
		},
		"breakdown": func(_ *rig, g *game) { g.SetBreakdown(true) },
		// That of a cluster is such a one.
		"listener that cannot wake it": func(_ *rig, g *game) { g.Listen(sim.New(2)) },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, setting{link: stream}, func(r *rig) {
				r.join(client.Options{})
				r.fallAsleep()
				r.post(func(g *game) { begin(r, g) })
				r.run(longQuiet)
				if steps := r.stepsIn(100 * tick); steps != 100 {
					r.t.Errorf("%d of 100 steps were taken", steps)
				}
				r.neverLost()
			})
		})
	}
}
