// Command soak serves the crowd on one core, over real sockets on loopback, to bots in a second
// process, and prints what that cost. docs/reference/deployment.md has its figures.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/webtransport"
)

var (
	entities  = flag.Int("entities", 100_000, "the size of the crowd")
	count     = flag.Int("bots", 1000, "how many bots")
	hostile   = flag.Int("hostile", 0, "how many of them are silent, slow, flooding or send garbage, a quarter each")
	span      = flag.Duration("for", 5*time.Minute, "how long to measure, once all have joined")
	datagrams = flag.Bool("webtransport", false, "connect by WebTransport, not WebSocket")
	floor     = flag.Bool("floor", false, "then measure the floor: the same work without sockets, and a bare write for each bot and tick")
	asJSON    = flag.Bool("json", false, "print one JSON object, and all else to the standard error")
	profile   = flag.String("cpuprofile", "", "write the server's profile of the measured time to this file")

	target = flag.String("target", "", "be the second process, for the server at this port")
	zero   = flag.Int64("zero", 0, "for the second process, that server's time 0 in Unix nanoseconds")
	drain  = flag.Bool("drain", false, "for the second process, only read the floor's bare writes")
)

const (
	startRate = 100
	// settling follows the last start, before anything is measured.
	settling = 10 * time.Second
	// samples is how many times memory is weighed after the first.
	samples = 5
)

func leadIn() time.Duration { return time.Duration(*count)*time.Second/startRate + settling }

func main() {
	log.SetFlags(0)
	if flag.Parse(); *entities < 1 || *hostile < 0 || *count <= *hostile || *count > 5000 || *span < time.Second {
		log.Fatal("soak needs some entities, up to 5,000 bots of which not all are hostile, and a second or more")
	}
	run := soak
	switch {
	case *drain:
		run = drainWrites
	case *target != "":
		run = load
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// newCrowd seeds the network ids, so that the judge's crowd has the same as the one that was served.
func newCrowd() (*server.Server, error) {
	options := &server.Options{Workers: 1}
	sealed.Open(options).RandomIDs = rand.NewPCG(1, 1)
	return bench.Crowd(nil, *entities, *count, options)
}

// soak is the first process.
func soak() error {
	runtime.GOMAXPROCS(1)
	var r report
	if err := serve(&r); err != nil {
		return err
	}
	if *floor {
		var err error
		if r.Floor, err = measureFloor(r.packetSize()); err != nil {
			return err
		}
	}
	return r.print()
}

// startSecond runs this program again, with more flags.
func startSecond(flags ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	second := exec.Command(self, append(os.Args[1:], flags...)...)
	second.Stdout, second.Stderr = os.Stdout, os.Stderr
	if *asJSON {
		second.Stdout = os.Stderr
	}
	return second, second.Start()
}

func serve(r *report) error {
	goroutines := runtime.NumGoroutine()
	s, err := newCrowd()
	if err != nil {
		return err
	}
	// The first ticks are slow, and their time may be given up. Of the next, the least late tells when 0 was.
	began, earliest := make(chan time.Time, 1), time.Now().Add(time.Hour)
	err = s.Systems().Add(ecs.System{Name: "began", Before: []string{"crowd"}, Run: func(t ecs.Time) {
		if at := time.Now().Add(-time.Duration(t.Now * float64(time.Second))); t.Tick >= 20 && at.Before(earliest) {
			earliest = at
		}
		if t.Tick == 40 {
			began <- earliest
		}
	}})
	if err != nil {
		return err
	}
	h, err := host.New(nil)
	if err != nil {
		return err
	}
	l, err := webtransport.Listen("127.0.0.1:0", nil)
	if err != nil {
		return err
	}
	match, err := h.Open("", s)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	served := make(chan error)
	go func() { served <- h.Serve(ctx, l) }()

	bots, err := startSecond("-target", portOf(l.Addr()), "-zero", strconv.FormatInt((<-began).UnixNano(), 10))
	if err != nil {
		return err
	}
	time.Sleep(leadIn())
	err = errors.Join(r.measure(s), bots.Wait())
	stop()
	err = errors.Join(err, <-served, match.Err())
	// A closed connection has two seconds to say goodbye.
	for end := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > goroutines && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	r.Goroutines = runtime.NumGoroutine() - goroutines
	return err
}
