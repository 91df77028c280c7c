package server

import (
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
	"github.com/dunlin-net/dunlin/motion"
)

// settlingSpan and the longest interval of a band are enough for all that follows from a change to be
// sent: a value within its tolerance waits a second, and an overview a second to be counted and another to go.
const settlingSpan = 3 * time.Second

// settlingTicks are added to that, since an entity has to be seen still for a few before its last pose goes.
const settlingTicks = 5

// rest is how quiet a world has been. Streams may rest once the store has settled, and Serve may sleep once the game has too.
type rest struct {
	// allowed is set by Serve. A loop of the game's own can change the world between any two steps.
	allowed bool
	// settling is in ticks.
	settling int64
	// changed is when the store last had news or was seen to move, and touched when the game's code may last have run.
	changed, touched instant
	// gameActed says that it has run since the last review, or has changed its systems. tempo and activity are as of that review.
	gameActed atomic.Bool
	tempo     wire.Tempo
	activity  int64

	routes *ecs.Query1[motion.Route]
	lights *ecs.Query1[vision.Lit]

	stepWanted, packetArrived wakeup.Bell
	// systemsChanged may be called from any goroutine.
	systemsChanged func()
}

// instant is a step, and the game's tick in it.
type instant struct{ step, tick int64 }

func newRest(w *ecs.World, store *page.Store) *rest {
	var interval int64
	for _, b := range store.Bands {
		interval = max(interval, b.Every)
	}
	r := &rest{
		settling:      store.Format.Ticks(settlingSpan) + settlingTicks + interval,
		routes:        ecs.NewQuery1[motion.Route](w),
		lights:        ecs.NewQuery1[vision.Lit](w),
		stepWanted:    wakeup.NewBell(),
		packetArrived: wakeup.NewBell(),
	}
	r.gameActed.Store(true)
	r.systemsChanged = func() {
		r.gameActed.Store(true)
		r.stepWanted.Ring()
	}
	return r
}

// reviewRest follows publishing, and decides whether streams may rest in this tick.
func (s *Server) reviewRest() {
	r := s.rest
	if !r.allowed {
		return
	}
	now := instant{s.store.Tick, s.store.GameTick}
	systemsRun := !s.systems.Idle(r.systemsChanged) && !s.paused()
	if r.gameActed.Swap(false) || systemsRun || r.activity != s.sessions.Activity {
		r.touched = now
	}
	if s.store.HasNews() || r.tempo != s.store.Tempo {
		r.changed = now
	}
	r.activity = s.sessions.Activity
	r.tempo = s.store.Tempo

	still := s.settledSince(r.changed)
	// Nothing starts to move without news, so one look is enough.
	if still && !s.fanout.Still && !s.paused() && s.store.Moves() {
		r.changed = now
		still = false
	}
	s.fanout.Still = still
	s.fanout.Epoch = time.Duration(s.zero.UnixNano())
}

func (s *Server) paused() bool {
	return s.store.Tempo.Speed() == 0 && s.clock.speed == 0 && s.clock.extra == 0
}

// settledSince reports whether all that follows from something has been published. Some of that goes by the game's time.
func (s *Server) settledSince(then instant) bool {
	settling := s.rest.settling
	return s.store.Tick-then.step >= settling && (s.paused() || s.store.GameTick-then.tick >= settling)
}

// worldRests reports whether steps would leave the world as it is, until the game is next called.
func (s *Server) worldRests() bool {
	r := s.rest
	if r.gameActed.Load() || r.activity != s.sessions.Activity || !s.settledSince(r.touched) {
		return false
	}
	return s.paused() || s.fed.Count() == 0 && r.lights.Count() == 0 && !s.anyRouteMoves()
}

// anyRouteMoves also finds the routes that are not published, or not yet.
func (s *Server) anyRouteMoves() (moves bool) {
	now := s.store.Now()
	s.rest.routes.Each(func(_ ecs.Entity, route *motion.Route) {
		if leg, ok := route.At(now); ok {
			moves = moves || route.End() > now || leg.PositionAt(now) != leg.PositionAt(now+1) || leg.HeadingAt(now) != leg.HeadingAt(now+1)
		}
	})
	return moves
}
