// Package shed decides how much detail a server or a gateway has to leave out, to keep up with real time.
package shed

import (
	"log/slog"
	"time"
)

// MaxLevel leaves a view about a seventh of its area.
const MaxLevel = 6

// Governor judges once a second. It is not safe to share.
type Governor struct {
	// Level is how many times views are to shrink, and Overruns counts the ticks that ended after the next was due.
	Level    int
	Overruns int64

	tick time.Duration
	log  *slog.Logger
	// easySeconds counts those in a row with time to spare.
	easySeconds int
	reported    bool
	second      second
}

// second is the one that is being judged.
type second struct {
	began time.Duration
	// lateness and fixed are sums of what Record was given.
	lateness, fixed time.Duration
	ticks, overruns int
}

// New returns a governor for ticks of a length, which begin now.
func New(tick, now time.Duration, log *slog.Logger) Governor {
	return Governor{tick: tick, log: log, second: second{began: now}}
}

// Record takes a tick that ended now, so long after it was due. fixed is the part of its work that shedding cannot shorten.
func (g *Governor) Record(now, lateness, fixed time.Duration) {
	s := &g.second
	s.ticks++
	s.lateness += lateness
	s.fixed += fixed
	if lateness > g.tick {
		s.overruns++
		g.Overruns++
	}
	if s.ticks >= int(time.Second/g.tick) || s.lateness >= 2*time.Second {
		g.judge(now)
		g.second = second{began: now}
	}
}

func (g *Governor) judge(now time.Duration) {
	s, before := &g.second, g.Level
	overloaded := 2*s.overruns > s.ticks
	switch {
	case overloaded:
		g.easySeconds = 0
		// Sockets run between the ticks, so all the time that is not fixed is the players'.
		if s.fixed < (now-s.began)*8/10 {
			g.Level = min(g.Level+1, MaxLevel)
		}
	case s.lateness < g.tick*time.Duration(s.ticks)*7/10:
		g.easySeconds++
		if g.easySeconds%2 == 0 {
			g.Level = max(g.Level-1, 0)
		}
	default:
		g.easySeconds = 0
	}
	if overloaded && (!g.reported || g.Level > before) {
		g.log.Warn("the server is overloaded", "shedding", g.Level, "late", s.lateness/time.Duration(s.ticks), "tick", g.tick)
		g.reported = true
	} else if g.reported && g.easySeconds >= 2 && g.Level == 0 {
		g.log.Info("the server keeps up again")
		g.reported = false
	}
}
