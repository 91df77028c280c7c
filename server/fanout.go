package server

import (
	"github.com/dunlin-net/dunlin/internal/bubble"
	"github.com/dunlin-net/dunlin/internal/wire"
)

// fanout gives each client its share of a published tick, on all workers.
type fanout struct {
	server  *Server
	workers []*fanoutWorker
	serve   func(worker, batch int)
}

type fanoutWorker struct {
	scratch bubble.Scratch
	views   []bubble.View
	packet  []byte
	values  wire.Values
}

// batchSize sessions make one piece of work, so that handing it out costs little beside doing it.
const batchSize = 8

func newFanout(s *Server) *fanout {
	f := &fanout{server: s}
	for range s.world.Workers().Count() {
		f.workers = append(f.workers, new(fanoutWorker))
	}
	f.serve = func(worker, batch int) {
		sessions := s.door.sessions[batch*batchSize:]
		for _, session := range sessions[:min(len(sessions), batchSize)] {
			f.workers[worker].serve(session)
		}
	}
	return f
}

func (f *fanout) run() {
	f.server.world.Workers().Run((len(f.server.door.sessions)+batchSize-1)/batchSize, f.serve)
}

func (w *fanoutWorker) serve(s *session) {
	p := s.player
	if p == nil {
		s.flush(maxBytes, &w.packet)
		return
	}
	room := s.link.Room(s.now)
	if s.conn == nil {
		room = 0
	}
	// With no room, the answer waits. It would be no less true later, and a client that pings but does not read gains nothing.
	if s.pong != noPong && room > 0 {
		w.packet = wire.AppendTime(w.packet[:0], wire.PongMessage, s.pong)
		s.Write(w.packet)
		s.pong = noPong
	}
	w.views = p.aim(w.views[:0])
	p.bubble.SetViews(w.views)
	p.applyPins()
	p.budget.Earn(s.server.format.Seconds(1))
	w.tellHero(p, p.budget.Allow(room, s.link.Unsent()))
	p.bubble.Update(&w.scratch, s, p.budget.Allow(room, s.link.Unsent()))
	sent := s.flush(p.budget.Credit(), &w.packet)
	p.budget.Spend(sent)
	p.sent += int64(sent)
}
