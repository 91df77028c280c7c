package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// process is a command that runs beside the test, and writes to real pipes.
type process struct {
	t         *testing.T
	out, log  *bufio.Reader
	closeOut  func() error
	interrupt func()
	done      chan struct{}
	status    int
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	out, toOut, err := os.Pipe()
	must(t, err)
	log, toLog, err := os.Pipe()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	p := &process{t: t, out: bufio.NewReader(out), log: bufio.NewReader(log), closeOut: out.Close, interrupt: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		if p.status = run(ctx, args, toOut, toLog); ctx.Err() == context.DeadlineExceeded {
			t.Errorf("dunlin %s did not end by itself", args[0])
		}
		_, _ = toOut.Close(), toLog.Close()
	}()
	t.Cleanup(func() {
		_, _ = out.Close(), log.Close()
		<-p.done
	})
	return p
}

func (p *process) line(from *bufio.Reader) string {
	p.t.Helper()
	line, err := from.ReadString('\n')
	must(p.t, err)
	return strings.TrimSuffix(line, "\n")
}

// ends waits for the end, and checks the status and the rest of the log.
func (p *process) ends(status int, log string) {
	p.t.Helper()
	go func() { _, _ = io.Copy(io.Discard, p.out) }()
	got, err := io.ReadAll(p.log)
	must(p.t, err)
	if <-p.done; p.status != status || string(got) != log {
		p.t.Errorf("ended with %d and %q, want %d and %q", p.status, got, status, log)
	}
}

func play(t *testing.T, recording string, flags ...string) (p *process, address string) {
	t.Helper()
	p = start(t, append([]string{"play", writeFile(t, recording), "--listen", ":0"}, flags...)...)
	address = strings.TrimPrefix(p.line(p.out), "listening on ")
	if !strings.HasPrefix(address, "127.0.0.1:") {
		t.Fatalf("play printed %q", address)
	}
	if line := p.line(p.log); !strings.HasSuffix(line, "http://"+address) {
		t.Fatalf("play logged %q", line)
	}
	return p, address
}

// watch returns the rows below the header.
func watch(t *testing.T, address string) [][]string {
	t.Helper()
	status, stdout, stderr := dunlin(t, "watch", address, "--for", "300ms")
	if status != cli.Done || stderr != "" || !strings.HasPrefix(stdout, "t,id,x,y,z\n") {
		t.Fatalf("status %d, output %q, error %q", status, stdout, stderr)
	}
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	must(t, err)
	return rows[1:]
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(text, 64)
	must(t, err)
	return v
}

func TestWatchFollowsPlay(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("é", 128)
	spelt, printed := []string{"-7", "=1+1", `"Ng, ""Bo"""`, "anna", long}, []string{"-7", "'=1+1", `Ng, "Bo"`, "anna", long}
	truth := func(i int, time float64) geom.Vec3 {
		return geom.Vec3{X: 512_345.5 + float64(i)*3000 + time, Y: -5_412_345.25, Z: float64(i)}
	}
	recording := "t,id,x,y,z\n"
	for i, id := range spelt {
		for _, time := range []float64{0, 100} {
			at := truth(i, time)
			recording += fmt.Sprintf("%.0f,%s,%f,%f,%f\n", 1_700_000_000+time, id, at.X, at.Y, at.Z)
		}
	}
	server, address := play(t, recording)
	rows := watch(t, address)
	if len(rows) == 0 || len(rows)%len(printed) != 0 || len(rows) > 19*len(printed) {
		t.Fatalf("got %d rows", len(rows))
	}
	last, closest := 0.0, math.Inf(1)
	for frame := range slices.Chunk(rows, len(printed)) {
		now, worst := number(t, frame[0][0]), 0.0
		for i, row := range frame {
			if row[0] != frame[0][0] || row[1] != printed[i] || now < last {
				t.Fatalf("after %g s came the frame %q", last, frame)
			}
			at := geom.Vec3{X: number(t, row[2]), Y: number(t, row[3]), Z: number(t, row[4])}
			worst = max(worst, at.Sub(truth(i, now)).Len())
		}
		// A busy machine can hold up any one frame, so the best is what counts.
		last, closest = now, min(closest, worst)
	}
	if closest > 0.15 {
		t.Errorf("the best frame is %g m off", closest)
	}
	server.interrupt()
	server.ends(cli.Done, "")
}

const short = "t,id,x,y\n0,a,0,0\n0.1,a,0.1,0\n"

func TestPlayOutlivesItsRecording(t *testing.T) {
	t.Parallel()
	server, address := play(t, short)
	if line := server.line(server.log); !strings.Contains(line, "ended after 0.1 s") {
		t.Fatalf("play said %q", line)
	}
	if rows := watch(t, address); len(rows) > 0 {
		t.Errorf("got %q from an empty world", rows)
	}
	server.interrupt()
	server.ends(cli.Done, "")
}

func TestHowWatchEnds(t *testing.T) {
	t.Parallel()
	server, address := play(t, short, "--loop")
	// Each one is under way, and has seen the recording go round.
	begin := func(flags ...string) *process {
		p := start(t, append([]string{"watch", address}, flags...)...)
		p.line(p.out)
		for now := 0.0; now < 0.4; {
			now = number(t, strings.Split(p.line(p.out), ",")[0])
		}
		return p
	}
	piped := begin()
	must(t, piped.closeOut())
	piped.ends(cli.Done, "")

	interrupted := begin("--for", "1h")
	interrupted.interrupt()
	interrupted.ends(cli.Done, "")

	open, timed := begin(), begin("--for", "1h")
	server.interrupt()
	server.ends(cli.Done, "")
	open.ends(cli.Done, "")
	timed.ends(cli.Failed, "dunlin: server shut down: the server is stopping\n")
}

func TestWatchAnotherServer(t *testing.T) {
	t.Parallel()
	type Health struct{ HP uint8 }
	s, err := server.New(schema.Must(schema.Component[Health]()), nil)
	must(t, err)
	ship, err := s.Define("ship", Health{100})
	must(t, err)
	id := s.ID(s.Spawn(ship, geom.V(10, -20)))
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 100})
		return nil
	})
	listener, err := ws.Listen(":0", nil)
	must(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(t, <-served) })

	rows := watch(t, "ws://"+listener.Addr().String())
	if want := []string{fmt.Sprint(id), "10.0000", "-20.0000", "0.0000"}; len(rows) == 0 || !slices.Equal(rows[0][1:], want) {
		t.Errorf("got %q, want rows that end in %q", rows, want)
	}
}
