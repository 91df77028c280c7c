package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/server"
)

// report is what the span cost the server.
type report struct {
	CoreShare  float64          `json:"core_share"`
	Ticks      float64          `json:"ticks_per_s"`
	Overruns   int64            `json:"overruns"`
	Skipped    float64          `json:"skipped_s"`
	Shedding   int              `json:"most_shedding"`
	Players    int              `json:"players"`
	Sent       float64          `json:"sent_bytes_per_s"`
	Memory     []float64        `json:"live_mb"`
	Ends       map[string]int64 `json:"sessions_ended"`
	Goroutines int              `json:"goroutines_left"`
	Floor      *floorReport     `json:"floor,omitempty"`
}

// measure watches a server for the span. The collections that weigh its memory count against it.
func (r *report) measure(s *server.Server) (err error) {
	if *profile != "" {
		var file *os.File
		if file, err = os.Create(*profile); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	r.weigh()
	before, cpu, began := s.Stats(), bench.CPUTime(), time.Now()
	for i := 1; i <= samples; i++ {
		for end := began.Add(*span * time.Duration(i) / samples); time.Now().Before(end); time.Sleep(min(time.Second, time.Until(end))) {
			r.Shedding = max(r.Shedding, s.Stats().Shedding)
		}
		r.weigh()
	}
	after, seconds := s.Stats(), time.Since(began).Seconds()
	r.CoreShare = (bench.CPUTime() - cpu).Seconds() / seconds
	r.Ticks = float64(after.Steps-before.Steps) / seconds
	r.Overruns = after.Overruns - before.Overruns
	r.Skipped = (after.Skipped - before.Skipped).Seconds()
	r.Players = after.Players
	r.Sent = float64(after.SentBytes-before.SentBytes) / seconds
	r.Ends = after.Ends
	return nil
}

func (r *report) weigh() {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	r.Memory = append(r.Memory, float64(m.HeapAlloc+m.StackInuse)/1e6)
}

// packetSize returns the mean of the bytes for one bot and tick.
func (r *report) packetSize() int { return max(1, int(r.Sent/(tickRate*float64(*count)))) }

func (r *report) print() error {
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	fmt.Printf("server: %.0f%% of a core, %.2f ticks a second, %d overruns, %.2f s skipped, shedding at most %d, %d players, %.2f MB/s\n",
		100*r.CoreShare, r.Ticks, r.Overruns, r.Skipped, r.Shedding, r.Players, r.Sent/1e6)
	fmt.Printf("live heap and stacks, MB: %.1f\nsessions ended: %v\ngoroutines left over: %d\n", r.Memory, r.Ends, r.Goroutines)
	if f := r.Floor; f != nil {
		fmt.Printf("floor: %.0f%% of a core: %.1f%% for the game, %.1f%% for replication, %.1f%% for writes of %d bytes\n",
			100*f.CoreShare, 100*f.Game, 100*f.Replication, 100*f.Writes, f.WriteBytes)
	}
	return nil
}
