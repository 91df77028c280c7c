package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/lod"
)

// Kind is the low bits of the first byte of a message in the reliable stream.
type Kind uint8

const kindBits = 4

// The kinds of message: from the server, then from the client.
const (
	WelcomeMessage Kind = iota + 1
	FrameMessage
	PongMessage
	RefusalMessage

	JoinMessage
	PingMessage
	CommandMessage
	CameraMessage

	// HeroMessage is from the server.
	HeroMessage

	// These let a session resume: two from the client, and one to it.
	HeldMessage
	RestartMessage
	ConfirmMessage
)

// MaxMessage is the size of the largest message that a client accepts.
const MaxMessage = 16 << 20

// KindOf returns the kind of a message, which is never empty.
func KindOf(message []byte) Kind { return Kind(message[0] & (1<<kindBits - 1)) }

// ErrShort means that a message has the wrong length for its kind.
var ErrShort = errors.New("message has the wrong length")

// Fingerprint identifies a schema. The zero Fingerprint accepts any.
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

// Welcome is the server's first message.
type Welcome struct {
	Format
	Schema json.RawMessage `json:"schema"`
	// Token is empty if the client was not admitted, because its schema differs.
	Token []byte `json:"token"`
	// Grace is how many milliseconds a session outlives its connection.
	Grace int64 `json:"graceMs"`
	// MaxCommand is the size in bytes of the largest message that the server accepts.
	MaxCommand int `json:"maxCommand"`
	// Relayed is always set. It says that each new connection starts a new stream.
	Relayed bool `json:"relayed"`
}

// maxWelcome leaves room for the other keys beside the longest schema.
const maxWelcome = codec.MaxDescription + 4096

// Append appends the message to b.
func (w *Welcome) Append(b []byte) []byte {
	text, err := json.Marshal(w)
	if err != nil {
		panic(err) // a checked Format holds only finite numbers
	}
	return append(append(b, byte(WelcomeMessage)), text...)
}

// OtherSchema is the error for a welcome whose types are not the reader's.
type OtherSchema struct {
	Bye
	// Description is that of the server's schema.
	Description []byte
}

// Unwrap returns the bye.
func (o *OtherSchema) Unwrap() error { return &o.Bye }

// ParseWelcome reads a WelcomeMessage. Where the server's schema names a type of
// known, the format uses that one, so that values can be decoded into it. If
// exact is set, the two must be the same throughout.
func ParseWelcome(message []byte, known *codec.Set, exact bool) (*Welcome, error) {
	if len(message) > maxWelcome {
		return nil, fmt.Errorf("welcome: %d bytes, above the limit of %d", len(message), maxWelcome)
	}
	w := new(Welcome)
	if err := json.Unmarshal(message[1:], w); err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	types, err := codec.Parse(w.Schema)
	if err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	shared := &codec.Set{}
	for i, t := range types.Types {
		at, found := slices.BinarySearchFunc(known.Types, t.Name, func(k *codec.Type, name string) int { return strings.Compare(k.Name, name) })
		if found {
			types.Types[i] = known.Types[at]
		}
		if found || exact {
			shared.Types = append(shared.Types, t)
		}
	}
	if err := known.Diff(shared); err != nil {
		return nil, &OtherSchema{Bye{Code: Mismatch, Text: err.Error()}, w.Schema}
	}
	switch {
	case len(w.Token) == 0:
		return nil, &Bye{Code: Mismatch, Text: "the server's schema has another fingerprint"}
	case len(w.Token) != len(Token{}) || Token(w.Token) == Token{}:
		return nil, fmt.Errorf("welcome: a token must have %d bytes, not all zero", len(Token{}))
	case w.Grace < 0 || w.MaxCommand < 1:
		return nil, fmt.Errorf("welcome: graceMs %d is negative, or maxCommand %d is not positive", w.Grace, w.MaxCommand)
	}
	if types, err = codec.NewSet(types.Types...); err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	if err := w.bind(types); err != nil {
		return nil, fmt.Errorf("welcome: %w", err)
	}
	return w, nil
}

// AppendTime appends a ping, which carries the client's clock when it was sent, or
// a pong, which carries the server's clock when the ping arrived less that.
func AppendTime(b []byte, kind Kind, t time.Duration) []byte {
	return binary.AppendVarint(append(b, byte(kind)), t.Microseconds())
}

// maxMicros keeps the sum of two times within a time.Duration, and each exact in a float64.
const maxMicros = 1 << 52

// ParseTime reads a ping or a pong.
func ParseTime(message []byte) (time.Duration, error) {
	micros, n := binary.Varint(message[1:])
	if n <= 0 || n != len(message)-1 {
		return 0, ErrShort
	}
	if micros < -maxMicros || micros > maxMicros {
		return 0, errors.New("time out of range")
	}
	return time.Duration(micros) * time.Microsecond, nil
}

// Refusal says that a command was not carried out.
type Refusal struct {
	// Command is the command's number: the first one of a session is 1.
	Command uint64
	Text    string
}

// Append appends the message to b.
func (r Refusal) Append(b []byte) []byte {
	return append(binary.AppendUvarint(append(b, byte(RefusalMessage)), r.Command), Shorten(r.Text, maxByeText)...)
}

// ParseRefusal reads a RefusalMessage.
func ParseRefusal(message []byte) (Refusal, error) {
	command, n := binary.Uvarint(message[1:])
	if n <= 0 {
		return Refusal{}, ErrShort
	}
	return Refusal{command, Shorten(string(message[1+n:]), maxByeText)}, nil
}

// Camera is where a client would like to look.
type Camera struct {
	lod.Area
	Resolution float64
}

// Append appends the message to b.
func (c Camera) Append(b []byte) []byte {
	b = append(b, byte(CameraMessage))
	for _, v := range [...]float64{c.Center.X, c.Center.Y, c.Half.X, c.Half.Y, c.Radius, c.Resolution} {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	}
	return b
}

// Check refuses a rectangle so far out that distances to it could overflow, and negative sizes.
func (c Camera) Check() error {
	const far = 1e18
	if !(max(math.Abs(c.Center.X), math.Abs(c.Center.Y), c.Half.X, c.Half.Y) <= far && min(c.Half.X, c.Half.Y, c.Radius, c.Resolution) >= 0) {
		return fmt.Errorf("camera %+v: Center and Half must be within ±%g, and no size negative", c, far)
	}
	return nil
}

// ParseCamera reads a CameraMessage.
func ParseCamera(message []byte) (Camera, error) {
	var v [6]float64
	if len(message) != 1+8*len(v) {
		return Camera{}, ErrShort
	}
	for i := range v {
		v[i] = math.Float64frombits(binary.LittleEndian.Uint64(message[1+8*i:]))
	}
	c := Camera{lod.Area{Center: geom.Vec2{X: v[0], Y: v[1]}, Half: geom.Vec2{X: v[2], Y: v[3]}, Radius: v[4]}, v[5]}
	return c, c.Check()
}
