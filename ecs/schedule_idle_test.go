package ecs_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

func TestAScheduleIsIdleWithoutEnabledSystemsAndWakesOnceForAChange(t *testing.T) {
	s := ecs.NewSchedule(ecs.NewWorld(nil), ecs.Server)
	wakes := 0
	expect := func(err error, idle bool, want int) {
		t.Helper()
		if got := s.Idle(func() { wakes++ }); err != nil || got != idle || wakes != want {
			t.Fatalf("idle is %v after %d wakes, with the error %v", got, wakes, err)
		}
	}
	expect(nil, true, 0)
	expect(s.Add(ecs.System{Name: "a", Run: func(ecs.Time) {}}), false, 1)
	expect(s.SetEnabled("a", false), true, 2)
	if err := s.SetEnabled("a", true); err != nil {
		t.Fatal(err)
	}
	expect(s.Remove("a"), true, 3)
}
