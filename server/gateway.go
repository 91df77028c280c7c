package server

import (
	"math"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// gateway is a world's end of the line to one gateway.
type gateway struct {
	hub   *hub
	line  *trunk.Line
	seats map[uint64]*seat
	lost  bool

	// watched are the regions that it has asked for, and listed those of them that it has had a snapshot of.
	watched, listed region.Set
	// requests are answered in order, as there is time.
	requests []request
	// templates is how many it has been told, and private has this tick's chains of events to players' IDs that are for it.
	templates int
	private   []page.Link
}

// request is for the snapshot of a region or, if it names a seat, for what that has missed after a tick.
type request struct {
	region region.ID
	seat   uint64
	after  int64
}

func newGateway(h *hub, id uint64) *gateway {
	g := &gateway{hub: h, seats: map[uint64]*seat{}}
	g.line = trunk.NewLine(h.bus, trunk.GatewaySubject(id), id, h.now, g.hear)
	g.line.Epoch = h.caster.Epoch
	g.line.Say(trunk.Greet, 0).Blob(h.setup)
	return g
}

// lose gives the gateway up, for a cause that is empty if it said goodbye. Its players may resume.
func (g *gateway) lose(cause string) {
	if g.lost {
		return
	}
	if cause != "" {
		g.hub.server.log.Warn("a gateway is lost", "cause", cause, "players", len(g.seats))
		g.line.HangUp()
	}
	for _, t := range g.seats {
		t.leave()
	}
	g.lost = true
	delete(g.hub.byLine, g.line.ID)
}

// dismiss has the gateway close a connection. Without a bye, its client resumes.
func (g *gateway) dismiss(seat uint64, bye *wire.Bye) {
	if bye == nil {
		g.line.Say(trunk.Drop, seat)
	} else {
		g.line.Say(trunk.Bye, seat).Blob(bye.Append(nil))
	}
}

// hear takes one of the gateway's operations.
func (g *gateway) hear(op trunk.Op, about uint64, r *bitio.Reader) {
	switch {
	case op == trunk.Open:
	case op == trunk.Ping:
		g.line.Say(trunk.Pong, 0).Int(int64(g.line.Arrival-time.Duration(r.Int(32))), 32)
	case op == trunk.Join || op == trunk.Resume:
		if remote, credential := trunk.Text(r), trunk.Text(r); g.seats[about] != nil || about == 0 {
			r.Fail(trunk.ErrOp)
		} else if bye := g.open(op, about, remote, credential); bye != nil {
			g.hub.server.figures.ends[bye.Code]++
			g.dismiss(about, bye)
		}
	case op == trunk.Watch && about < region.Count:
		g.watched.Add(region.ID(about))
		g.requests = append(g.requests, request{region: region.ID(about)})
	case op == trunk.Unwatch && about < region.Count:
		g.watched.Remove(region.ID(about))
		g.listed.Remove(region.ID(about))
		g.line.Say(trunk.Lapsed, about)
	default:
		g.hearOf(g.seats[about], op, r)
	}
}

// open gives a connection a new or a resumed session, or says why not.
func (g *gateway) open(op trunk.Op, number uint64, remote, credential string) *wire.Bye {
	h, d := g.hub, g.hub.server.door
	if op == trunk.Join {
		// Only its ticket can tell whether a full server has room for it.
		if len(d.sessions) >= d.places.limit+maxKnocking {
			return &tooManyOpening
		}
		s := &session{server: h.server, now: h.now, since: h.now}
		s.seat = &seat{session: s, verdict: h.listener.Authenticate(credential, remote, h.server.options.Limits.Timeout)}
		if s.seat.verdict == nil {
			if bye := d.places.take(s, accept.Pass{}); bye != nil {
				return bye
			}
		}
		s.seat.take(g, number, remote)
		d.sessions = append(d.sessions, s)
		return nil
	}
	var token wire.Token
	copy(token[:], credential)
	s, bye := d.find(token, true)
	if s != nil {
		s.seat.take(g, number, remote)
		s.seat.restarting = true
		s.seat.admit()
	}
	return bye
}

// hearOf takes an operation about a seat, which is nil if its session has ended or moved meanwhile.
func (g *gateway) hearOf(t *seat, op trunk.Op, r *bitio.Reader) {
	h := g.hub
	switch op {
	case trunk.Message, trunk.Inputs:
		if h.blob = r.Blob(h.blob[:0], math.MaxInt); t == nil || t.session.ended() || len(h.blob) == 0 {
			return
		}
		if t.session.now = h.now; op == trunk.Inputs {
			t.session.endWith(stream.ByeFor(t.session.Inputs(h.blob)))
		} else {
			t.session.endWith(stream.ByeFor(t.session.Message(h.blob)))
		}
	case trunk.Bye:
		if bye := trunk.ReadBye(r); t != nil {
			t.session.endWith(bye)
			t.leave()
		}
	case trunk.Drop:
		if t != nil {
			t.leave()
		}
	case trunk.Figures:
		var f trunk.Stats
		if f.Read(r); t != nil {
			t.note(&f)
		}
	case trunk.Horizon:
		if tick := r.Int(16); t != nil {
			t.session.horizon.Tick = max(t.session.horizon.Tick, tick)
		}
	case trunk.Ask:
		if after := r.Int(16); t != nil {
			g.requests = append(g.requests, request{seat: t.number, after: max(after, t.before)})
		}
	default:
		r.Fail(trunk.ErrOp)
	}
}

// begin starts to tell of a tick.
func (g *gateway) begin() {
	store := g.hub.server.publisher.Store
	g.line.Say(trunk.Begin, uint64(store.Tick)).Uint(uint64(len(store.Entities)-1), 16)
}

// list tells which of the regions that have changed the gateway should have had.
func (g *gateway) list(changed []region.ID) {
	for _, r := range changed {
		if g.listed.Has(r) {
			g.line.Say(trunk.Published, uint64(r)).Uint(uint64(len(g.hub.writer.Changes(r))), 8)
		}
	}
}

// answer deals with requests until it has done so much work, and returns how much it did.
func (g *gateway) answer(limit int) (work int) {
	h := g.hub
	tick := h.server.tick
	for n := len(g.requests); n > 0 && work < limit && g.line.Backlog() < busyBacklog; n-- {
		q := g.requests[0]
		g.requests = g.requests[1:]
		switch t := g.seats[q.seat]; {
		case q.seat == 0 && g.watched.Has(q.region):
			state := h.writer.Snapshot(q.region)
			g.line.Say(trunk.Snapshot, uint64(q.region)).Blob(state)
			g.listed.Add(q.region)
			work += len(state)
		case t == nil:
		case q.after < h.log.Lost:
			t.session.end(wire.Overrun, "the client has missed more events than the world keeps")
		case tick < t.rested:
			g.requests = append(g.requests, q)
		default:
			before := g.line.Backlog()
			cost := lookWork * h.log.WriteMissed(g.line.Say(trunk.Missed, q.seat), q.after, &t.history)
			cost += g.line.Backlog() - before
			work, t.rested = work+cost, tick+int64(cost/seatWork)
		}
	}
	return work
}

// finish ends the tick, and sends all that has been said in it.
func (g *gateway) finish() {
	h, store, extra := g.hub, g.hub.server.publisher.Store, &g.hub.scratch
	extra.Reset()
	h.writer.Templates(extra, g.templates)
	slices.Sort(g.private) // several players may be in one's audience
	for _, link := range slices.Compact(g.private) {
		for ; link != 0; link = store.Events[link-1].Next {
			h.writer.Event(extra, link)
		}
	}
	if g.templates, g.private = len(store.Templates), g.private[:0]; extra.Len() > 0 {
		pagecopy.End(extra)
		g.line.Say(trunk.Extra, 0).Blob(extra.Bytes())
	}
	g.line.Say(trunk.Tick, 0)
	g.line.Flush(g.hub.now)
}
