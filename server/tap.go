package server

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
	"github.com/dunlin-net/dunlin/lod"
)

type sealedOutlet = sealed.Value[func() tap.Outlet]

// taps are the recordings of a server. The game does not see them as players.
type taps struct {
	all     []*recording
	scratch bubble.Updater
	closed  bool
}

type recording struct {
	tap.Sink
	// bubble is nil once the tap has stopped. It imitates the player's, if there is one.
	bubble *bubble.Bubble
	player *Player
	// enters is the bytes of a tick within which entities may enter.
	enters int
}

const (
	// A tap takes in a world that is already running over some ticks, with an allowance that grows by tapRamp in each.
	tapRamp  = 32 << 10
	tapLimit = 1 << 27
)

func (s *Server) outlet(p *Player) tap.Outlet {
	attach := func(out tap.Sink) {
		if s.taps.closed {
			out.Stop()
			return
		}
		store := s.publisher.Store
		t := &recording{Sink: out, player: p, bubble: bubble.New(store, 0)}
		if len(store.Pages) == 0 {
			t.enters = tapLimit // publishing the world for the first time costs far more
		}
		if p == nil {
			t.bubble.SetMember(audience.Spectators, true)
			t.bubble.SetViews([]page.View{{Area: lod.Area{Radius: math.Inf(1)}}})
			t.bubble.LiftCaps()
		}
		s.taps.all = append(s.taps.all, t)
	}
	return tap.Outlet{Format: s.format, Logger: s.options.Logger, Tick: s.tick, Stepping: s.phase != resting, Attach: attach}
}

// run follows the fan-out, which has aimed the players' bubbles.
func (ts *taps) run(tick int64) {
	ts.all = slices.DeleteFunc(ts.all, func(t *recording) bool {
		if t.bubble != nil && !t.feed(&ts.scratch, tick) {
			t.Stop()
			t.bubble, t.player = nil, nil
		}
		select {
		case <-t.Done():
			return true
		default:
			return false
		}
	})
}

func (t *recording) feed(scratch *bubble.Updater, tick int64) (more bool) {
	if p := t.player; p != nil {
		if p.session.ended() {
			return false
		}
		t.bubble.Imitate(p.bubble.Sight())
	}
	t.enters = min(t.enters+tapRamp, tapLimit)
	t.bubble.Update(scratch, t.Sink, bubble.Allowance{Updates: tapLimit, Enters: t.enters})
	if t.bubble.Stats().Waiting == 0 {
		t.enters = tapLimit
	}
	return t.EndTick(tick)
}

// close waits for the taps, all at once.
func (ts *taps) close() {
	for _, t := range ts.all {
		t.Stop()
	}
	for _, t := range ts.all {
		_ = t.Close() // it has logged its error, and keeps it for its owner
	}
	ts.all, ts.closed = nil, true
}
