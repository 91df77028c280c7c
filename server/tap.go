package server

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/backstage"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/lod"
)

func init() {
	backstage.OutletOf = func(subject any) backstage.Outlet {
		if p, ok := subject.(*Player); ok {
			return p.server.outlet(p)
		}
		return subject.(*Server).outlet(nil)
	}
	backstage.WatchJoins = func(server, f any) {
		d := server.(*Server).door
		d.joinWatchers = append(d.joinWatchers, f.(func(*Player)))
	}
	backstage.NewServer = func(o any, f *wire.Format, source backstage.Source) (any, error) {
		options, err := o.(*Options).withDefaults()
		if err != nil {
			return nil, err
		}
		s := assemble(options, f)
		s.publish = func(tick int64) (none publish.Flaws) {
			source(s.publisher.Store, tick)
			return none
		}
		return s, nil
	}
}

// taps are the recordings of a server. The game does not see them as players.
type taps struct {
	all     []*tap
	scratch bubble.Updater
	closed  bool
}

type tap struct {
	backstage.Tap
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

func (s *Server) outlet(p *Player) backstage.Outlet {
	attach := func(out backstage.Tap) {
		if s.taps.closed {
			out.Stop()
			return
		}
		store := s.publisher.Store
		t := &tap{Tap: out, player: p, bubble: bubble.New(store, 0)}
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
	return backstage.Outlet{Format: s.format, Logger: s.options.Logger, Tick: s.tick, Stepping: s.phase != resting, Attach: attach}
}

// run follows the fan-out, which has aimed the players' bubbles.
func (ts *taps) run(tick int64) {
	ts.all = slices.DeleteFunc(ts.all, func(t *tap) bool {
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

func (t *tap) feed(scratch *bubble.Updater, tick int64) (more bool) {
	if p := t.player; p != nil {
		if p.session.ended() {
			return false
		}
		t.bubble.Imitate(p.bubble.Sight())
	}
	t.enters = min(t.enters+tapRamp, tapLimit)
	t.bubble.Update(scratch, t.Tap, bubble.Allowance{Updates: tapLimit, Enters: t.enters})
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
