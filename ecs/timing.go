package ecs

import (
	"sync/atomic"
	"time"
)

// Timing is how long a named piece of work has taken. It is a plain value.
type Timing struct {
	Name string
	// Total is the sum over its runs, and Worst the longest of them.
	Total, Worst time.Duration
}

// stopwatch times one system. A nil one does not.
type stopwatch struct {
	clock        func() time.Time
	total, worst atomic.Int64
	ran          atomic.Bool
}

// SetClock times each system from now on and from zero, by a clock such as time.Now, which
// must be safe to share. Nil ends that, and is the default.
func (s *Schedule) SetClock(clock func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = clock
	for _, e := range s.entries {
		e.setClock(clock)
	}
}

// Timings returns what each system has taken since SetClock, in running order, or nil if there is no clock.
// It leaves out those that have not run, or have been removed or replaced.
func (s *Schedule) Timings() []Timing {
	s.mu.Lock()
	defer s.mu.Unlock()
	var timings []Timing
	for _, i := range s.order.sequence {
		if w := s.entries[i].stopwatch.Load(); w != nil && w.ran.Load() {
			timings = append(timings, Timing{s.entries[i].Name, time.Duration(w.total.Load()), time.Duration(w.worst.Load())})
		}
	}
	return timings
}

func (e *entry) setClock(clock func() time.Time) {
	if clock == nil {
		e.stopwatch.Store(nil)
	} else {
		e.stopwatch.Store(&stopwatch{clock: clock})
	}
}

func (e *entry) run(t Time) {
	w := e.stopwatch.Load()
	if w == nil {
		e.Run(t)
		return
	}
	start := w.clock()
	e.Run(t)
	spent := int64(w.clock().Sub(start))
	w.total.Add(spent)
	w.worst.Store(max(w.worst.Load(), spent))
	w.ran.Store(true)
}
