// Command soak serves the crowd on one core, over real sockets on loopback, to bots in a second
// process, and prints what that cost. docs/deployment.md has its figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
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

	target = flag.String("target", "", "be the second process, for the server at this port")
	zero   = flag.Int64("zero", 0, "for the second process, that server's time 0 in Unix nanoseconds")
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
	run := serve
	if *target != "" {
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

func serve() error {
	runtime.GOMAXPROCS(1)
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

	self, err := os.Executable()
	if err != nil {
		return err
	}
	bots := exec.Command(self, append(os.Args[1:], "-target", portOf(l.Addr()), "-zero", strconv.FormatInt((<-began).UnixNano(), 10))...)
	bots.Stdout, bots.Stderr = os.Stdout, os.Stderr
	if err := bots.Start(); err != nil {
		return err
	}
	time.Sleep(leadIn())
	measure(s)
	err = bots.Wait()
	stop()
	err = errors.Join(err, <-served, match.Err())
	// A closed connection has two seconds to say goodbye.
	for end := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > goroutines && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Printf("goroutines left over: %d\n", runtime.NumGoroutine()-goroutines)
	return err
}

// measure watches a server for the span. The collections that weigh its memory count against it.
func measure(s *server.Server) {
	weigh := func() string {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return fmt.Sprintf("%.1f", float64(m.HeapAlloc+m.StackInuse)/1e6)
	}
	memory, shedding := []string{weigh()}, 0
	before, cpu, began := s.Stats(), bench.CPUTime(), time.Now()
	for i := 1; i <= samples; i++ {
		for end := began.Add(*span * time.Duration(i) / samples); time.Now().Before(end); time.Sleep(min(time.Second, time.Until(end))) {
			shedding = max(shedding, s.Stats().Shedding)
		}
		memory = append(memory, weigh())
	}
	after, seconds := s.Stats(), time.Since(began).Seconds()
	fmt.Printf("server: %.0f%% of a core, %.2f ticks a second, %d overruns, %v skipped, shedding at most %d, %d players, %.2f MB/s\n",
		100*(bench.CPUTime()-cpu).Seconds()/seconds, float64(after.Steps-before.Steps)/seconds, after.Overruns-before.Overruns,
		after.Skipped-before.Skipped, shedding, after.Players, float64(after.SentBytes-before.SentBytes)/seconds/1e6)
	fmt.Printf("live heap and stacks, MB: %v\nsessions ended: %v\n", memory, after.Ends)
}
