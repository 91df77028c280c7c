package client

import (
	"strings"
	"unicode"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Ended is the error of a session that is over.
type Ended struct {
	Cause Cause
	// Text gives the details, often in the server's own words.
	Text string

	err error
}

// Error returns the cause and the text, on one line and without control characters.
func (e *Ended) Error() string {
	if e.Text == "" {
		return e.Cause.String()
	}
	return e.Cause.String() + ": " + strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, e.Text)
}

// Unwrap returns the error that ended the session on this side, such as the transport's, or else nil.
func (e *Ended) Unwrap() error { return e.err }

// Cause is why a session ended.
type Cause uint8

// The causes.
const (
	Left      = Cause(wire.Left)      // by Client.Close
	Kicked    = Cause(wire.Kicked)    // by the game
	Refused   = Cause(wire.Refused)   // the game did not admit the player
	Full      = Cause(wire.Full)      // the server has no room
	Mismatch  = Cause(wire.Mismatch)  // the protocol versions or the schemas differ
	Malformed = Cause(wire.Malformed) // one side could not use what the other sent
	TimedOut  = Cause(wire.TimedOut)  // the connection was lost for too long
	Overrun   = Cause(wire.Overrun)   // the client sent too much, or read too little
	Shutdown  = Cause(wire.Shutdown)  // the server was closed
	// Unreachable means that the first connection failed before the player was admitted.
	Unreachable Cause = 255
)

// String names the cause.
func (c Cause) String() string {
	if c == Unreachable {
		return "server unreachable"
	}
	return wire.Code(c).String()
}
