package wire

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Values travel in the server's schema, both ways. A client whose fingerprint differs is sent that
// schema, and adapts its own types to it. So the server knows nothing of its clients' schemas.

// Fingerprint identifies a schema. The zero Fingerprint is that of a client that takes any.
type Fingerprint [8]byte

// FingerprintOf returns the fingerprint of a set of types.
func FingerprintOf(types *codec.Set) Fingerprint {
	sum := sha256.Sum256(types.Describe())
	return Fingerprint(sum[:])
}

// Join is the client's first message.
type Join struct {
	Schema  Fingerprint
	Payload []byte
}

// Append appends the message to b.
func (j Join) Append(b []byte) []byte {
	return append(append(append(b, byte(JoinMessage)), j.Schema[:]...), j.Payload...)
}

// ParseJoin reads a JoinMessage. The payload points into it.
func ParseJoin(message []byte) (Join, error) {
	var j Join
	if len(message) < 1+len(j.Schema) {
		return j, ErrShort
	}
	j.Payload = message[1+copy(j.Schema[:], message[1:]):]
	return j, nil
}

// AppendSchema appends the message that describes the server's types.
func AppendSchema(b []byte, types *codec.Set) []byte {
	return append(append(b, byte(SchemaMessage)), types.Describe()...)
}

// ParseSchema reads a SchemaMessage. The types that it returns have no Go type.
func ParseSchema(message []byte) (*codec.Set, error) { return codec.Parse(message[1:]) }

// Declined is the error of a client that does not accept a server's schema.
type Declined struct {
	Bye
	// Server is that schema.
	Server *codec.Set
}

// Unwrap returns the bye.
func (d *Declined) Unwrap() error { return &d.Bye }

// Welcome admits a player.
type Welcome struct {
	Format
	Token []byte `json:"token"`
	// Grace is how many milliseconds a session outlives its connection.
	Grace int64 `json:"graceMs"`
	// MaxCommand is the size in bytes of the largest message that the server accepts.
	MaxCommand int `json:"maxCommand"`
}

const maxWelcome = 4096

// Append appends the message to b.
func (w *Welcome) Append(b []byte) []byte {
	text, err := json.Marshal(w)
	if err != nil {
		panic(err) // a checked Format holds only finite numbers
	}
	return append(append(b, byte(WelcomeMessage)), text...)
}

// ParseWelcome reads a WelcomeMessage from a server that has some types.
func ParseWelcome(message []byte, types *codec.Set) (*Welcome, error) {
	if len(message) > maxWelcome {
		return nil, fmt.Errorf("welcome: %d bytes, above the limit of %d", len(message), maxWelcome)
	}
	w := new(Welcome)
	if err := json.Unmarshal(message[1:], w); err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	switch {
	case len(w.Token) != len(Token{}) || Token(w.Token) == Token{}:
		return nil, fmt.Errorf("welcome: a token must have %d bytes, not all zero", len(Token{}))
	case w.Grace < 0 || w.MaxCommand < 1:
		return nil, fmt.Errorf("welcome: graceMs %d is negative, or maxCommand %d is not positive", w.Grace, w.MaxCommand)
	}
	if err := w.bind(types); err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	return w, nil
}
