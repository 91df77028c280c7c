package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/internal/testing/promise"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start runs a gateway with an admin address until the test ends, and returns the addresses that it prints, by their first word.
func start(t *testing.T, args ...string) map[string]string {
	ctx, stop := context.WithCancel(context.Background())
	read, write := io.Pipe()
	status := make(chan int)
	go func() {
		code := run(ctx, append(args, "--listen", ":0", "--admin", ":0"), write, write)
		_ = write.Close()
		status <- code
	}()
	t.Cleanup(func() {
		if stop(); <-status != cli.Done {
			t.Error("the gateway failed")
		}
	})
	addresses, pattern := map[string]string{}, regexp.MustCompile(`(listening|NATS|metrics).*?(127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(read); addresses["metrics"] == "" && lines.Scan(); {
		t.Log(lines.Text())
		if m := pattern.FindStringSubmatch(lines.Text()); m != nil {
			addresses[m[1]] = m[2]
		}
	}
	go func() { _, _ = io.Copy(io.Discard, read) }()
	return addresses
}

func get(t *testing.T, method, url string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, url, nil)
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	body, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode, string(body)
}

func TestAnEmbeddedNATSServesAWorldAndAnotherGateway(t *testing.T) {
	first := start(t, "--embed-nats", ":0", "--nats-token", "s3cret")
	url := "nats://" + first["NATS"]
	second := start(t, "--nats", url, "--nats-token", "s3cret")
	if _, err := cluster.Listen(url, nil); err == nil {
		t.Fatal("a world got in without the token")
	}
	s, err := server.New(nil, nil)
	check(t, err)
	l, err := cluster.Listen(url, &cluster.Options{NATS: []nats.Option{nats.Token("s3cret")}})
	check(t, err)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	served := make(chan error)
	go func() { served <- s.Serve(ctx, l) }()
	for _, g := range []map[string]string{first, second} {
		c, err := client.New(nil, ws.Dialer(g["listening"], nil), nil)
		check(t, err)
		check(t, c.Connect(ctx))
		_, metrics := get(t, "GET", "http://"+g["metrics"]+"/metrics")
		for _, want := range []string{"\ndunlin_gateway_players 1\n", "\ndunlin_gateway_shedding_level "} {
			if !strings.Contains(metrics, want) {
				t.Errorf("%q is not among the metrics %s", want, metrics)
			}
		}
		for path, want := range map[string]int{"/readyz": 200, "/healthz": 200, "/debug/pprof/heap": 200, "/debug/pprof/cmdline": 404} {
			if status, _ := get(t, "GET", "http://"+g["metrics"]+path); status != want {
				t.Errorf("%s gives %d, want %d", path, status, want)
			}
		}
		c.Close()
	}
	stop()
	check(t, <-served)
}

func TestThePageComesFromAFolderOrAServer(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"index.html", ".env"} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte("the page"), 0o600))
	}
	origin := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer origin.Close()
	for _, source := range []string{folder, origin.URL} {
		site := "http://" + start(t, "--embed-nats", ":0", "--page", source)["listening"]
		if _, body := get(t, "GET", site); body != "the page" {
			t.Errorf("%s: the page is %q", source, body)
		}
		for request, want := range map[string]int{"GET /dunlin/dunlin.js": 200, "GET /.env": 404, "POST /": 405} {
			method, path, _ := strings.Cut(request, " ")
			if status, _ := get(t, method, site+path); status != want {
				t.Errorf("%s: %s gives %d, want %d", source, request, status, want)
			}
		}
	}
}

func TestWrongCommandLines(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, taken.Close()) }()
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", cli.Usage, "--embed-nats"},
		{"--listen :0", cli.Usage, "either --nats or --embed-nats"},
		{"--nats nats://127.0.0.1:1 --embed-nats :0", cli.Usage, "either --nats or --embed-nats"},
		{"--embed-nats 4222", cli.Usage, "HOST:PORT"},
		{"--embed-nats :0 --nats-ca ca.pem", cli.Usage, "need --nats"},
		{"--embed-nats :0 --connections 0", cli.Usage, "--connections is 0"},
		{"--embed-nats :0 --page " + t.TempDir(), cli.Failed, "no index.html"},
		{"--embed-nats " + taken.Addr().String(), cli.Failed, "--embed-nats"},
		{"--embed-nats :0 --listen " + taken.Addr().String(), cli.Failed, "in use"},
		{"--nats tls://" + taken.Addr().String() + " --nats-ca missing.pem", cli.Failed, "missing.pem"},
		{"--version", cli.Done, "dunlin-gateway 0."},
	} {
		var out strings.Builder
		if status := run(t.Context(), strings.Fields(c.args), &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%q: status %d and %q, want %d and %q", c.args, status, out.String(), c.status, c.want)
		}
	}
}

func TestPromisedGateway(t *testing.T) {
	facts := promise.Flags(kong.Must(new(command), kong.Name("dunlin-gateway")).Model.Node)
	_, metrics := get(t, "GET", "http://"+start(t, "--embed-nats", ":0")["metrics"]+"/metrics")
	for _, m := range regexp.MustCompile(`(?m)^# TYPE (dunlin_.*)$`).FindAllStringSubmatch(metrics, -1) {
		facts = append(facts, "metric "+m[1])
	}
	promise.Hold(t, "../../compat/gateway.txt", facts)
}
