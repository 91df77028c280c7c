package main

import (
	"encoding/json"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

const version1 = "../../replay/testdata/v1.replay"

func TestWatchFollowsAReplayOfPlay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.replay")
	game, address := play(t, "t,id,x,y\n0,anna,0,5\n100,anna,300,5\n", "--record", file)
	watch(t, address)
	watch(t, address)
	game.interrupt()
	game.ends(cli.Done, "")

	p := start(t, "replay", file, "--listen", ":0")
	address = strings.TrimPrefix(p.line(p.out), "listening on ")
	p.line(p.log)
	answer, err := http.Post("http://"+address+"/replay", "application/json", strings.NewReader(`{"paused":true,"time":0.5}`))
	must(t, err)
	must(t, answer.Body.Close())
	rows := watch(t, address)
	if last := rows[len(rows)-1]; last[1] != "anna" || math.Abs(number(t, last[2])-1.5) > 0.1 || math.Abs(number(t, last[3])-5) > 0.1 {
		t.Errorf("half a second in, watch prints %q", last)
	}
	p.interrupt()
	p.ends(cli.Done, "")
}

func TestReplayFailures(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, taken.Close()) }()
	const text = "t,id,x,y\n0,a,1,2\n"
	track, fresh := writeFile(t, text), filepath.Join(t.TempDir(), "new.replay")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"play", track, "--listen", ":0", "--record", track}, cli.Failed, "exists"},
		{[]string{"demo", "--entities", "2000", "--listen", ":0", "--record", track}, cli.Failed, "exists"},
		{[]string{"play", track, "--listen", taken.Addr().String(), "--record", fresh}, cli.Failed, taken.Addr().String()},
		{[]string{"inspect", fresh}, cli.Failed, "new.replay"},
		{[]string{"inspect", t.TempDir()}, cli.Failed, "not a regular file"},
		{[]string{"replay", track}, cli.Failed, "not a Dunlin replay"},
		{[]string{"play", version1}, cli.Failed, "use dunlin replay"},
		{[]string{"replay", version1, "--nats", "nats://127.0.0.1:1"}, cli.Failed, "cannot connect to NATS"},
		{[]string{"replay", version1, "--speed", "0"}, cli.Usage, "0.0625"},
		{[]string{"replay", version1, "--from", "1m"}, cli.Failed, "only 4.95s long"},
	} {
		if status, stdout, stderr := dunlin(t, c.args...); status != c.status || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("dunlin %q: status %d, output %q, error %q", c.args, status, stdout, stderr)
		}
	}
	if kept, err := os.ReadFile(track); err != nil || string(kept) != text {
		t.Errorf("the file that was in the way has %q; error %v", kept, err)
	}
}

func TestInspect(t *testing.T) {
	file, err := os.ReadFile(version1)
	must(t, err)
	broken := []byte(string(file[:len(file)-50]))
	broken[len(broken)/2] ^= 1
	for path, wants := range map[string][]string{
		version1:                     {"State whole", "4.95 s", "Ore int, 0 to 65535; to owner", "event Hit", "events Hit.Victim", "keyframes (2)"},
		writeFile(t, string(broken)): {"cut short; it plays up to 3.95 s", "damaged at byte", "unread"},
	} {
		status, stdout, stderr := dunlin(t, "inspect", path)
		for _, want := range wants {
			if status != cli.Done || stderr != "" || !strings.Contains(strings.Join(strings.Fields(stdout), " "), want) {
				t.Errorf("no %q: status %d, error %q, output\n%s", want, status, stderr, stdout)
			}
		}
		var got struct {
			Whole  bool
			Bytes  map[string]int
			Schema struct{ Types []described }
			Shares []struct{ Bytes float64 }
		}
		_, stdout, _ = dunlin(t, "inspect", path, "--json")
		must(t, json.Unmarshal([]byte(stdout), &got))
		if got.Whole != (path == version1) || (got.Bytes["unread"] == 0) != got.Whole || len(got.Schema.Types) != 8 || len(got.Shares) < 10 {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got := printable("é \x1b[2J\t\u009b\u202e\n"); got != `é \x1b[2J\t\u009b\u202e\n` {
		t.Error(got)
	}
}
