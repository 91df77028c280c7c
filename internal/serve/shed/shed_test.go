package shed

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"
)

const tick = 50 * time.Millisecond

// loop runs ticks that each take as long, and notes the level after each twenty.
type loop struct {
	Governor
	now time.Duration
	log strings.Builder
}

func newLoop() *loop {
	l := new(loop)
	l.Governor = New(tick, 0, slog.New(slog.NewTextHandler(&l.log, nil)))
	return l
}

func (l *loop) run(rounds int, lateness, fixed time.Duration) (levels []int) {
	for range rounds {
		for range time.Second / tick {
			l.now += max(tick, lateness)
			l.Record(l.now, lateness, fixed)
		}
		levels = append(levels, l.Level)
	}
	return levels
}

func TestTheLevelRisesEachSecondAndFallsEveryOther(t *testing.T) {
	l := newLoop()
	for _, phase := range []struct {
		name     string
		lateness time.Duration
		want     []int
	}{
		{"at ease", tick / 2, []int{0, 0}},
		{"overloaded", tick * 3 / 2, []int{1, 2, 3, 4, 5, 6, 6}},
		{"only just keeping up", tick * 9 / 10, []int{6, 6, 6}},
		{"at ease again", tick / 2, []int{6, 5, 5, 4, 4, 3, 3, 2, 2, 1, 1, 0, 0, 0}},
	} {
		if got := l.run(len(phase.want), phase.lateness, 0); !slices.Equal(got, phase.want) {
			t.Errorf("%s, the levels are %v, want %v", phase.name, got, phase.want)
		}
	}
	if l.Overruns != 7*20 {
		t.Errorf("%d overruns are counted", l.Overruns)
	}
	if log := l.log.String(); strings.Count(log, "overloaded") != MaxLevel || strings.Count(log, "keeps up again") != 1 {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestWorkThatSheddingCannotShortenIsOnlyReported(t *testing.T) {
	l := newLoop()
	l.run(5, tick*3/2, tick*14/10)
	if l.Level != 0 || strings.Count(l.log.String(), "overloaded") != 1 {
		t.Errorf("the level is %d, and the log:\n%s", l.Level, &l.log)
	}
}

func TestOneLongTickIsNoOverload(t *testing.T) {
	l := newLoop()
	l.Record(time.Second, time.Second, 0)
	l.now = time.Second
	if got := l.run(2, 0, 0); !slices.Equal(got, []int{0, 0}) || l.Overruns != 1 {
		t.Errorf("the levels are %v, after %d overruns", got, l.Overruns)
	}
}

func TestVerySlowTicksAreJudgedSooner(t *testing.T) {
	l := newLoop()
	l.Record(time.Second, time.Second, 0)
	l.Record(2*time.Second, time.Second, 0)
	if l.Level != 1 {
		t.Errorf("after two ticks of a second each, the level is %d", l.Level)
	}
}
