package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/dunlin-net/dunlin/transport"
)

// The longest texts, in bytes, that keep a Hello within the smallest packet.
const (
	MaxMatch  = 64
	MaxTicket = 1000
)

// Token resumes a session. The zero Token asks for a new one.
type Token [16]byte

// UnknownSession is the answer to a Token that is not one.
var UnknownSession = Bye{Code: TimedOut, Text: "the server does not know this session"}

// Hello is the first packet from a client.
type Hello struct {
	Version uint16
	Token   Token
	// Key, if not zero, is the client's own secret, by which a new session takes over from its last. A hello that resumes sends none.
	Key Token
	// Build is the game's number for this build of its client.
	Build uint32
	// Match and Ticket are for a host: which world to go to, and the right to.
	Match, Ticket string
}

// keyFlag, in the size of the match's name, says that a hello has its Key in the place of a token.
const keyFlag = 0x80

// Resumes reports whether the client has a token, and so asks for no new session.
func (h Hello) Resumes() bool { return h.Token != Token{} }

// IsHello reports whether a packet claims to be a Hello.
func IsHello(packet []byte) bool { return bytes.HasPrefix(packet, []byte(helloMagic)) }

// Check says why a hello cannot be sent. It never quotes the ticket.
func (h Hello) Check() error {
	switch {
	case len(h.Match) > MaxMatch || !utf8.ValidString(h.Match):
		return fmt.Errorf("the name of a match must be UTF-8 of at most %d bytes, and this has %d", MaxMatch, len(h.Match))
	case len(h.Ticket) > MaxTicket || !utf8.ValidString(h.Ticket):
		return fmt.Errorf("a ticket must be UTF-8 of at most %d bytes, and this has %d", MaxTicket, len(h.Ticket))
	}
	return nil
}

// Append appends the packet to b.
func (h Hello) Append(b []byte) []byte {
	b = binary.LittleEndian.AppendUint16(append(b, helloMagic...), h.Version)
	secret, size := h.Token, byte(len(h.Match))
	if !h.Resumes() && h.Key != (Token{}) {
		secret, size = h.Key, size|keyFlag
	}
	b = binary.LittleEndian.AppendUint32(append(b, secret[:]...), h.Build)
	if size == 0 && h.Ticket == "" {
		return b
	}
	return append(append(append(b, size), h.Match...), h.Ticket...)
}

// ParseHello reads a packet for which IsHello holds, or returns the answer to it.
func ParseHello(packet []byte) (Hello, *Bye) {
	var h Hello
	short, body := &Bye{Code: Malformed, Text: "hello is cut short"}, packet[len(helloMagic):]
	if len(body) < 2 {
		return h, short
	}
	if h.Version = binary.LittleEndian.Uint16(body); h.Version != Version {
		return h, &Bye{Code: Mismatch, Text: fmt.Sprintf("the server speaks protocol version %d, the client %d", Version, h.Version)}
	}
	const buildAt = 2 + len(Token{})
	if len(body) < buildAt+4 {
		return h, short
	}
	copy(h.Token[:], body[2:])
	h.Build = binary.LittleEndian.Uint32(body[buildAt:])
	if rest := body[buildAt+4:]; len(rest) > 0 {
		if rest[0]&keyFlag != 0 {
			h.Key, h.Token = h.Token, Token{}
		}
		end := 1 + int(rest[0]&^keyFlag)
		if end > len(rest) {
			return h, short
		}
		h.Match, h.Ticket = string(rest[1:end]), string(rest[end:])
	}
	if err := h.Check(); err != nil {
		return h, &Bye{Code: Malformed, Text: err.Error()}
	}
	return h, nil
}

// maxStrays bounds the packets that one call of AwaitHello passes over.
const maxStrays = 64

// AwaitHello looks for the hello of a new connection. It returns that packet, or why
// to close the connection, or neither if there is still time.
func AwaitHello(conn transport.Conn, late bool) ([]byte, *Bye) {
	for range maxStrays {
		packet, err := conn.Receive()
		switch {
		case err != nil:
			return nil, &Bye{Code: Left}
		case packet.Data == nil:
		case IsHello(packet.Data):
			return packet.Data, nil
		case conn.Info().Reliable:
			return nil, &Bye{Code: Malformed, Text: "the first packet must be a hello"}
		default:
			continue // it overtook the hello
		}
		break
	}
	if late {
		return nil, &Bye{Code: TimedOut, Text: "no hello"}
	}
	return nil, nil
}
