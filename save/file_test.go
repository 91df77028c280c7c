package save_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type fullDisk struct{}

func (fullDisk) WriteTo(w io.Writer) (int64, error) {
	n, _ := w.Write([]byte("half"))
	return int64(n), errors.New("the disk is full")
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "world")
	s, thing := newServer(nil)
	check(t, save.Write(s, path))
	old := must(os.ReadFile(path))

	wantError(t, save.Replace(path, fullDisk{}), "the disk is full")
	wantError(t, save.Write(s, folder), "not a regular file")
	wantError(t, save.Write(s, filepath.Join(folder, "absent", "world")), "absent")
	s.World().Spawn(thing, func() {})
	wantError(t, save.Write(s, path), "cannot be saved")
	if left := must(os.ReadDir(folder)); len(left) != 1 || !bytes.Equal(old, must(os.ReadFile(path))) {
		t.Errorf("the file has changed, or the folder holds %v", left)
	}
	if _, err := save.Restore(s, path+"?", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has neither")
	}
	path, link := filepath.Join(t.TempDir(), "world"), filepath.Join(t.TempDir(), "link")
	s, _ := newServer(nil)
	check(t, save.Write(s, path))
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 {
		t.Errorf("a new file has the mode %v", mode)
	}
	check(t, errors.Join(os.Chmod(path, 0o640), os.Symlink(path, link)))
	step(t, s, 1)
	check(t, save.Write(s, link))
	if mode := must(os.Stat(path)).Mode(); mode != 0o640 || !bytes.Equal(must(os.ReadFile(path)), fileOf(t, s)) {
		t.Errorf("the file has the mode %v, or the old contents", mode)
	}
}

func TestDamageIsFound(t *testing.T) {
	file := readVersion1(t)
	h := newHarbour(must(server.New(harbourSchema, &quiet)), nil)
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{flipped, file[:i]} {
			if _, err := save.RestoreFrom(h.Server, bytes.NewReader(bad), nil); err == nil {
				t.Fatalf("damage at byte %d was not found", i)
			}
		}
	}
	refused(t, h.Server, []byte("t,id,x,y"), nil, "not a Dunlin save")
	refused(t, h.Server, file[:len(file)/2], nil, "cut short")
	refused(t, h.Server, slices.Concat(file, []byte{0}), nil, "damaged")
	refused(t, h.Server, slices.Concat(file[:8], []byte{2}, file[9:]), nil, "format version 2")
	refused(t, h.Server, file, &save.Options{Memory: -1}, "negative")
	for _, memory := range []int64{100, 5000, 50_000} {
		refused(t, h.Server, file, &save.Options{Memory: memory}, "Options.Memory")
	}
}

// A save has the first tick whose systems have not run.
func TestWhenASnapshotCanBeTaken(t *testing.T) {
	h, thing := newMatch(func(*server.Player) {})
	s, runs := h.Server, int64(0)
	save.Keep(s, "runs", &runs)
	var files [][]byte
	s.OnLeave(func(*server.Player, server.Departure) { files = append(files, fileOf(t, s)) })
	check(t, s.Systems().Add(ecs.System{Name: "kick", Run: func(ecs.Time) {
		runs++
		_, err := save.Take(s)
		wantError(t, err, "Server.Post")
		for _, p := range s.Players() {
			p.Kick("")
			check(t, s.Post(func() { files = append(files, fileOf(t, s)) }))
		}
	}}))
	must(h.Join(sim.Perfect(), nil))
	check(t, h.Run(time.Second))
	s.World().SpawnBatch(thing, 1, func(int, ecs.Entity) {
		_, err := save.Take(s)
		wantError(t, err, "a loop")
	})
	check(t, s.Close())
	if files = append(files, fileOf(t, s)); len(files) != 3 {
		t.Fatalf("%d files", len(files))
	}
	for i, file := range files {
		to, _ := newServer(secretSchema)
		save.Keep(to, "runs", &runs)
		if must(save.RestoreFrom(to, bytes.NewReader(file), nil)); to.Time().Tick != runs {
			t.Errorf("file %d goes on at tick %d, after %d steps", i, to.Time().Tick, runs)
		}
	}
}

func TestWriteLive(t *testing.T) {
	s, thing := newServer(nil, Cargo{})
	e, path := s.World().Spawn(thing), filepath.Join(t.TempDir(), "world")
	check(t, s.Systems().Add(ecs.System{Name: "mine", Run: func(ecs.Time) { ecs.Get[Cargo](s.World(), e).Ore++ }}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := save.WriteLive(ctx, s, path); !errors.Is(err, context.Canceled) {
		t.Errorf("with no step, got %v", err)
	}
	step(t, s, 5)
	done := make(chan error, 1)
	go func() { done <- save.WriteLive(t.Context(), s, path) }()
	for len(done) == 0 {
		step(t, s, 1)
	}
	check(t, <-done)
	to, _ := newServer(nil, Cargo{})
	must(save.Restore(to, path, nil))
	if ore := ecs.Get[Cargo](to.World(), e).Ore; ore < 5 || ore != float64(to.Time().Tick) {
		t.Errorf("%g ore at tick %d", ore, to.Time().Tick)
	}
}
