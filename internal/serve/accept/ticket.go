package accept

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Request is as host.Request.
type Request struct{ Match, Ticket, Remote string }

// Authenticator is as the Authenticate of a host.
type Authenticator func(context.Context, Request) (identity any, err error)

// Verdict is who a player is, or why it may not join.
type Verdict struct {
	Identity any
	Pass     Pass
	err      error
}

// maxChecking bounds the calls of an Authenticator that are under way.
const maxChecking = 1024

// check reports whether the gate has decided on a caller who has said hello, and so much time left.
// match, unless it is nil, takes the place of the hello's.
func (g *Gate) check(c *Caller, match *string, left time.Duration) (decided bool, refusal *Refusal) {
	if c.Hello.Resumes() {
		return true, nil // its world checks the token, and starts no session for it
	}
	if farewell := g.farewell.Load(); farewell != nil {
		return true, &Refusal{"draining", wire.Bye{Code: wire.Shutdown, Text: *farewell}}
	}
	if c.verdict == nil {
		request := Request{Match: c.Hello.Match, Ticket: c.Hello.Ticket, Remote: c.Remote}
		authenticate := g.Authenticate
		if c.Relay != nil && c.Relay.Authenticator() != nil {
			authenticate = c.Relay.Authenticator()
		} else if match != nil {
			request.Match = *match
		}
		if authenticate == nil {
			return true, nil
		}
		if g.checking.Load() >= maxChecking {
			return true, full("connections", "too many tickets are being checked")
		}
		c.verdict = g.start(authenticate, request, left)
		c.Hello.Ticket = "" // the caller is kept for as long as its connection
		return false, nil
	}
	select {
	case c.Verdict = <-c.verdict:
		if c.err != nil {
			return true, &Refusal{"ticket", wire.Bye{Code: wire.Refused, Text: c.err.Error()}}
		}
		return true, nil
	default:
		return left <= 0, &Refusal{"handshake", wire.Bye{Code: wire.TimedOut, Text: "checking the ticket took too long"}}
	}
}

// start runs a game's function beside the game. It survives a panic, and keeps the ticket out of the error and the log.
func (g *Gate) start(authenticate Authenticator, r Request, within time.Duration) <-chan Verdict {
	verdict := make(chan Verdict, 1)
	g.checking.Add(1)
	go func() {
		v := Verdict{err: errors.New("the ticket could not be checked")}
		ctx, cancel := context.WithTimeout(context.Background(), within)
		defer func() {
			if cause := recover(); cause != nil {
				g.Log.Error("Authenticate panicked", "panic", hide(fmt.Sprint(cause), r.Ticket), "stack", string(debug.Stack()))
			}
			cancel()
			g.checking.Add(-1)
			verdict <- v
		}()
		var pass atomic.Pointer[Pass]
		pass.Store(new(Pass))
		identity, err := authenticate(context.WithValue(ctx, passKey{}, &pass), r)
		v = Verdict{Identity: identity, Pass: *pass.Load()}
		if err != nil {
			v.err = errors.New(hide(err.Error(), r.Ticket))
		}
	}()
	return verdict
}

// hide takes a ticket out of a text. One that is too short to be a secret would only garble it.
func hide(text, ticket string) string {
	if len(ticket) < 8 {
		return text
	}
	return strings.ReplaceAll(text, ticket, "[ticket]")
}
