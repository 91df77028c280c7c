package server

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
)

// seat is what a world keeps of a session whose connections are at gateways: all that must outlive a gateway.
type seat struct {
	session *session
	// gateway is nil while the client is away. number is the gateway's for the connection.
	gateway *gateway
	number  uint64
	// verdict is set while the client's ticket is being checked.
	verdict <-chan accept.Verdict

	// restarting says that a new connection has yet to say how far its client has got. repeats
	// counts the commands still to come that were taken over an earlier one.
	restarting bool
	repeats    uint64
	confirmed  uint64
	// refusals are the latest, in case the client has not had them.
	refusals []wire.Refusal

	// told says that the gateway has the player's sight, with this budget and these regions of its pins.
	told    bool
	budget  int
	pinned  region.Set
	history pagecopy.History
	// before is the tick before the player joined.
	before int64
	// rested is the tick from which it may be told again what it has missed.
	rested int64
	stats  PlayerStats
}

// keptRefusals is how many can be under way when a connection is lost, and none be lost.
const keptRefusals = 256

// take puts the session at a gateway, and away from any other.
func (t *seat) take(g *gateway, number uint64, remote string) {
	t.vacate(nil)
	t.gateway, t.number, t.told, g.seats[number] = g, number, false, t
	t.session.remote, t.session.away = remote, false
}

// vacate has the gateway close the connection. Without a bye, the client resumes.
func (t *seat) vacate(bye *wire.Bye) {
	if t.gateway != nil {
		t.gateway.dismiss(t.number, bye)
		t.leave()
	}
}

func (t *seat) leave() {
	delete(t.gateway.seats, t.number)
	t.gateway = nil
}

// admit tells the gateway that the seat has a player.
func (t *seat) admit() {
	if t.gateway != nil {
		t.gateway.line.Say(trunk.Seated, t.number).Int(t.before, 16)
	}
}

// await takes the verdict on the client's ticket, if it has come.
func (t *seat) await() {
	select {
	case v := <-t.verdict:
		s := t.session
		t.verdict = nil
		s.identity = v.Identity
		if v.Err != nil {
			s.end(wire.Refused, v.Err.Error())
		} else if !s.ended() {
			s.endWith(s.server.door.places.take(s, v.Pass))
		}
	default:
	}
}

// tell drops a message for a client that is not there. What it must have is told again by restart.
func (t *seat) tell(message []byte) {
	if t.gateway != nil && !t.restarting {
		t.gateway.line.Say(trunk.Message, t.number).Blob(message)
	}
}

func (t *seat) keep(r wire.Refusal) {
	if len(t.refusals) == keptRefusals {
		t.refusals = slices.Delete(t.refusals, 0, 1)
	}
	t.refusals = append(t.refusals, r)
}

// restart takes a client's word on where its new stream carries on.
func (t *seat) restart(message []byte) error {
	r, err := wire.ParseRestart(message)
	in := &t.session.inbox
	taken := in.count + uint64(len(in.commands))
	switch {
	case err != nil:
		return err
	case !t.restarting || r.Confirmed > in.count:
		return errors.New("a restart is out of place, or confirms a command that has not run")
	}
	t.restarting, t.repeats, t.confirmed = false, taken-r.Confirmed, r.Confirmed
	for _, refusal := range t.refusals {
		if refusal.Command > r.Confirmed {
			t.tell(refusal.Append(nil))
		}
	}
	t.session.player.hero.told.ID = math.MaxUint32 // no entity's, so that the hero is told again
	return nil
}

// note takes a gateway's figures.
func (t *seat) note(f *trunk.Stats) {
	s, total := &t.stats, &t.session.server.figures
	s.Held, s.Waiting, s.Omitted, s.RoundTrip = int(f.Held), int(f.Waiting), int(f.Omitted), time.Duration(f.RoundTrip)*time.Microsecond
	s.DroppedEvents, s.SentBytes, s.RepairedBytes = s.DroppedEvents+int(f.DroppedEvents), s.SentBytes+f.Sent, s.RepairedBytes+f.Repaired
	total.SentBytes, total.RepairedBytes, total.ReceivedBytes = total.SentBytes+f.Sent, total.RepairedBytes+f.Repaired, total.ReceivedBytes+f.Received
}

// serveSeats asks for each player's memory while it serves those before.
func (h *hub) serveSeats(players []*Player) {
	for i, p := range players {
		if i+8 < len(players) {
			prefetch.Value(players[i+8])
			near := players[i+4]
			prefetch.Value(near.session)
			prefetch.Value(near.bubble)
			prefetch.Value(players[i+2].session.seat)
		}
		if t := p.session.seat; t != nil {
			h.serveSeat(t, p)
		}
	}
}

// serveSeat tells a player's gateway what has changed about it, which on most ticks is nothing.
func (h *hub) serveSeat(t *seat, p *Player) {
	w, store := h.server.fanout.workers[0], h.server.publisher.Store
	if !p.session.aimed || len(p.pins) > 0 {
		w.aim(p)
		p.session.aimed = !slices.ContainsFunc(p.views, func(v View) bool { return !v.Follow.IsZero() })
	}
	sight := pagecopy.Sight{Sight: *p.bubble.Sight()}
	for id := range sight.Pins {
		if page := store.PageOf(&store.Entities[id]); page != nil {
			sight.Pinned.Add(region.Of(page.Cell, page.Class))
		} else {
			p.bubble.SetPin(id, false)
		}
	}
	changed := p.bubble.Changed() || len(sight.Pins) > 0 && sight.Pinned != t.pinned
	if changed || t.gateway != nil && (!t.told || t.budget != p.budget.Rate()) {
		h.scratch.Reset()
		if sight.Write(&h.scratch); changed {
			t.history.Add(h.log, h.scratch.Bytes())
		}
		if t.pinned, t.budget = sight.Pinned, p.budget.Rate(); t.gateway != nil {
			out := t.gateway.line.Say(trunk.Look, t.number)
			out.Uint(uint64(t.budget), 0)
			out.Copy(h.scratch.Bytes(), 0, h.scratch.Len())
			t.told = true
		}
	}
	if t.gateway == nil || t.restarting {
		return
	}
	if count := p.session.inbox.count; count != t.confirmed {
		w.packet = wire.AppendConfirm(w.packet[:0], count)
		t.tell(w.packet)
		t.confirmed = count
	}
	w.tellHero(p, unlimited)
	if len(store.Addressed) > 0 {
		for _, a := range sight.Viewer.Audiences() {
			if _, private := a.(audience.Player); private && store.Addressed[a] != 0 {
				t.gateway.private = append(t.gateway.private, store.Addressed[a])
			}
		}
	}
}
