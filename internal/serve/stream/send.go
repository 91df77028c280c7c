package stream

import (
	"errors"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/transport"
)

// writeFrames writes the hero and the frames of the store's tick.
func (s *Stream) writeFrames(w *worker) {
	store, out := s.fanout.store, w.to(s)
	ticks := int64(1)
	if s.rest.resting {
		ticks = store.Tick - s.served
	}
	s.budget.Earn(store.Format.Seconds(ticks))
	room := s.link.Room(s.fanout.now)
	if len(s.hero) > 0 {
		// Prediction needs no more than a heartbeat, so on a tight budget the hero does not starve the rest.
		allowed := s.allowance(room)
		overdue := store.Tick-s.heroTick >= store.Format.Ticks(wire.Heartbeat)
		if allowed.Updates > 0 && (allowed.Enters > 2*len(s.hero) || overdue) {
			out.Write(s.hero)
			s.hero = s.hero[:0]
			s.heroTick = store.Tick
		}
	}
	if s.missed != nil {
		s.bubble.Resume(s.missed)
		s.missed = nil
		s.live = true
	}
	if s.live {
		s.bubble.Shed(s.fanout.Shedding)
		allowed := s.allowance(room)
		allowed.Large = (*spareRoom)(s)
		allowed.Unconfirmed = store.Tick - 1 - s.horizon.delivered
		s.bubble.Update(&w.updater, out, allowed)
		s.served = store.Tick
	}
	s.reviewRest(w, room)
}

func (s *Stream) allowance(room int) bubble.Allowance {
	return s.budget.Allow(room, s.link.Unsent(), s.fanout.limits.Backlog)
}

// spareRoom is a Stream as the bubble.Meter of its large values.
type spareRoom Stream

func (s *spareRoom) Bytes() int {
	return s.link.Spare().Bytes(s.fanout.now, s.fanout.store.Format.Time(1))
}

func (s *spareRoom) Use(bytes int) { s.link.Spare().Use(bytes) }

// writePong answers the pings so far. It waits for room: an answer is no
// less true later, and a client that pings but does not read gains nothing.
func (s *Stream) writePong(w *worker) {
	f := s.fanout
	if s.pong != noPong && f.ClockKnown && s.link.Room(f.now) > 0 {
		w.packet = wire.AppendTime(w.packet[:0], wire.PongMessage, s.pong+f.ClockOffset)
		w.to(s).Write(w.packet)
		s.pong = noPong
	}
}

// sendPackets sends what is due and within the budget.
func (s *Stream) sendPackets(w *worker) {
	f := s.fanout
	switch {
	case !s.begun && s.bubble != nil:
		// It is repeated, and no segment goes, until the client has surely had it.
		_ = s.conn.Send([]byte(wire.RestartPacket)) // a failure shows in Receive
	case s.begun && (f.sends+s.number)%int64(1+f.Shedding/3) == 0:
		// A packet costs about the same whatever it holds, so under overload up to three ticks go in one.
		s.budget.Spend(s.flush(w, s.budget.Credit()))
	}
}

// flush returns how many bytes it has sent.
func (s *Stream) flush(w *worker, allowance int) int {
	unsent, repaired := s.link.Unsent(), s.link.Repaired()
	sent, err := s.link.Flush(s.conn, s.fanout.now, allowance, &w.packet)
	if err != nil && !errors.Is(err, transport.ErrClosed) { // a closed one may still have a goodbye to read
		s.conn.Close()
	}
	again := int64(s.link.Repaired() - repaired)
	s.totals.Add(Totals{Sent: int64(sent), Repaired: again})
	w.totals.Add(Totals{Sent: int64(sent), Repaired: again})
	w.ledger.repairs += again
	w.ledger.packets += int64(sent-unsent+s.link.Unsent()) - again
	return sent
}
