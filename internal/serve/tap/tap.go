// Package tap gives recordings the frames of a world, with no player or connection.
package tap

import (
	"log/slog"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/lod"
)

// Sink takes frames as a client would that is never short of room. Only Close may block.
type Sink interface {
	wire.Sink
	// EndTick follows a tick's frames, if it had any. It reports whether the tap wants more.
	EndTick(tick int64) bool
	// Stop says that no more will come.
	Stop()
	// Done is closed once the tap has finished with all that it took, which Close waits for.
	Done() <-chan struct{}
	Close() error
}

// Outlet is where a tap goes. It is valid until the server next runs.
type Outlet struct {
	Format *wire.Format
	Logger *slog.Logger
	// Tick is the first that a tap would get, and Stepping says that its step is running.
	Tick     int64
	Stepping bool
	Attach   func(Sink)
}

// OutletOf takes a *server.Server, for all that a spectator sees, or a *server.Player.
func OutletOf(subject sealed.Holder[func() Outlet]) Outlet { return (*sealed.Open(subject))() }

// Watched is a player whose sight a tap has. A sight that has changed has another edition.
type Watched func() (sight page.Sight, edition uint64, ended bool)

// Set is the taps of one store. It is not safe to share.
type Set struct {
	Store *page.Store

	taps    []*tap
	updater bubble.Updater
	closed  bool
}

type tap struct {
	Sink
	// bubble is nil once the tap has stopped, and watched is nil for a spectator's.
	bubble  *bubble.Bubble
	watched Watched
	edition uint64
	// enters is the bytes of a tick within which entities may enter.
	enters int
}

// A tap takes in a world that is already running over some ticks, with an allowance that grows by ramp in each.
const ramp, limit = 32 << 10, 1 << 27

// handleRest is for how many ticks a handle stays unused. A replay that is played fast takes many
// in one step, and could not show both the entity that had a handle and the one that gets it.
const handleRest = 64

// Attach adds a tap, for a player or, if watched is nil, for all that a spectator sees.
func (s *Set) Attach(sink Sink, watched Watched) {
	if s.closed {
		sink.Stop()
		return
	}
	t := &tap{Sink: sink, bubble: bubble.New(s.Store, 0), watched: watched}
	if len(s.Store.Pages) == 0 {
		t.enters = limit // publishing the world for the first time costs far more
	}
	if watched == nil {
		spectator := new(page.Viewer)
		spectator.Set(audience.Spectators, true)
		t.bubble.Look(page.Sight{Viewer: spectator, Views: []page.View{{Area: lod.Area{Radius: math.Inf(1)}}}})
		t.bubble.LiftCaps()
	}
	s.taps = append(s.taps, t)
}

// Len returns how many taps there are.
func (s *Set) Len() int { return len(s.taps) }

// Feed gives each tap the store's tick, once the players' sights are of that tick.
func (s *Set) Feed() {
	s.taps = slices.DeleteFunc(s.taps, func(t *tap) bool {
		if t.bubble != nil && !t.feed(&s.updater, s.Store.Tick) {
			t.Stop()
			t.bubble, t.watched = nil, nil
		}
		select {
		case <-t.Done():
			return true
		default:
			return false
		}
	})
}

func (t *tap) feed(updater *bubble.Updater, tick int64) (more bool) {
	if t.watched != nil {
		sight, edition, ended := t.watched()
		if ended {
			return false
		}
		if edition != t.edition {
			t.bubble.Look(sight)
			t.edition = edition
		}
	}
	t.enters = min(t.enters+ramp, limit)
	t.bubble.Update(updater, t.Sink, bubble.Allowance{Updates: limit, Enters: t.enters, Unconfirmed: handleRest})
	if t.bubble.Stats().Waiting == 0 {
		t.enters = limit
	}
	return t.EndTick(tick)
}

// Close waits for the taps, all at once.
func (s *Set) Close() {
	for _, t := range s.taps {
		t.Stop()
	}
	for _, t := range s.taps {
		_ = t.Close() // it has logged its error, and keeps it for its owner
	}
	s.taps, s.closed = nil, true
}
