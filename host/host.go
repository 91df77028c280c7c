// Package host puts worlds on the open internet: many matches behind the same listeners, with
// authentication, limits on connections, and a shutdown that tells the players why.
//
// Everything here is safe to share.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

// Host routes connections to matches.
type Host struct {
	options Options
	// log is for what clients can cause.
	log  *slog.Logger
	gate *accept.Gate

	mu      sync.Mutex
	state   state
	matches map[string]*Match
	failed  int64
}

type state uint8

const (
	idle state = iota
	serving
	draining
)

// New returns a host without matches.
func New(o *Options) (*Host, error) {
	options, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	log := quiet.Logger(options.Logger)
	gate := &accept.Gate{Connections: options.Connections, PerAddress: options.PerAddress, Handshake: options.Handshake, Log: log}
	if options.Authenticate != nil {
		gate.Authenticate = func(ctx context.Context, r accept.Request) (any, error) { return options.Authenticate(ctx, Request(r)) }
	}
	return &Host{options: options, log: log, gate: gate, matches: map[string]*Match{}}, nil
}

const (
	// pollInterval is how long a new connection may wait to be noticed.
	pollInterval = 5 * time.Millisecond
	// longestSleep bounds the harm of a listener that embeds a transport.Notifier, and has connections of its own too.
	longestSleep = time.Second
)

// stallSpan is how long a match may take over a step, or to end, before it counts as hung.
const stallSpan = 30 * time.Second

var errClusterListener = errors.New("host: a cluster's listener must go to the server of a match, not to a host")

// Serve takes connections from the listeners until ctx is done or one of them fails. Then it refuses new players,
// waits up to Options.Drain for the others to leave, and closes the matches and the listeners. Clients are told that
// the server is stopping, or the server.Farewell that is the cause of ctx. A host serves once.
func (h *Host) Serve(ctx context.Context, listeners ...transport.Listener) error {
	if !h.enter(idle, serving) {
		return errors.New("host: Serve was called before")
	}
	acceptor := &accept.Acceptor{Listeners: slices.Clone(listeners), Gate: h.gate, Route: h.route}
	began, bell := time.Now(), wakeup.NewBell()
	var err error
	for _, l := range listeners {
		if _, ofCluster := l.(trunk.Caster); ofCluster {
			err = errClusterListener
		}
	}
	// One that has been wrapped shows only when a gateway calls.
	acceptor.Divert = func(conn transport.Conn) bool {
		_, isLine := conn.Info().Arrival.(*trunk.Listener)
		if isLine {
			err = errClusterListener
			conn.Close()
		}
		return isLine
	}
	pause := func() {
		time.Sleep(pollInterval)
		bell.Clear()
		if err == nil && acceptor.Notify(bell.Ring) {
			select {
			case <-bell.C:
			case <-ctx.Done(): // so a host that drains only polls
			case <-time.After(longestSleep):
			}
		}
	}
	pollWhile := func(more func() bool) {
		for ; err == nil && more(); pause() {
			if failure := acceptor.Poll(time.Since(began)); failure != nil {
				err = fmt.Errorf("host: %w", failure)
			}
		}
	}
	pollWhile(func() bool { return ctx.Err() == nil })

	h.enter(serving, draining)
	farewell := "the server is stopping"
	if given, ok := errors.AsType[server.Farewell](context.Cause(ctx)); ok {
		farewell = string(given)
	}
	h.gate.Drain(farewell)
	if h.options.Drain > 0 {
		h.options.Logger.Info("draining", "connections", h.Stats().Connections, "at_most", h.options.Drain)
	}
	end := time.Now().Add(h.options.Drain)
	pollWhile(func() bool { return h.occupied(acceptor.Pending()) && time.Now().Before(end) })
	err = errors.Join(err, h.closeMatches(farewell))
	acceptor.Dismiss(&wire.Bye{Code: wire.Shutdown, Text: farewell})
	return errors.Join(err, acceptor.Close())
}

func (h *Host) route(c *accept.Caller) *accept.Refusal {
	switch m := h.Match(c.Hello.Match); {
	case m != nil && m.queue.Offer(c):
		return nil
	case c.Hello.Resumes():
		// As a match would answer, so that a made-up token does not tell which are open.
		return &accept.Refusal{Reason: "match", Bye: wire.UnknownSession}
	}
	return &accept.Refusal{Reason: "match", Bye: wire.Bye{Code: wire.Refused, Text: fmt.Sprintf("there is no match %q", c.Hello.Match)}}
}

func (h *Host) closeMatches(farewell string) (err error) {
	matches := h.Matches()
	for _, m := range matches {
		m.Close(farewell)
	}
	patience, cancel := context.WithTimeout(context.Background(), stallSpan)
	defer cancel()
	for _, m := range matches {
		select {
		case <-m.Done():
		case <-patience.Done():
			if h.Match(m.name) == m {
				err = errors.Join(err, fmt.Errorf("host: the match %q has not ended within %v", m.name, stallSpan))
			}
		}
	}
	return err
}

func (h *Host) enter(from, to state) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.state != from {
		return false
	}
	h.state = to
	return true
}

// occupied reports whether anyone is in a match, or may still come back.
func (h *Host) occupied(pending int) bool {
	connections, _ := h.gate.Stats()
	return connections > pending || slices.ContainsFunc(h.Matches(), func(m *Match) bool { return m.Stats().Players > 0 })
}

// Match returns the open match of a name, or nil.
func (h *Host) Match(name string) *Match {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.matches[name]
}

// Matches returns the open matches, in order of name.
func (h *Host) Matches() []*Match {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Values(h.matches), func(a, b *Match) int { return cmp.Compare(a.name, b.name) })
}

// Stats are a host's figures. Each call of Host.Stats makes new ones, the caller's own.
type Stats struct {
	// Ready says that new players are taken: Serve is running, and has not been told to stop.
	Ready       bool
	Connections int
	// Matches counts those that are open, of which Stalled have not finished a step for 30 s.
	Matches, Stalled int
	// FailedMatches counts those that ended with an error.
	FailedMatches int64
	// Refusals counts the connections that reached no match, by reason: "connections", "address",
	// "handshake", "ticket", "match" or "draining".
	Refusals map[string]int64
}

// Stats returns the figures so far.
func (h *Host) Stats() Stats {
	connections, refusals := h.gate.Stats()
	s := Stats{Connections: connections, Refusals: map[string]int64{}}
	for _, reason := range [...]string{"connections", "address", "handshake", "ticket", "match", "draining"} {
		s.Refusals[reason] = refusals[reason]
	}
	for _, m := range h.Matches() {
		if s.Matches++; m.stalled() {
			s.Stalled++
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s.Ready, s.FailedMatches = h.state == serving, h.failed
	return s
}
