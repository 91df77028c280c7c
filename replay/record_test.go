package replay

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAPlayersViewHasWhatItMayKnow(t *testing.T) {
	g, path := newGame(t, 1, 100, server.Options{}), filepath.Join(t.TempDir(), "player.replay")
	g.Server.OnJoin(func(p *server.Player) error {
		g.viewer = p
		p.Join(audience.Owner(1))
		p.See(server.View{Follow: g.units[0], Radius: 20})
		p.Pin(g.units[7])
		return nil
	})
	live, err := g.Join(sim.Perfect(), nil)
	must(t, err)
	must(t, g.Run(time.Second))
	var heard []hit
	reasons := func(c *client.Client) map[client.Reason]int {
		counts := map[client.Reason]int{}
		c.OnRemove(func(_ ecs.Entity, why client.Reason) { counts[why]++ })
		return counts
	}
	liveReasons := reasons(live.Client)
	client.OnEvent(live.Client, func(e client.Event[Hit]) {
		heard = append(heard, hit{live.ID(e.Source), live.ID(e.Value.Victim), e.Value.Tick})
	})

	g.truth = nil
	r, err := RecordPlayer(g.viewer, path, &Options{Patience: time.Hour})
	must(t, err)
	must(t, g.Run(10*time.Second))
	g.viewer.Leave(audience.Owner(1))
	g.viewer.Join(audience.Owner(2))
	g.viewer.Unpin(g.units[7])
	must(t, g.Run(10*time.Second))
	g.viewer.Kick("enough")
	must(t, g.Run(time.Second))
	<-r.Done()
	must(t, r.Err())

	c := newCinema(t, path, PlayOptions{})
	replayed := reasons(c.client.Client)
	c.playOut(g.truth)
	if c.tick() != 399 || c.Status().Cut || len(g.truth[399]) > 80 {
		t.Errorf("ended at %g with %d entities; status %+v", c.tick(), len(g.truth[399]), c.Status())
	}
	if len(heard) < 10 || !slices.Equal(c.hits, heard) {
		t.Errorf("events %v, want %v", c.hits, heard)
	}
	if len(liveReasons) != 3 || !maps.Equal(replayed, liveReasons) {
		t.Errorf("entities left as %v, want %v", replayed, liveReasons)
	}
}

func TestALargeWorldComesInOverSomeTicks(t *testing.T) {
	g, file := newGame(t, 2, 12_000, server.Options{}), new(memory)
	must(t, g.Run(time.Second/tickRate))
	g.truth = nil
	r, err := Record(g.Server, "match", &Options{Patience: time.Hour, Create: into(file)})
	must(t, err)
	must(t, g.Run(time.Second/2))
	must(t, r.Close())
	c := newCinema(t, store(t, file.Bytes()), PlayOptions{})
	c.SetPaused(true)
	c.SeekTo(0)
	c.run(10)
	first := len(c.picture(c.client))
	c.SeekTo(time.Hour)
	c.run(40)
	if c.shows(g.truth, exact); first == 0 || first > 6000 {
		t.Errorf("the first tick has %d entities", first)
	}
}

func TestAFileIsNeverOverwritten(t *testing.T) {
	var log strings.Builder
	g, path := newGame(t, 3, 5, server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}), store(t, []byte("precious"))
	if _, err := Record(g.Server, path, nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("between steps: %v", err)
	}
	var r *Recorder
	must(t, g.Server.Post(func() { r, _ = Record(g.Server, path, nil) }))
	must(t, g.Run(time.Second))
	<-r.Done()
	if text, _ := os.ReadFile(path); !errors.Is(r.Err(), fs.ErrExist) || string(text) != "precious" || !strings.Contains(log.String(), "exists") {
		t.Errorf("inside a step: %v; the file has %q, and the log %q", r.Err(), text, &log)
	}
	if _, err := Record(g.Server, path+"2", &Options{Keyframes: time.Millisecond}); err == nil || !strings.Contains(err.Error(), "Keyframes") {
		t.Errorf("with bad options: %v", err)
	}
}

func TestClosingTheServerFinishesTheFile(t *testing.T) {
	g, path := newGame(t, 4, 5, server.Options{}), filepath.Join(t.TempDir(), "match.replay")
	_, err := Record(g.Server, path, nil)
	must(t, err)
	must(t, g.Run(time.Second))
	must(t, g.Server.Close())
	if report, err := Inspect(t.Context(), path); err != nil || report.Cut || report.Length != 950*time.Millisecond {
		t.Errorf("report %+v, error %v", report, err)
	}
}

// disk is a destination that fills up, or else hangs at that point until it is released.
type disk struct {
	memory
	room    int
	release chan struct{}
	synced  int
	mu      sync.Mutex
}

// left returns what a crash, and a power cut, would leave now.
func (d *disk) left() (written, synced []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	written = slices.Clone(d.Bytes())
	return written, written[:d.synced]
}

func (d *disk) Write(b []byte) (int, error) {
	d.mu.Lock()
	n, _ := d.memory.Write(b[:min(len(b), d.room-d.Len())])
	d.mu.Unlock()
	if n == len(b) {
		return n, nil
	}
	if d.release != nil {
		<-d.release
	}
	return n, syscall.ENOSPC
}

func (d *disk) Sync() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.synced = d.Len()
	return nil
}

// live steps a game in the time of a synctest bubble.
func live(t *testing.T, g *game, d time.Duration) {
	began := time.Now()
	for ticks := time.Tick(time.Second / tickRate); time.Since(began) < d; <-ticks {
		before := time.Now()
		if must(t, g.Run(time.Second/tickRate)); time.Since(before) != 0 {
			t.Fatalf("a tick waited for %v", time.Since(before))
		}
	}
	synctest.Wait()
}

func TestABadDiskEndsOnlyTheRecording(t *testing.T) {
	for name, c := range map[string]struct {
		hangs   bool
		options Options
		want    string
	}{
		"full":          {false, Options{}, syscall.ENOSPC.Error()},
		"hung":          {true, Options{}, "behind by more than 10s"},
		"hung and busy": {true, Options{Buffer: 3000}, "behind by more than 3000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log strings.Builder
				g, d := newGame(t, 5, 40, server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}), &disk{room: 4000}
				if c.options.Create = into(d); c.hangs {
					d.release = make(chan struct{})
					defer close(d.release)
				}
				r, err := Record(g.Server, "match", &c.options)
				must(t, err)
				live(t, g, 30*time.Second)
				if err := r.Err(); err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrBehind) != c.hangs {
					t.Fatalf("error %v", err)
				}
				if err := r.Close(); !errors.Is(err, r.Err()) || strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), c.want) {
					t.Errorf("Close returns %v; the log has %q", err, &log)
				}
				written, _ := d.left()
				played := newCinema(t, store(t, written), PlayOptions{})
				if ticks := played.playOut(g.truth); ticks < 20 || !played.Status().Cut || len(g.truth) != 600 {
					t.Errorf("played %d ticks of %d; status %+v", ticks, len(g.truth), played.Status())
				}
			})
		})
	}
}

func TestCreatingAFileDoesNotHoldUpAStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, file := newGame(t, 6, 10, server.Options{}), new(memory)
		var r *Recorder
		must(t, g.Server.Post(func() {
			r, _ = Record(g.Server, "match", &Options{Create: func(string) (io.WriteCloser, error) {
				<-time.After(3 * time.Second)
				return file, nil
			}})
		}))
		live(t, g, 5*time.Second)
		must(t, r.Close())
		if ticks := newCinema(t, store(t, file.Bytes()), PlayOptions{}).playOut(g.truth); ticks < 95 {
			t.Errorf("played %d ticks", ticks)
		}
	})
}

func TestACrashLosesLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, d := newGame(t, 7, 10, server.Options{}), &disk{room: 1 << 20}
		_, err := Record(g.Server, "match", &Options{Create: into(d)})
		must(t, err)
		lost := func(file []byte) time.Duration {
			report, err := Inspect(t.Context(), store(t, file))
			must(t, err)
			return time.Duration(len(g.truth)-1)*time.Second/tickRate - report.Length
		}
		live(t, g, 3*time.Second)
		for range 30 {
			live(t, g, 350*time.Millisecond)
			if written, synced := d.left(); lost(written) > 1250*time.Millisecond || lost(synced) > 2500*time.Millisecond {
				t.Fatalf("a crash loses %v, and a power cut %v", lost(written), lost(synced))
			}
		}
		<-time.After(3 * time.Second)
		synctest.Wait()
		if _, synced := d.left(); lost(synced) > time.Second/4 {
			t.Errorf("a game that has stopped stepping loses %v", lost(synced))
		}
	})
}
