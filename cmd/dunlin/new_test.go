package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

func list(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// fakeClone makes the least that passes for Dunlin's source.
func fakeClone(t *testing.T, folder string) string {
	t.Helper()
	must(t, createFolder(folder, map[string][]byte{
		"go.mod": []byte("module " + module + "\r\n\r\ngo 1.99\r\n\r\nrequire golang.org/x/sys v0.1.2\r\n"), "go.sum": nil,
		starter + "/main.go": []byte("// Starter is"), starter + "/starter.exe": nil,
	}))
	return folder
}

// The checks of the packages, in tools/dist, build such a game and run it.
func TestNewNamesTheGameAndItsSource(t *testing.T) {
	clone := fakeClone(t, filepath.Join(t.TempDir(), "a clone"))
	for _, c := range []struct {
		from string
		args []string
	}{{filepath.Join(clone, "examples"), nil}, {t.TempDir(), []string{"--source", clone}}} {
		t.Chdir(c.from)
		must(t, os.Mkdir("my games", 0o777))
		status, stdout, stderr := dunlin(t, append([]string{"new", "my games/2048/"}, c.args...)...)
		if status != cli.Done || !strings.Contains(stdout, "\tcd "+shellPath(filepath.FromSlash("my games/2048"))+"\n") {
			t.Fatalf("status %d, output %q, error %q", status, stdout, stderr)
		}
		if got := append(list(t, "my games"), list(t, "my games/2048")...); !slices.Equal(got, []string{"2048", "go.mod", "go.sum", "main.go"}) {
			t.Errorf("it wrote %q", got)
		}
		for file, wants := range map[string][]string{
			"main.go": {"// 2048 is"},
			"go.mod":  {"module example.com/2048\n", "go 1.99\n", "x/sys v0.1.2 //", `=> "` + filepath.ToSlash(clone) + `"`},
		} {
			for _, want := range wants {
				if text, _ := os.ReadFile("my games/2048/" + file); !strings.Contains(string(text), want) {
					t.Errorf("there is no %q in %s:\n%s", want, file, text)
				}
			}
		}
	}
}

func TestAFailedNewChangesNothing(t *testing.T) {
	broken := fakeClone(t, filepath.Join(t.TempDir(), "broken"))
	must(t, os.Remove(filepath.Join(broken, "go.sum")))
	clone := fakeClone(t, filepath.Join(t.TempDir(), "clone"))
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("empty", 0o777))
	must(t, os.WriteFile("file", nil, 0o666))
	for _, c := range []struct {
		name, source string
		status       int
		want         string
	}{
		{"", clone, cli.Usage, "letters"},
		{".", clone, cli.Usage, "letters"},
		{"my game", clone, cli.Usage, `"my game"`},
		{"<b>", clone, cli.Usage, "letters"},
		{"game\n", clone, cli.Usage, "letters"},
		{"_game", clone, cli.Usage, "beginning"},
		{strings.Repeat("a", 65), clone, cli.Usage, "64"},
		{"v2", clone, cli.Usage, "reserves"},
		{"Aux", clone, cli.Usage, "reserves"},
		{"empty", clone, cli.Failed, "exists already"},
		{"file", clone, cli.Failed, "exists already"},
		{"file/game", clone, cli.Failed, "cannot create"},
		{"absent/game", clone, cli.Failed, "no folder absent"},
		{"game", "empty", cli.Failed, "--source is empty"},
		{"game", broken, cli.Failed, "go.sum"},
	} {
		status, stdout, stderr := dunlin(t, "new", c.name, "--source", c.source)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("new %q: status %d, output %q, error %q; want status %d and one line with %q", c.name, status, stdout, stderr, c.status, c.want)
		}
	}
	if err := createFolder("game", map[string][]byte{"a": nil, "a/b": nil}); err == nil {
		t.Error("a is both a file and a folder")
	}
	if got := append(list(t, "."), list(t, "empty")...); !slices.Equal(got, []string{"empty", "file"}) {
		t.Errorf("it left %q", got)
	}
}
