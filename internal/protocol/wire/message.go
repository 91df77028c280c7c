package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/geom"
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

	// SchemaMessage is from the server, and AcceptMessage is the client's answer.
	SchemaMessage
	AcceptMessage

	// RestMessage is from the server. It says that nothing moves, and that the next frame may be as far off as the time in it.
	RestMessage
)

// MaxMessage is the size of the largest message that a client accepts.
const MaxMessage = 16 << 20

// KindOf returns the kind of a message, which is never empty.
func KindOf(message []byte) Kind { return Kind(message[0] & (1<<kindBits - 1)) }

// ErrShort means that a message has the wrong length for its kind.
var ErrShort = errors.New("message has the wrong length")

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
