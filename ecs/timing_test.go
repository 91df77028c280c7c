package ecs_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
)

func TestTimings(t *testing.T) {
	w := ecs.NewWorld(nil)
	s := ecs.NewSchedule(w, ecs.Server)
	var now time.Time
	clock := func() time.Time { return now }
	taking := func(each time.Duration) func(ecs.Time) {
		return func(t ecs.Time) { now = now.Add(each * time.Duration(t.Tick)) }
	}
	expect := func(want ...ecs.Timing) {
		t.Helper()
		if got := s.Timings(); !slices.Equal(got, want) {
			t.Errorf("timings are %v, want %v", got, want)
		}
	}
	err := errors.Join(
		s.Add(ecs.System{Name: "alone", Run: taking(1)}),
		s.Add(ecs.System{Name: "client's", Side: ecs.Client, Run: taking(1)}),
	)
	s.Run(ecs.Time{Tick: 9})
	expect()

	s.SetClock(clock)
	staged := ecs.System{Name: "staged", Before: []string{"alone"}, Uses: []ecs.Use{ecs.NewCommands(w)}, Run: taking(10)}
	if err := errors.Join(err, s.Add(staged)); err != nil {
		t.Fatal(err)
	}
	s.Run(ecs.Time{Tick: 3})
	s.Run(ecs.Time{Tick: 2})
	expect(ecs.Timing{Name: "staged", Total: 50, Worst: 30}, ecs.Timing{Name: "alone", Total: 5, Worst: 3})

	s.SetClock(clock)
	s.Run(ecs.Time{Tick: 1})
	expect(ecs.Timing{Name: "staged", Total: 10, Worst: 10}, ecs.Timing{Name: "alone", Total: 1, Worst: 1})

	s.SetClock(nil)
	s.Run(ecs.Time{Tick: 1})
	expect()
}
