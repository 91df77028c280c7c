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
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

// Host routes connections to matches.
type Host struct {
	options Options
	// log is for what clients can cause.
	log    *slog.Logger
	limits *accept.Limits
	// register has the sessions of all matches, by ticket.
	register accept.Register

	mu       sync.Mutex
	state    state
	matches  map[string]*Match
	failed   int64
	refusals map[string]int64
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
	return &Host{
		options: options, log: quiet.Logger(options.Logger), limits: accept.NewLimits(options.Connections, options.PerAddress),
		matches: map[string]*Match{}, refusals: map[string]int64{},
	}, nil
}

// pollInterval is how long a new connection may wait to be noticed.
const pollInterval = 5 * time.Millisecond

// stallSpan is how long a match may take over a step, or to end, before it counts as hung.
const stallSpan = 30 * time.Second

// Serve takes connections from the listeners until ctx is done or one of them fails. Then it refuses new players,
// waits up to Options.Drain for the others to leave, and closes the matches and the listeners. Clients are told that
// the server is stopping, or the server.Farewell that is the cause of ctx. A host serves once.
func (h *Host) Serve(ctx context.Context, listeners ...transport.Listener) error {
	if !h.enter(idle, serving) {
		return errors.New("host: Serve was called before")
	}
	d := &door{host: h, listeners: listeners, began: time.Now(), farewell: "the server is stopping"}
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var err error
	for ; err == nil && ctx.Err() == nil; <-ticker.C {
		err = d.poll()
	}

	h.enter(serving, draining)
	if farewell, ok := errors.AsType[server.Farewell](context.Cause(ctx)); ok {
		d.farewell = string(farewell)
	}
	d.draining = true
	if h.options.Drain > 0 {
		h.options.Logger.Info("draining", "connections", h.limits.Count(), "at_most", h.options.Drain)
	}
	for end := time.Now().Add(h.options.Drain); err == nil && h.occupied(d) && time.Now().Before(end); <-ticker.C {
		err = d.poll()
	}
	matches := h.Matches()
	for _, m := range matches {
		m.Close(d.farewell)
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
	return errors.Join(err, d.close())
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
func (h *Host) occupied(d *door) bool {
	return h.limits.Count() > len(d.callers) || slices.ContainsFunc(h.Matches(), func(m *Match) bool { return m.Stats().Players > 0 })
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
	s := Stats{Connections: h.limits.Count(), Refusals: map[string]int64{}}
	for _, m := range h.Matches() {
		if s.Matches++; m.stalled() {
			s.Stalled++
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s.Ready, s.FailedMatches = h.state == serving, h.failed
	for _, reason := range reasons {
		s.Refusals[reason] = h.refusals[reason]
	}
	return s
}
