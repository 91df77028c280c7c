package server

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// fanout gives each client its share of a published tick, on all workers.
type fanout struct {
	server  *Server
	workers []*fanoutWorker
	serve   func(worker, batch int)
	// order has the sessions by where they look: neighbours read the same pages, and find them in the cache.
	order []*session
	// batchSize sessions make one piece of work.
	batchSize int
}

type fanoutWorker struct {
	scratch bubble.Updater
	views   []page.View
	packet  []byte
	values  wire.Values
	// sent and repaired are bytes that the server's figures do not yet have.
	sent, repaired int64
}

func newFanout(s *Server) *fanout {
	f := &fanout{server: s}
	for range s.world.Workers().Count() {
		f.workers = append(f.workers, new(fanoutWorker))
	}
	f.serve = func(worker, batch int) {
		sessions := f.order[batch*f.batchSize:]
		f.workers[worker].serveAll(sessions[:min(len(sessions), f.batchSize)])
	}
	return f
}

func (f *fanout) add(s *session) { f.order = append(f.order, s) }

func (f *fanout) dropEnded() { f.order = slices.DeleteFunc(f.order, (*session).ended) }

func (f *fanout) run() {
	if s := f.server; s.tick%int64(s.options.TickRate) == 0 {
		for _, p := range s.door.players {
			p.session.rank = p.bubble.Rank()
		}
		slices.SortFunc(f.order, func(a, b *session) int { return cmp.Compare(a.rank, b.rank) })
	}
	// Long batches suit the cache, and many of them even out the work.
	f.batchSize = min(max(len(f.order)/(16*len(f.workers)), 8), 64)
	f.server.world.Workers().Run((len(f.order)+f.batchSize-1)/f.batchSize, f.serve)
}

// serveAll asks for each session's memory while it serves those before, one more pointer deep at each turn.
func (w *fanoutWorker) serveAll(sessions []*session) {
	for i := -4; i < len(sessions); i++ {
		ahead := func(n int) *session {
			if i+n >= 0 && i+n < len(sessions) {
				return sessions[i+n]
			}
			return nil
		}
		if s := ahead(4); s != nil {
			prefetch.Value(s)
		}
		if s := ahead(3); s != nil {
			prefetch.Value(s.player)
			prefetch.Value(s.Link)
		}
		if s := ahead(2); s != nil && s.player != nil {
			prefetch.Value(s.player.bubble)
			prefetch.Slice(s.player.views)
			s.Link.Prefetch()
		}
		if s := ahead(1); s != nil && s.player != nil {
			s.player.bubble.Prefetch()
		}
		if s := ahead(0); s != nil {
			w.serve(s)
		}
	}
}

func (w *fanoutWorker) serve(s *session) {
	p := s.player
	if p == nil {
		s.flush(stream.MaxBytes, &w.packet)
		return
	}
	room := s.Link.Room(s.now)
	if s.Conn == nil {
		room = 0
	}
	if room > 0 {
		s.Pong(s, 0, &w.packet)
	}
	w.aim(p)
	p.bubble.Shed(s.server.figures.Shedding)
	p.budget.Earn(s.server.format.Seconds(1))
	backlog := s.server.options.Limits.Backlog
	w.tellHero(p, p.budget.Allow(room, s.Link.Unsent(), backlog))
	p.bubble.Update(&w.scratch, s, p.budget.Allow(room, s.Link.Unsent(), backlog))
	if !s.server.sends(p) {
		return
	}
	repaired := s.Link.Repaired()
	sent := s.flush(p.budget.Credit(), &w.packet)
	p.budget.Spend(sent)
	p.sent += int64(sent)
	w.sent, w.repaired = w.sent+int64(sent), w.repaired+int64(s.Link.Repaired()-repaired)
}

// aim gives a player's bubble this tick's views and pins.
func (w *fanoutWorker) aim(p *Player) {
	w.views = p.aim(w.views[:0])
	p.bubble.SetViews(w.views)
	p.applyPins()
}
