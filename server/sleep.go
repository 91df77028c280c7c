package server

import (
	"context"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// nap is the steps that Serve means to sleep through: from first, and up to but not including end. The zero value has none.
type nap struct {
	format *wire.Format
	// zero is when the time of the steps was zero.
	zero       time.Time
	first, end int64
}

// next returns the first step that has not been slept through by a time.
func (n *nap) next(now time.Time) int64 {
	return min(max(stepAfter(n.format, now.Sub(n.zero)), n.first), n.end)
}

// addTo counts the steps that have been slept through by a time.
func (n *nap) addTo(stats *Stats, now time.Time) {
	if n.first == n.end {
		return
	}
	if next := n.next(now); next > n.first {
		stats.Steps += next - n.first
		stats.LastStep = n.zero.Add(n.format.Time(next - 1))
	}
}

// stepAfter returns the first that is due after a time.
func stepAfter(f *wire.Format, t time.Duration) int64 {
	return int64(t.Seconds()*float64(f.TickRate)) + 1
}

// sleep follows a step of Serve. It returns when there is work for one, and has then counted those that had none.
func (s *Server) sleep(ctx context.Context, timer *time.Timer, zero time.Time) {
	end := s.firstBusyStep()
	if end <= s.tick {
		return
	}
	n := nap{format: s.format, zero: zero, first: s.tick, end: end}
	s.showNap(n)
	timer.Reset(s.format.Time(end) - time.Since(zero))
	s.waitForWork(ctx, timer, &n)
	s.endNap(&n)
}

// waitForWork reads packets as they come, since most are only answers to heartbeats, which need no step.
func (s *Server) waitForWork(ctx context.Context, timer *time.Timer, n *nap) {
	for lastRead := int64(-1); ; {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-s.rest.stepWanted.C:
			return
		case <-s.rest.packetArrived.C:
		}
		now := time.Now()
		// Each reading goes through all connections, so there are never more of them than there would have been steps.
		next := n.next(now)
		if next == lastRead {
			return
		}
		lastRead = next
		s.setTime(now.Sub(n.zero))
		s.fanout.Receive()
		if s.firstBusyStep() < n.end {
			return
		}
	}
}

// firstBusyStep returns the first that is known to have work. A bell rings for any work that comes before.
func (s *Server) firstBusyStep() int64 {
	r := s.rest
	if !s.fanout.Still {
		return s.tick
	}
	// Each source of work is looked at after this, and so rings again if need be.
	r.stepWanted.Clear()
	r.packetArrived.Clear()
	watched := len(s.meters) > 0 || s.taps.Len() > 0 || s.hub.Len() > 0
	if s.closed || watched || len(s.posted) > 0 || s.governor.Level > 0 {
		return s.tick
	}
	if !s.worldRests() || !s.acceptor.Notify(r.stepWanted.Ring) {
		return s.tick
	}
	streamsDue, streamsRest := s.fanout.Due(r.packetArrived.Ring)
	sessionsDue, sessionsRest := s.sessions.Due(r.stepWanted.Ring)
	if !streamsRest || !sessionsRest {
		return s.tick
	}
	// A heartbeat is due at a step's very time, which rounding must not turn into the next one's.
	return stepAfter(s.format, min(streamsDue, sessionsDue)-time.Millisecond/2)
}

func (s *Server) showNap(n nap) {
	s.shown.mu.Lock()
	defer s.shown.mu.Unlock()
	s.shown.nap = n
}

// endNap moves the clocks and the figures past the steps that were slept through.
func (s *Server) endNap(n *nap) {
	s.shown.mu.Lock()
	defer s.shown.mu.Unlock()
	now := time.Now() // under the lock, so that Stats has counted no more
	n.addTo(&s.figures.Stats, now)
	s.shown.Steps, s.shown.LastStep = s.figures.Steps, s.figures.LastStep
	s.shown.nap = nap{}
	for next := n.next(now); s.tick < next; s.tick++ {
		s.clock.skipStep(s.format, s.tick)
	}
	s.store.Skip(s.tick - 1)
}
