package gateway

import (
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
)

// world keeps in touch with the world of one name, over as many lines as it takes, and tells clients when it cannot.
type world struct {
	*Gateway
	name string
	bus  trunk.Bus
	// callers wait for the world to answer.
	callers []caller
	relay   *relay

	// heard is when any world of this name last spoke, reachable since when the bus has been, and used when anyone last needed either.
	heard, reachable, used time.Duration
	stepped                time.Duration
	// timeout is the world's limit, or the default until it has told it.
	timeout time.Duration
}

const (
	// search is how long a new player waits for a world that does not answer.
	search = 3 * time.Second
	// rivalry is how long a world must have been silent before another's word counts that it is gone.
	rivalry = time.Second
	// linger is how long a world or a region is followed after the last player needed it.
	linger = 15 * time.Second
)

func newWorld(g *Gateway, name string, bus trunk.Bus) *world {
	w := &world{Gateway: g, name: name, bus: bus, heard: g.now, reachable: g.now, used: g.now, stepped: g.now, timeout: 10 * time.Second}
	w.relay = newRelay(w)
	return w
}

func (w *world) step() {
	// A gateway that has been paused cannot blame the silence on the world.
	if !w.bus.Connected() || w.now-w.stepped > time.Second {
		w.reachable = w.now
	}
	w.stepped = w.now
	for packet := w.bus.Receive(); packet.Data != nil; packet = w.bus.Receive() {
		w.take(packet.Data, packet.Waited)
	}
	if bye := w.gone(); w.relay.setup != nil && w.now-w.heard > w.timeout {
		w.Log.Warn("a world has fallen silent", "world", w.name, "gone", bye != nil, "players", len(w.relay.seats))
		w.redial(bye)
	}
	w.callers = slices.DeleteFunc(w.callers, w.admit)
	if w.relay.step(); len(w.callers)+len(w.relay.seats) > 0 {
		w.used = w.now
	}
}

func (w *world) take(message []byte, waited time.Duration) {
	r := w.relay
	h, body, ok := trunk.ParseHead(message)
	ours := h.Epoch == r.line.Epoch || r.line.Epoch == 0
	switch {
	case !ok:
	case h.Version != trunk.Version:
		w.Log.Error("a world is of another release than this gateway", "world", w.name, "its_protocol", h.Version, "ours", trunk.Version)
		for _, c := range w.callers {
			(&wire.Bye{Code: wire.Mismatch, Text: "the gateway and the world are of different releases"}).Close(c.conn)
		}
		w.callers = nil
	case h.Kind == trunk.Chunk:
		if ours {
			r.regions.chunks.Add(h, body)
		}
	case h.About != r.line.ID:
	case h.Kind == trunk.Hangup && (ours || w.now-w.heard > rivalry):
		w.Log.Info("a world has hung up, and its players dial again", "world", w.name, "players", len(r.seats))
		w.redial(nil)
	case h.Kind == trunk.Segments && ours:
		w.heard, r.line.Epoch = w.now, h.Epoch
		if err := r.line.Take(body, w.now, waited); err != nil {
			w.Log.Error("a world cannot be understood, and its players dial again", "world", w.name, "cause", err)
			w.redial(nil)
		}
	}
}

// gone returns what to tell the clients of a world that has been silent for too long, or nil. If the bus
// has been down meanwhile, the world may be well, and another gateway may reach it.
func (w *world) gone() *wire.Bye {
	if w.now-max(w.heard, w.reachable) > w.timeout {
		return &wire.Bye{Code: wire.Shutdown, Text: "the world is gone"}
	}
	return nil
}

// redial starts a new line. Without a bye, the clients resume.
func (w *world) redial(bye *wire.Bye) {
	w.relay.close(bye)
	w.relay = newRelay(w)
}

// admit seats a caller once the world has answered, and reports whether it is dealt with.
func (w *world) admit(c caller) bool {
	if w.relay.setup != nil {
		w.relay.seat(c)
		return true
	}
	var bye *wire.Bye
	switch waited := w.now - c.since; {
	case waited < search:
	case c.hello.Token != wire.Token{}:
		if bye = w.gone(); bye == nil && (waited > w.timeout || !w.bus.Connected()) {
			c.conn.Close() // its client dials again
			return true
		}
	case w.now-w.reachable < search:
		bye = &wire.Bye{Code: wire.TimedOut, Text: "the gateway cannot reach the world"}
	default:
		bye = &wire.Bye{Code: wire.Refused, Text: fmt.Sprintf("there is no match %q", w.name)}
	}
	if bye != nil {
		bye.Close(c.conn)
	}
	return bye != nil
}

func (w *world) idle() bool { return w.now-w.used > linger }

func (w *world) count(s *Stats) {
	if r := w.relay; r.setup != nil {
		s.Worlds++
		s.Players += len(r.seats)
		s.Regions += r.regions.subscribed.Len()
	}
}

func (w *world) close() {
	for _, c := range w.callers {
		c.conn.Close()
	}
	w.relay.close(nil)
	w.bus.Close()
}
