package main

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/base/release"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

func dunlin(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, log strings.Builder
	status = run(t.Context(), args, &out, &log)
	return status, out.String(), log.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// expand splits a command line, and replaces the words that stand for something.
func expand(line string, words map[string]string) []string {
	args := strings.Fields(line)
	for i, arg := range args {
		if word, ok := words[arg]; ok {
			args[i] = word
		}
	}
	return args
}

func TestFailures(t *testing.T) {
	// This port is taken, by something that hangs up on everyone.
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, taken.Close()) }()
	go func() {
		for conn, err := taken.Accept(); err == nil; conn, err = taken.Accept() {
			_ = conn.Close()
		}
	}()
	words := map[string]string{
		"GOOD": writeFile(t, "t,id,x,y\n0,a,1,2\n"), "BAD": writeFile(t, "t,id,x,y\n0,a,1,2\n1,a,oops,2\n"),
		"ABSENT": filepath.Join(t.TempDir(), "absent.csv"), "TAKEN": taken.Addr().String(),
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"dance", cli.Usage, "dance"},
		{"play", cli.Usage, `"<file>" (see dunlin play --help)`},
		{"play GOOD --listen 8080", cli.Usage, "HOST:PORT"},
		{"play GOOD --listen :70000", cli.Usage, "65535"},
		{"play GOOD --listen TAKEN", cli.Failed, words["TAKEN"]},
		{"play ABSENT --listen :0", cli.Failed, "absent.csv"},
		{"play BAD --listen :0", cli.Failed, "run.csv:3: "},
		{"watch", cli.Usage, "<address>"},
		{"watch nowhere", cli.Usage, "HOST:PORT"},
		{"watch TAKEN --for soon", cli.Usage, "--for"},
		{"watch TAKEN --for -1s", cli.Usage, "positive"},
		{"watch TAKEN --for 1s", cli.Failed, "cannot connect"},
		{"watch ftp://127.0.0.1", cli.Usage, "ws://"},
		{"watch TAKEN --match " + strings.Repeat("m", 65), cli.Usage, "--match"},
		{"gen ts ws://", cli.Usage, "ws://HOST"},
		{"gen ts GOOD --out GOOD", cli.Usage, "overwrite"},
		{"gen json TAKEN", cli.Failed, "cannot connect"},
		{"bench tracks GOOD --profile GOOD", cli.Usage, "overwrite"},
		{"bench", cli.Usage, "<scenario>"},
		{"bench parade", cli.Usage, "crowd, "},
		{"bench tracks", cli.Usage, "needs a file"},
		{"bench crowd GOOD", cli.Usage, "takes no file"},
		{"bench tracks BAD", cli.Failed, "run.csv:3: "},
		{"bench crowd --entities 0", cli.Usage, "entities is 0"},
		{"bench crowd --entities 99999999999", cli.Usage, "entities"},
		{"bench crowd --clients -1", cli.Usage, "clients is -1"},
		{"bench crowd --seconds NaN", cli.Usage, "seconds is NaN"},
		{"bench crowd --seconds 1e9", cli.Usage, "seconds"},
		{"bench crowd --budget -1", cli.Usage, "budget"},
		{"bench crowd --workers 5000", cli.Usage, "workers"},
		{"bench crowd --net good", cli.Usage, "bad, perfect, tcp"},
		{"bench crowd --smoothing wobbly", cli.Usage, "extrapolate"},
		{"bench hotspot --entities 1000000 --clients 1000", cli.Usage, "room for"},
	} {
		status, stdout, stderr := dunlin(t, expand(c.line, words)...)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("dunlin %s: status %d, output %q, error %q; want status %d and one line with %q", c.line, status, stdout, stderr, c.status, c.want)
		}
	}
}

func TestHelp(t *testing.T) {
	for line, want := range map[string]string{
		"--help": "watch", "play --help": "--loop", "watch -h": "--for", "bench crowd --help": "hotspot",
		"help": "watch", "help gen ts": "--out", "--version": "dunlin " + release.Version + "\n",
	} {
		if status, stdout, stderr := dunlin(t, strings.Fields(line)...); status != cli.Done || !strings.Contains(stdout, want) || stderr != "" {
			t.Errorf("dunlin %s: status %d, output %q, error %q", line, status, stdout, stderr)
		}
	}
	if status, stdout, stderr := dunlin(t); status != cli.Usage || stdout != "" || !strings.Contains(stderr, "Commands:") {
		t.Errorf("dunlin alone: status %d, output %q, error %q", status, stdout, stderr)
	}
}

func TestBenchPrintsEveryFigure(t *testing.T) {
	args := strings.Fields("bench hotspot --entities 30 --clients 2 --seconds 0.5 --seed 7 --net tcp --bands --budget 9000 --smoothing extrapolate --workers 1")
	_, table, _ := dunlin(t, args...)
	status, stdout, stderr := dunlin(t, append(args, "--json")...)
	if status != cli.Done || stderr != "" {
		t.Fatalf("status %d, error %q", status, stderr)
	}
	var got map[string]any
	must(t, json.Unmarshal([]byte(stdout), &got))
	for key := range strings.FieldsSeq(`visible cpu_ms_per_tick worst_tick_ms sim_ms_per_tick bytes_per_entity_s join_bytes_per_entity
		sent_error_max_m missing_share client_ms_per_frame error_mean_m error_p99_m velocity_change_rms stalled_share
		wrong_entities allocs_per_tick server_bytes_per_client server_bytes_per_entity`) {
		if _, ok := got[key].(float64); !ok || !strings.Contains(table, "\n"+key+" ") {
			t.Errorf("%s is missing from %s or from\n%s", key, stdout, table)
		}
	}
	for key, want := range map[string]any{"visible": 30.0, "clients": 2.0, "seconds": 0.5, "seed": 7.0, "net": "tcp", "bands": true, "budget": 9000.0, "workers": 1.0} {
		if got[key] != want {
			t.Errorf("%s is %v, want %v", key, got[key], want)
		}
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"anna": "anna", "007": "007", "Zoë Ng": "Zoë Ng", "'t Hooft": "'t Hooft", "a-b=c": "a-b=c",
		"-7": "-7", "-0.5": "-0.5", "-1e3": "-1e3",
		"a,b": `"a,b"`, "a;b": `"a;b"`, `say "hi"`: `"say ""hi"""`, "a\nb": "\"a\nb\"", " a": `" a"`,
		"=1+1": "'=1+1", "+1": "'+1", "@sum": "'@sum", "-1+2": "'-1+2", "-Inf": "'-Inf", "＝1": "'＝1",
		"'=1+1": "''=1+1", "'-7": "''-7", "\t=1": "\"'\t=1\"", "-7\n": "\"'-7\n\"", `=f("a",1)`: `"'=f(""a"",1)"`,
		"\x1b[2J": `\x1b[2J`,
	} {
		if got := cell(text); got != want {
			t.Errorf("cell(%q) is %q, want %q", text, got, want)
		}
	}
}
