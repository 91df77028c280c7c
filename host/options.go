package host

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/dunlin-net/dunlin/internal/serve/accept"
)

// Options configures a Host. The zero value and nil work. It is copied on use.
type Options struct {
	// Authenticate decides who may join. What it returns becomes the player's Identity; the text of an error goes to
	// the client. It runs on a goroutine of its own, may block until ctx ends, and may open the match that is asked for.
	// A client that resumes is not asked again. Nil lets everyone in. Any number of players may show the same
	// ticket, unless it calls LimitSessions, or passes ctx to a ticket.Verifier.
	Authenticate func(ctx context.Context, r Request) (identity any, err error)

	// Connections is how many there may be at once. Zero means 10,000.
	Connections int
	// PerAddress is how many of them one IPv4 address or IPv6 /64 may have. It may open as many at once, and
	// then a sixteenth of that each second. Loopback has no such limit. Zero means 64.
	PerAddress int
	// Handshake is how long a connection may take to say hello and be authenticated. Zero means 10 s.
	Handshake time.Duration
	// Drain is how long Serve, when it is told to stop, waits for the players to leave by themselves. Zero means not at all.
	Drain time.Duration

	// Logger hears of matches that fail and of refusals, whose repeats are dropped. Nil means slog.Default.
	Logger *slog.Logger
}

// Request is a client's request to join. It is a plain value.
type Request struct {
	// Match and Ticket are the client's own words. Keep the ticket out of logs.
	Match, Ticket string
	// Remote is the client's address.
	Remote string
}

// LimitSessions keeps the players who are admitted under one key, such as a ticket's or an account's, to so many
// sessions at once. One more ends the oldest, as Kicked. Call it from Authenticate, with the context that that was
// given; the last call counts. Zero lifts the limit. It panics if sessions is negative.
func LimitSessions(ctx context.Context, key string, sessions int) {
	if sessions < 0 {
		panic(fmt.Sprintf("host: a limit of %d sessions is negative", sessions))
	}
	accept.SetPass(ctx, accept.Pass{Ticket: key, Sessions: sessions})
}

func (o *Options) withDefaults() (Options, error) {
	d := *cmp.Or(o, &Options{})
	d.Connections, d.PerAddress = cmp.Or(d.Connections, 10_000), cmp.Or(d.PerAddress, 64)
	d.Handshake, d.Logger = cmp.Or(d.Handshake, 10*time.Second), cmp.Or(d.Logger, slog.Default())
	for name, negative := range map[string]bool{
		"Connections": d.Connections < 0, "PerAddress": d.PerAddress < 0, "Handshake": d.Handshake < 0, "Drain": d.Drain < 0,
	} {
		if negative {
			return d, fmt.Errorf("host options: %s must not be negative", name)
		}
	}
	return d, nil
}
