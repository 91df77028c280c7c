package accept

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync/atomic"
)

// Verdict is who a player is, or why it may not join.
type Verdict struct {
	Identity any
	Pass     Pass
	Err      error
}

// Judge calls a game's function to authenticate the holder of a ticket. It survives a panic, and keeps the ticket out of the error and the log.
func Judge(ctx context.Context, ticket string, log *slog.Logger, authenticate func(context.Context) (any, error)) (v Verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("Authenticate panicked", "panic", hide(fmt.Sprint(cause), ticket), "stack", string(debug.Stack()))
			v = Verdict{Err: errors.New("the ticket could not be checked")}
		}
	}()
	var pass atomic.Pointer[Pass]
	pass.Store(new(Pass))
	identity, err := authenticate(context.WithValue(ctx, passKey{}, &pass))
	if err != nil {
		return Verdict{Err: errors.New(hide(err.Error(), ticket))}
	}
	return Verdict{Identity: identity, Pass: *pass.Load()}
}

// hide takes a ticket out of a text. One that is too short to be a secret would only garble it.
func hide(text, ticket string) string {
	if len(ticket) < 8 {
		return text
	}
	return strings.ReplaceAll(text, ticket, "[ticket]")
}
