package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"time"

	"github.com/dunlin-net/dunlin/host"
)

// report is what a span cost the server. The rates are for one match.
type report struct {
	CoreShare float64 `json:"core_share"`
	Seconds   float64 `json:"seconds"`
	Matches   int     `json:"matches"`
	Players   int     `json:"players"`
	Ticks     float64 `json:"ticks_per_s"`
	Sent      float64 `json:"sent_bytes_per_s"`
	Received  float64 `json:"received_bytes_per_s"`
}

// counts are the sums over all matches.
type counts struct {
	players               int
	ticks, sent, received int64
}

func count(h *host.Host) (c counts) {
	for _, m := range h.Matches() {
		stats := m.Stats()
		c.players += stats.Players
		c.ticks += stats.Steps
		c.sent += stats.SentBytes
		c.received += stats.ReceivedBytes
	}
	return c
}

func measure(h *host.Host) (_ report, err error) {
	if *profile != "" {
		var file *os.File
		if file, err = os.Create(*profile); err != nil {
			return report{}, err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return report{}, err
		}
		defer pprof.StopCPUProfile()
	}
	before := count(h)
	began, cpuBefore := time.Now(), cpuTime()
	time.Sleep(*span)
	seconds, cpu := time.Since(began).Seconds(), cpuTime()-cpuBefore
	after := count(h)
	rate := func(n int64) float64 { return float64(n) / seconds / float64(*matches) }
	return report{
		CoreShare: cpu.Seconds() / seconds,
		Seconds:   seconds,
		Matches:   *matches,
		Players:   after.players,
		Ticks:     rate(after.ticks - before.ticks),
		Sent:      rate(after.sent - before.sent),
		Received:  rate(after.received - before.received),
	}, nil
}

func (r report) print() error {
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	fmt.Printf("server: %.1f%% of a core for %d matches and %d players\n", 100*r.CoreShare, r.Matches, r.Players)
	fmt.Printf("each match, in a second: %.1f ticks, %.1f bytes sent, %.1f received\n", r.Ticks, r.Sent, r.Received)
	return nil
}
