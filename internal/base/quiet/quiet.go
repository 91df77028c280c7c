// Package quiet keeps what clients do from flooding a log.
package quiet

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Each message gets through so many times in a span.
const (
	perSpan = 5
	span    = 10 * time.Second
)

// Logger returns a logger, safe to share, that drops the repeats of a message. The next one that gets through
// says how many it stands for. Messages must be constants, with all that varies in their attributes.
func Logger(to *slog.Logger) *slog.Logger {
	return slog.New(handler{to.Handler(), &counts{byMessage: map[string]count{}}})
}

type handler struct {
	slog.Handler
	counts *counts
}

type counts struct {
	mu        sync.Mutex
	byMessage map[string]count
}

type count struct {
	since           time.Time
	passed, dropped int
}

func (c *counts) admit(r *slog.Record) (dropped int, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.byMessage[r.Message]
	if r.Time.Sub(n.since) >= span {
		n.since, n.passed = r.Time, 0
	}
	if ok = n.passed < perSpan; ok {
		dropped, n.dropped = n.dropped, 0
		n.passed++
	} else {
		n.dropped++
	}
	c.byMessage[r.Message] = n
	return dropped, ok
}

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	dropped, ok := h.counts.admit(&r)
	if !ok {
		return nil
	}
	if dropped > 0 {
		r = r.Clone()
		r.AddAttrs(slog.Int("dropped_before", dropped))
	}
	return h.Handler.Handle(ctx, r)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.counts}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.counts}
}
