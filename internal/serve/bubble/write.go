package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// stream is what the frames so far have told the client, entities aside.
type stream struct {
	tick     int64 // of the latest frame, or negative
	complete bool
	// hadNews says that the latest update had more to send than a heartbeat.
	hadNews   bool
	origin    wire.Origin
	templates bitSet
	// known is the tick of a frame that the client has, and awaited that of the one that will take its place.
	known, awaited int64
}

// applied notes that a tick is about to be sent, and returns one that the client's latest frame is no older than, or −1.
func (s *stream) applied(tick, confirmed int64) int64 {
	if s.tick < 0 {
		s.known, s.awaited = -1, -1
	}
	if s.awaited <= confirmed {
		s.known, s.awaited = s.awaited, tick
	}
	return s.known
}

// motionOf fills a zero m with the whole motion that the client is about to be sent of an entity.
func (u *Updater) motionOf(m *wire.Whole, sub *subscription, slot uint8) {
	s := u.store
	id := sub.page.IDs[slot]
	band := sub.legBandOf(slot)
	e := &s.Entities[id]
	m.Mode = wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: band}
	m.Leg = s.Legs[band][id]
	x := s.Extra(id)
	if x != nil && len(x.Spins) > 0 {
		m.Spin = &x.Spins[band]
	}
	switch {
	case sub.riding&(1<<slot) != 0:
		m.Parent = s.Entities[s.Seat(id).Parent].NetID
		leg, spin := s.Motion(id, page.SeatKey+uint16(band))
		m.Leg, m.Spin = *leg, spin
	case band == 0 && sub.unplanned&(1<<slot) != 0:
		m.Leg = *x.Unplanned
	case band == 0 && x != nil:
		m.Plans = x.Plans
	}
	// A curved leg tells where it began, and that may have been under cover.
	if m.Tick < sub.revealed && m.Curved() && x != nil && x.Access.Veiled {
		s.Format.Rebase(m, s.GameTick, &u.plans)
		sub.rebased |= 1 << slot
	} else if sub.rebased != 0 { // else it may have noDetail, which must not be written to
		sub.rebased &^= 1 << slot
	}
}

// write sends what was chosen, or now and then an empty frame.
func (u *Updater) write(out wire.Sink, allowed Allowance) {
	s := u.store
	sent := &u.bubble.stream
	complete := u.bubble.stats.Waiting == 0
	sent.hadNews = u.spent() != 0 || complete != sent.complete
	if !sent.hadNews {
		heartbeatDue := s.Tick-sent.tick >= s.Format.Ticks(wire.Heartbeat)
		tempoIsNew := s.Tempo != wire.Tempo{} && sent.tick <= s.Tempo.Step
		if !heartbeatDue && !tempoIsNew || allowed.Updates <= 0 {
			return
		}
	}
	u.writeFrames(out, complete)
	sent.tick = s.Tick
	sent.complete = complete
}

func (u *Updater) writeFrames(out wire.Sink, complete bool) {
	b := u.bubble
	s := u.store
	u.frames.Limit = reliable.SegmentSize
	// A frame that is read early must not go by the tempo before, so all say the new one for as long as that could be.
	u.frames.Tempo = nil
	if s.Tempo != (wire.Tempo{}) && b.stream.tick <= s.Tempo.Step+s.Format.Ticks(wire.PreviewSpan) {
		u.frames.Tempo = &s.Tempo
	}
	u.frames.Begin(out, s.Tick, b.stream.applied(s.Tick, u.confirmed))
	u.records.moveTo(&u.writer, &b.handles, s.Records)
	if len(u.entrants) > 0 {
		u.numberEntrants()
		if s.HasRiders() {
			u.seatEntrants()
		}
	}
	for i := range u.events.all {
		u.writer.Share(wire.Events, s.Events[i].ID, &s.Events[i].Item)
	}
	if b.adoption != nil {
		for i := range b.adoption.Events {
			u.writer.Share(wire.Events, b.adoption.Events[i].ID, &b.adoption.Events[i])
		}
	}
	u.writer.Flush(&u.frames)
	u.frames.End(complete)
}
