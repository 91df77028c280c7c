package gateway

import (
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// world keeps in touch with the world of one name, over as many lines as it takes, and tells clients when it cannot.
type world struct {
	shared *shared
	name   string
	bus    trunk.Bus
	// callers wait for the world to answer.
	callers []caller
	relay   *relay

	// heard is when any world of this name last spoke, reachable since when the bus has been, and used when anyone last needed either.
	heard, reachable, used time.Duration
	stepped                time.Duration
	// timeout is the world's limit, or the default until it has told it.
	timeout time.Duration
}

type caller struct {
	*accept.Caller
	since time.Duration
}

const (
	// search is how long a new player waits for a world that does not answer.
	search = 3 * time.Second
	// rivalry is how long a world must have been silent before another's word counts that it is gone.
	rivalry = time.Second
	// linger is how long a world or a region is followed after the last player needed it.
	linger = 15 * time.Second
)

func newWorld(s *shared, name string, bus trunk.Bus) *world {
	return &world{
		shared: s, name: name, bus: bus, relay: newRelay(s, name, bus),
		heard: s.now, reachable: s.now, used: s.now, stepped: s.now, timeout: 10 * time.Second,
	}
}

func (w *world) step() {
	now := w.shared.now
	// A gateway that has been paused cannot blame the silence on the world.
	if !w.bus.Connected() || now-w.stepped > time.Second {
		w.reachable = now
	}
	w.stepped = now
	w.relay.begin()
	for packet := w.bus.Receive(); packet.Data != nil; packet = w.bus.Receive() {
		w.take(packet)
	}
	if w.bus.Refused() {
		w.turnAway()
	}
	if w.relay.greeted() {
		w.timeout = w.relay.limits.Timeout
		if bye := w.gone(); now-w.heard > w.timeout {
			w.shared.log.Warn("a world has fallen silent", "world", w.name, "gone", bye != nil, "players", len(w.relay.seats))
			w.redial(bye)
		}
	}
	w.callers = slices.DeleteFunc(w.callers, w.admit)
	if w.relay.greeted() {
		w.relay.step()
	} else if len(w.callers) > 0 { // else there may be no such world
		w.relay.line.Flush(now)
	}
	if len(w.callers)+len(w.relay.seats) > 0 {
		w.used = now
	}
}

func (w *world) take(packet transport.Packet) {
	r, now, log := w.relay, w.shared.now, w.shared.log
	h, body, ok := trunk.ParseHead(packet.Data)
	ours := h.Epoch == r.end.Epoch || r.end.Epoch == 0
	switch {
	case !ok:
	case h.Version != trunk.Version:
		log.Error("a world is of another release than this gateway", "world", w.name, "its_protocol", h.Version, "ours", trunk.Version)
		w.closeCallers(&wire.Bye{Code: wire.Mismatch, Text: "the gateway and the world are of different releases"})
	case h.Kind == trunk.Chunk:
		if ours {
			r.regions.chunks.Add(h, body)
		}
	case h.About != r.end.Line:
	case h.Kind == trunk.Hangup && (ours || now-w.heard > rivalry):
		log.Info("a world has hung up, and its players dial again", "world", w.name, "players", len(r.seats))
		w.redial(nil)
	case h.Kind == trunk.Segments && ours:
		w.heard, r.end.Epoch = now, h.Epoch
		if err := r.line.Take(transport.Packet{Data: body, Waited: packet.Waited}, now); err != nil {
			log.Error("a world cannot be understood, and its players dial again", "world", w.name, "cause", err)
			w.redial(nil)
		}
	}
}

// turnAway tells every client that the bus bars the way. Which subject it is, only the log says.
func (w *world) turnAway() {
	if len(w.callers)+len(w.relay.seats) == 0 {
		return
	}
	bye := &wire.Bye{Code: wire.Refused, Text: fmt.Sprintf("NATS does not let the gateway reach the match %q", w.name)}
	w.closeCallers(bye)
	if w.relay.greeted() {
		w.redial(bye)
	}
	w.used = w.shared.now
}

// gone returns what to tell the clients of a world that has been silent for too long, or nil. If the bus
// has been down meanwhile, the world may be well, and another gateway may reach it.
func (w *world) gone() *wire.Bye {
	if w.shared.now-max(w.heard, w.reachable) > w.timeout {
		return &wire.Bye{Code: wire.Shutdown, Text: "the world is gone"}
	}
	return nil
}

// redial starts a new line. Without a bye, the clients resume.
func (w *world) redial(bye *wire.Bye) {
	w.relay.close(bye)
	w.relay = newRelay(w.shared, w.name, w.bus)
}

// admit seats a caller once the world has answered, and reports whether it is dealt with.
func (w *world) admit(c caller) bool {
	if w.relay.greeted() {
		w.relay.call(c.Caller)
		return true
	}
	var bye *wire.Bye
	switch waited := w.shared.now - c.since; {
	case waited < search:
	case c.Hello.Resumes():
		bye = w.gone()
		if bye == nil && (waited > w.timeout || !w.bus.Connected()) {
			c.Close(nil) // its client dials again
			return true
		}
	case w.shared.now-w.reachable < search:
		bye = &wire.Bye{Code: wire.TimedOut, Text: "the gateway cannot reach the world"}
	default:
		bye = &wire.Bye{Code: wire.Refused, Text: fmt.Sprintf("there is no match %q", w.name)}
	}
	if bye != nil {
		c.Close(bye)
	}
	return bye != nil
}

func (w *world) idle() bool { return w.shared.now-w.used > linger }

func (w *world) closeCallers(bye *wire.Bye) {
	for _, c := range w.callers {
		c.Close(bye)
	}
	w.callers = nil
}

func (w *world) close() {
	w.closeCallers(nil)
	w.relay.close(nil)
	w.bus.Close()
}
