package save_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("it needs symbolic links or file locks")
	}
}

// snapshots returns one of each of a world's first ticks.
func snapshots(t *testing.T, n int) (all []*save.Snapshot) {
	s, _ := newServer(nil)
	for range n {
		all = append(all, must(save.Take(s)))
		step(t, s, 1)
	}
	return all
}

func wantTick(t *testing.T, path string, want int64) {
	t.Helper()
	s, _ := newServer(nil)
	must(save.Restore(s, path, nil))
	if got := s.Time().Tick; got != want {
		t.Errorf("%s has tick %d, want %d", path, got, want)
	}
}

func TestTheNewerSnapshotStays(t *testing.T) {
	needUnix(t)
	folder := t.TempDir()
	t.Chdir(folder)
	path := filepath.Join(folder, "world")
	check(t, errors.Join(os.Symlink(".", "here"), os.Symlink("world", "link")))
	spellings := []string{path, "world", "here/world", "link"}
	all := snapshots(t, 16)
	check(t, all[1].WriteFile(path))
	for _, spelling := range spellings {
		check(t, all[0].WriteFile(spelling))
		wantTick(t, path, 1)
	}

	var writers sync.WaitGroup
	for i, snapshot := range all {
		writers.Go(func() {
			if err := snapshot.WriteFile(spellings[i%len(spellings)]); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantTick(t, path, 15)
	if left := must(os.ReadDir(folder)); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}

	// An old snapshot still goes where no newer one is.
	check(t, errors.Join(all[2].WriteFile("backup"), os.Remove(path), all[5].WriteFile(path)))
	wantTick(t, path, 5)
	// A world that is rolled back is newer than what it replaces.
	s, _ := newServer(nil)
	must(save.Restore(s, "backup", nil))
	check(t, save.Write(s, path))
	wantTick(t, path, 2)
}

// interrupted is contents whose writing is interrupted by something else.
type interrupted func()

func (f interrupted) WriteTo(io.Writer) (int64, error) {
	f()
	return 0, nil
}

func TestLeftoversAreRemoved(t *testing.T) {
	needUnix(t)
	folder := filepath.Join(t.TempDir(), "[saves]")
	in := func(name string) string { return filepath.Join(folder, name) }
	check(t, errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(in(".dunlin-123.tmp"), nil, 0o600), os.WriteFile(in("notes.tmp"), nil, 0o600)))
	s, _ := newServer(nil)
	// The outer write fails if the inner one removes its temporary file.
	check(t, save.Replace(in("outer"), interrupted(func() { check(t, save.Write(s, in("inner"))) })))
	left := must(os.ReadDir(folder))
	if len(left) != 3 || left[1].Name() != "notes.tmp" {
		t.Errorf("the folder holds %v", left)
	}
}

func TestABusyRenameIsRetriedOnWindows(t *testing.T) {
	const accessDenied, sharingViolation, diskFull = 5, 32, 112
	for _, c := range []struct {
		goos     string
		errno    syscall.Errno
		busyFor  time.Duration
		succeeds bool
	}{
		{"windows", accessDenied, time.Second, true},
		{"windows", sharingViolation, time.Second, true},
		{"windows", sharingViolation, 5 * time.Second, false},
		{"windows", diskFull, time.Millisecond, false},
		{"linux", accessDenied, time.Millisecond, false},
	} {
		var now time.Duration
		err := save.RetryWhileBusy(c.goos, func(d time.Duration) { now += d }, func() error {
			if now < c.busyFor {
				return &os.LinkError{Op: "rename", Err: c.errno}
			}
			return nil
		})
		if c.succeeds != (err == nil) {
			t.Errorf("%+v: got %v after %v", c, err, now)
		}
	}
}

func TestALinkToAFileThatIsNotThereYet(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	check(t, errors.Join(
		os.MkdirAll("volume/saves", 0o700),
		os.Symlink("volume/saves", "saves"),
		os.Symlink("../world", "saves/link"),
		os.Symlink("loop", "loop"),
	))
	all := snapshots(t, 2)
	check(t, all[0].WriteFile("saves/link"))
	wantTick(t, "volume/world", 0)
	check(t, all[1].WriteFile("saves/../world"))
	wantTick(t, "saves/link", 1)
	wantError(t, all[1].WriteFile("loop"), "a loop")
}

func TestAFileThatWasNotRestoredIsNotReplaced(t *testing.T) {
	folder := t.TempDir()
	path, backup := filepath.Join(folder, "world"), filepath.Join(folder, "backup")
	failed := func() *server.Server {
		s, _ := newServer(nil)
		if _, err := save.Restore(s, path, nil); err == nil {
			t.Fatal("the file was restored")
		}
		return s
	}
	good := readVersion1(t)
	check(t, os.WriteFile(path, good, 0o600))
	s := failed()
	wantError(t, save.Write(s, path), "failed to restore")
	if !bytes.Equal(must(os.ReadFile(path)), good) {
		t.Error("the file was replaced")
	}

	// The game goes on from a backup.
	check(t, save.Write(s, backup))
	must(save.Restore(s, backup, nil))
	check(t, save.Write(s, path))

	// A damaged file is not worth keeping.
	check(t, os.WriteFile(path, good[:100], 0o600))
	check(t, save.Write(failed(), path))
}

// If Serve fails at once, the recipe saves a world that has not stepped since it was restored.
func TestSavingStraightAfterRestoringLosesNothing(t *testing.T) {
	fresh := func() *harbour { return newHarbour(must(server.New(harbourSchema, &quiet)), walledSea()) }
	once, between, twice := fresh(), fresh(), fresh()
	must(save.Restore(once.Server, version1, nil))
	must(save.Restore(between.Server, version1, nil))
	carry(t, between.Server, twice.Server, nil)
	for tick := range 30 * 20 {
		step(t, once.Server, 1)
		step(t, twice.Server, 1)
		for _, name := range []string{"mover", "via", "stunned", "unplanned", "patrol", "first", "follower", "walker"} {
			a, b := place(once.Server, once.named[name]), place(twice.Server, twice.named[name])
			if !near(a, b) {
				t.Fatalf("after %d ticks, %s is at %v, want %v", tick, name, b, a)
			}
		}
	}
}
