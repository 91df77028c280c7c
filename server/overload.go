package server

import "time"

// maxShedding leaves a view about a seventh of its area.
const maxShedding = 6

// governor decides, once a second, how much detail a server that runs in real time has to leave out.
type governor struct {
	// In this second: the steps, those that overran, and the time from when each was due until it was done.
	steps, overruns int
	busy            time.Duration
	// since is when the second began, and world the time that the steps before it took apart from the players.
	since time.Time
	world time.Duration
	// easy counts the seconds in a row with time to spare.
	easy     int
	reported bool
}

// pace takes note of a step that was done so long after it was due.
func (s *Server) pace(done time.Duration) {
	g, f, tick := &s.governor, &s.figures, s.format.Time(1)
	g.steps, g.busy = g.steps+1, g.busy+done
	if done > tick {
		g.overruns++
		f.Overruns++
	}
	if g.steps < s.options.TickRate && g.busy < 2*time.Second {
		return
	}
	was, easy, overloaded, world := f.Shedding, 0, 2*g.overruns > g.steps, s.worldTime()
	switch {
	case overloaded:
		// Sockets run between the steps, so all the time that the world did not take is the players'.
		if world-g.world < time.Since(g.since)*8/10 {
			f.Shedding = min(was+1, maxShedding)
		}
	case g.busy < tick*time.Duration(g.steps)*7/10:
		if easy = g.easy + 1; easy%2 == 0 {
			f.Shedding = max(was-1, 0)
		}
	}
	if overloaded && (!g.reported || f.Shedding > was) {
		s.log.Warn("the server is overloaded", "shedding", f.Shedding, "step", f.StepTime, "tick", tick)
	}
	reported := overloaded || g.reported && (easy < 2 || f.Shedding > 0)
	if g.reported && !reported {
		s.log.Info("the server keeps up again")
	}
	*g = governor{since: time.Now(), world: world, easy: easy, reported: reported}
}

// worldTime returns how long the stages have taken that shedding does not make shorter.
func (s *Server) worldTime() (total time.Duration) {
	for _, stage := range s.watch.stages {
		if stage.Name != "receive" && stage.Name != "fan out" {
			total += stage.Total
		}
	}
	return total
}

// sends reports whether this is a tick on which a player's packets go out. A packet costs
// about the same whatever it holds, so an overloaded server puts up to three ticks in one.
func (s *Server) sends(p *Player) bool {
	return (s.tick+int64(p.id))%int64(1+s.figures.Shedding/3) == 0
}
