package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

func TestDemoFailures(t *testing.T) {
	dry := writeFile(t, "type octile\nheight 1\nwidth 2\nmap\n@@\n")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--listen", "8080"}, cli.Usage, "HOST:PORT"},
		{[]string{"--entities", "99"}, cli.Usage, "from 100 to 1000000"},
		{[]string{"--entities", "1000001"}, cli.Usage, "from 100 to 1000000"},
		{[]string{"--blocked", "Walls"}, cli.Usage, "needs --map"},
		{[]string{"--map", filepath.Join(t.TempDir(), "absent.map")}, cli.Failed, "absent.map"},
		{[]string{"--map", dry}, cli.Failed, "no open water"},
	} {
		status, stdout, stderr := dunlin(t, append([]string{"demo"}, c.args...)...)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("%q: status %d, output %q, error %q; want status %d and %q", c.args, status, stdout, stderr, c.status, c.want)
		}
	}
}

func TestDemoServesItsPageAndItsGameFromOnePort(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	done := make(chan int, 1)
	go func() {
		done <- run(ctx, strings.Fields("demo --listen 127.0.0.1:0 --entities 100"), out, io.Discard)
		_ = out.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	address := strings.TrimSpace(strings.TrimPrefix(line, "listening on"))

	for path, want := range map[string]string{"/": "demo.gen.js", "/demo.gen.js": "DO NOT EDIT", "/style.css": "#minimap"} {
		response, err := http.Get("http://" + address + path)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if !strings.Contains(string(body), want) {
			t.Errorf("%s has status %d, and lacks %q", path, response.StatusCode, want)
		}
	}
	if status, rows, stderr := dunlin(t, "watch", address, "--for", "1s"); status != cli.Done || strings.Count(rows, "\n") < 90 {
		t.Errorf("dunlin watch: status %d, %d lines, error %q", status, strings.Count(rows, "\n"), stderr)
	}
	committed, err := os.ReadFile("../../web/demo/game.gen.ts")
	must(t, err)
	if _, types, stderr := dunlin(t, "gen", "ts", address); types != string(committed) {
		t.Errorf("the page's types are out of date; with the demo running, use dunlin gen ts localhost:8080 -o web/demo/game.gen.ts %s", stderr)
	}
	if status, _, stderr := dunlin(t, "demo", "--listen", address, "--entities", "100"); status != cli.Failed || !strings.Contains(stderr, address) {
		t.Errorf("on a port that is taken: status %d, error %q", status, stderr)
	}
	stop()
	if status := <-done; status != cli.Done {
		t.Errorf("the demo ended with status %d", status)
	}
}
