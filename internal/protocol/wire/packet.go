package wire

import (
	"strings"

	"github.com/dunlin-net/dunlin/transport"
)

// Two packets stand outside the reliable stream, and keep their form in every
// version, so that any two programs can tell each other that they differ.
const (
	helloMagic = "DNLN"
	byeMagic   = 'B'
	// maxByeText keeps a Bye within the smallest packet.
	maxByeText = 1000
)

// Code is why a session ended.
type Code uint8

// The codes. A peer takes one that it does not know as final, like the others.
const (
	// Left means that the client chose to go.
	Left Code = iota
	// Kicked means that the game ended the session.
	Kicked
	// Refused means that the game did not admit the player.
	Refused
	// Full means that the server has no room.
	Full
	// Mismatch means that the protocol versions differ, the schemas conflict, or the game does not take the client's build.
	Mismatch
	// Malformed means that the peer sent something that cannot be read.
	Malformed
	// TimedOut means that the peer fell silent and did not come back in time.
	TimedOut
	// Overrun means that the peer sent too much, or read too little.
	Overrun
	// Shutdown means that the server is stopping.
	Shutdown
)

var codeNames = [...]string{"left", "kicked", "refused", "server full", "mismatch", "malformed packet", "timed out", "limit exceeded", "server shut down"}

// String names the code.
func (c Code) String() string {
	if int(c) < len(codeNames) {
		return codeNames[c]
	}
	return "closed"
}

// Bye is the last packet from either side. As an error, it is why a session ended.
type Bye struct {
	Code Code
	// Text is the peer's own words, to be treated as untrusted text.
	Text string
}

// Error returns the code and the text.
func (b *Bye) Error() string {
	if b.Text == "" {
		return b.Code.String()
	}
	return b.Code.String() + ": " + b.Text
}

// Append appends the packet to p.
func (b *Bye) Append(p []byte) []byte {
	return append(append(p, byeMagic, byte(b.Code)), Shorten(b.Text, maxByeText)...)
}

// Close sends the Bye and closes the connection. Nothing acknowledges it, so where packets can be lost it goes three times.
func (b *Bye) Close(conn transport.Conn) {
	packet := b.Append(nil)
	for sent := 0; conn.Send(packet) == nil && !conn.Info().Reliable && sent < 2; {
		sent++
	}
	conn.Close()
}

// ParseBye returns nil if the packet is not a Bye.
func ParseBye(packet []byte) *Bye {
	if len(packet) < 2 || packet[0] != byeMagic {
		return nil
	}
	return &Bye{Code: Code(packet[1]), Text: Shorten(string(packet[2:]), maxByeText)}
}

// Shorten returns valid UTF-8 of at most limit bytes.
func Shorten(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
