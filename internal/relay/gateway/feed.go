package gateway

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
)

// feed is the part of a seat that writes frames. It is live while the copy has had every change in the client's
// view. Otherwise it sends nothing, until it has both the present state and the events that it has missed.
// A join, a resume, a gap and a jump of the view all go this one way.
type feed struct {
	// bubble is nil until the world has seated a player.
	bubble *bubble.Bubble
	budget bubble.Budget
	// needed are the regions of the client's sight, and near those and the ones that it may need soon.
	// used are those that the last update needed: it may have to tell of entities that have left them.
	needed, near, used region.Set
	rank               uint64

	live bool
	// served is the last tick whose events the client has been sent.
	served int64
	// asking says that the world has yet to answer. missed is its answer, which is good for one tick.
	asking bool
	missed *pagecopy.Missed
	// heroTick is when the hero was last sent.
	heroTick int64
}

// margin is how many cells round a view are kept at hand, so that one that moves does not have to wait.
const margin = 2

func (s *seat) seated(before int64) {
	s.bubble, s.served = bubble.NewRelayed(s.relay.store, int64(s.number)), before
}

func (s *seat) look(budget int, sight *pagecopy.Sight) {
	r := s.relay
	s.budget.SetRate(budget)
	s.bubble.Imitate(&sight.Sight)
	s.needed, s.near = sight.Regions(r.store.Grid, 0), sight.Regions(r.store.Grid, margin)
	r.regions.want(&s.near)
}

// guard comes before the copy moves on to a tick, in which only some regions follow on from the last.
func (s *seat) guard(unbroken *region.Set) {
	if s.live && (!s.needed.Within(unbroken) || !s.used.Within(unbroken)) {
		s.live = false
		s.bubble.Suspend()
	}
}

// ask has the world say what a feed that is not live has missed. It answers after the snapshots that were asked for before.
func (s *seat) ask() {
	r := s.relay
	if !s.needed.Within(&r.regions.whole) {
		s.missed = nil
	}
	if !s.live && s.missed == nil && !s.asking && s.bubble != nil && !s.restarting && !s.gone {
		r.line.Say(trunk.Ask, s.number).Int(s.served, 16)
		s.asking = true
	}
}

// serve writes the frames of the copy's tick.
func (s *seat) serve(w *worker) {
	r := s.relay
	s.passed = max(0, s.passed-passRate/r.setup.TickRate)
	s.budget.Earn(r.store.Format.Seconds(1))
	room := s.Link.Room(r.now)
	s.tellHero(s.budget.Allow(room, s.Link.Unsent(), r.setup.Backlog))
	if s.missed != nil {
		s.bubble.Resume(s.served, s.missed.Events, s.missed.Dead)
		s.live, s.missed = true, nil
	}
	if s.live {
		s.bubble.Update(&w.scratch, s.Link, s.budget.Allow(room, s.Link.Unsent(), r.setup.Backlog))
		s.served, s.used = r.tick, s.needed
	}
}

// tellHero lets a hero wait for a heartbeat on a tight budget, as a server does.
func (s *seat) tellHero(allowed bubble.Allowance) {
	r := s.relay
	if len(s.hero) > 0 && allowed.Updates > 0 && (allowed.Enters > 2*len(s.hero) || r.tick-s.heroTick >= r.store.Format.Ticks(wire.Heartbeat)) {
		s.Link.Write(s.hero)
		s.hero, s.heroTick = s.hero[:0], r.tick
	}
}
