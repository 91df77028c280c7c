package server

import (
	"slices"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Stats are a server's figures. Each call of Server.Stats makes new ones, the caller's own. Counts are since the start.
type Stats struct {
	Entities int
	// Players includes those who may still resume.
	Players int
	// Omitted is the sum of the players' figure, and the round trips are over those who are connected. They can be a second old.
	Omitted                       int
	MeanRoundTrip, WorstRoundTrip time.Duration

	// Steps counts them, and LastStep is when the last began. Both include those that Serve sleeps through.
	Steps    int64
	LastStep time.Time
	// StepTime is the wall time of the last step, and Stages that of the parts of all steps, in order.
	StepTime time.Duration
	Stages   []ecs.Timing
	// Overruns counts the steps of Serve that ended after the next was due, and Skipped is the time that it gave up.
	Overruns int64
	Skipped  time.Duration
	// Shedding is how much detail Serve is leaving out to keep up, from 0 to 6.
	Shedding int

	// SentBytes counts all payload, of which RepairedBytes were sent again after a loss.
	SentBytes, RepairedBytes, ReceivedBytes int64
	RefusedCommands                         int64
	// Ends counts the sessions that have ended or were turned away, by the name of the cause.
	Ends map[string]int64
	// Clamped counts the values that were out of range or not a number when they were published,
	// and the commands in which a client with another schema had to clamp one.
	Clamped int
}

// Stats returns the figures as of the last step. It is safe to call from any goroutine.
func (s *Server) Stats() Stats {
	s.shown.mu.Lock()
	defer s.shown.mu.Unlock()
	stats := s.shown.Stats
	s.shown.nap.addTo(&stats, time.Now())
	stats.Stages, stats.Ends = slices.Clone(stats.Stages), map[string]int64{}
	for code, n := range s.shown.ends {
		stats.Ends[wire.Code(code).String()] = n
	}
	return stats
}

// figures are Stats in a form that is kept up without allocating.
type figures struct {
	Stats
	ends [wire.Shutdown + 1]int64
	// nextSurvey is the tick at which the figures of the players are a second old.
	nextSurvey int64
}

// shown is the copy of the figures that other goroutines read.
type shown struct {
	mu sync.Mutex
	figures
	// nap is zero while the server is awake.
	nap nap
}

func (s *Server) showStats() {
	f := &s.figures
	f.Entities, f.Players = s.world.Len(), len(s.players.joined)
	totals := s.fanout.Totals
	totals.Add(s.hub.Totals)
	f.SentBytes, f.RepairedBytes, f.ReceivedBytes = totals.Sent, totals.Repaired, totals.Received
	f.Overruns, f.Shedding = s.governor.Overruns, s.governor.Level
	f.RefusedCommands = s.commands.refused
	f.ends = s.sessions.Ends
	if rate := int64(s.options.TickRate); s.tick >= f.nextSurvey || f.Players == 0 {
		f.nextSurvey = s.tick - s.tick%rate + rate
		f.survey(s.players.joined)
	}
	s.shown.mu.Lock()
	defer s.shown.mu.Unlock()
	f.Stages = append(f.Stages[:0], s.watch.stages...) // the copy shares it, so it changes only under the lock
	s.shown.figures = *f
}

func (f *figures) survey(players []*Player) {
	var sum, connected time.Duration
	f.Omitted, f.WorstRoundTrip = 0, 0
	for _, p := range players {
		stats := p.Stats()
		if f.Omitted += stats.Omitted; stats.Connected {
			sum, connected, f.WorstRoundTrip = sum+stats.RoundTrip, connected+1, max(f.WorstRoundTrip, stats.RoundTrip)
		}
	}
	f.MeanRoundTrip = sum / max(connected, 1)
}

// stopwatch times the stages of steps. Every step has the same ones, but a fast game comes back to some.
type stopwatch struct {
	stages []ecs.Timing
	// spent is what each has taken in this step. The next has been running since the time in since.
	spent []time.Duration
	since time.Time
	// world is the time of this step's stages that shedding does not make shorter.
	world time.Duration
}

func (w *stopwatch) start(now time.Time) {
	w.since, w.world = now, 0
	clear(w.spent)
}

func (w *stopwatch) lap(name string, now time.Time) {
	stage := slices.IndexFunc(w.stages, func(t ecs.Timing) bool { return t.Name == name })
	if stage < 0 {
		stage = len(w.stages)
		w.stages = append(w.stages, ecs.Timing{Name: name})
		w.spent = append(w.spent, 0)
	}
	t, spent := &w.stages[stage], now.Sub(w.since)
	w.spent[stage] += spent
	t.Total, t.Worst = t.Total+spent, max(t.Worst, w.spent[stage])
	if name != "receive" && name != "fan out" {
		w.world += spent
	}
	w.since = now
}

// lap ends a stage of the running step.
func (s *Server) lap(name string) {
	now := time.Now()
	s.watch.lap(name, now)
	for _, m := range s.meters {
		m.lap(name, now)
	}
}
