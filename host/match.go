package host

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

// World is what a match runs, such as a *server.Server.
type World interface {
	// Serve runs the world for the connections of l, and closes them all before it returns.
	Serve(ctx context.Context, l transport.Listener) error
}

// Match is a world that a host runs.
type Match struct {
	name   string
	world  World
	opened time.Time
	stop   context.CancelCauseFunc
	queue  *accept.Queue
	done   chan struct{}
	err    error
}

// Open starts a world on a goroutine of its own, for the clients that ask for that name. Those that name none get "".
// From now on, reach a server only from its callbacks or through Post. If Open fails, the world is still the caller's.
//
// To open a match on demand, call Open in Options.Authenticate, once the ticket has passed. Calls of
// Authenticate overlap, so hold a lock from the call of Host.Match to the call of Open.
func (h *Host) Open(name string, w World) (*Match, error) {
	if err := (wire.Hello{Match: name}).Check(); err != nil {
		return nil, fmt.Errorf("host: %w", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.state == draining:
		return nil, errors.New("host: it is stopping, and opens no more matches")
	case h.matches[name] != nil:
		return nil, fmt.Errorf("host: the match %q is already open", name)
	}
	ctx, stop := context.WithCancelCause(context.Background())
	m := &Match{name: name, world: w, opened: time.Now(), stop: stop, done: make(chan struct{})}
	ctx, m.queue = accept.NewQueue(ctx, h.gate, name)
	h.matches[name] = m
	go h.run(ctx, m)
	return m, nil
}

func (h *Host) run(ctx context.Context, m *Match) {
	defer func() {
		if cause := recover(); cause != nil {
			m.err = fmt.Errorf("host: panic: %v\n%s", cause, debug.Stack())
		}
		m.stop(nil)
		_ = m.queue.Close() // it cannot fail
		h.mu.Lock()
		delete(h.matches, m.name)
		if m.err != nil {
			h.failed++
		}
		h.mu.Unlock()
		if m.err != nil {
			h.log.Error("a match failed", "match", m.name, "cause", m.err)
		}
		close(m.done)
	}()
	m.err = m.world.Serve(ctx, m.queue)
}

// Name returns the name that the match was opened with.
func (m *Match) Name() string { return m.name }

// Close has the match end. Its clients end as Shutdown, with the text, such as "red has won".
// Close does not wait, so the match's own callbacks may call it.
func (m *Match) Close(text string) { m.stop(server.Farewell(text)) }

// Done is closed when the match has ended, and its name is free again.
func (m *Match) Done() <-chan struct{} { return m.done }

// Err waits for the match to end, and returns why it failed, or nil.
func (m *Match) Err() error {
	<-m.done
	return m.err
}

// Stats returns the figures of the world, if it has a method Stats like a server's.
func (m *Match) Stats() server.Stats {
	if w, ok := m.world.(measured); ok {
		return w.Stats()
	}
	return server.Stats{}
}

type measured interface{ Stats() server.Stats }

func (m *Match) stalled() bool {
	w, ok := m.world.(measured)
	return ok && time.Since(m.opened) >= stallSpan && time.Since(w.Stats().LastStep) >= stallSpan
}
