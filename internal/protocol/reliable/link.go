// Package reliable carries messages once and in order over a connection that may lose, duplicate and reorder packets.
//
// Everything above it relies on that: a server knows exactly what a client will hold once it has read what was sent.
//
// It does no I/O of its own and reads no clock.
package reliable

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

const (
	// SegmentSize is the largest message that travels in one piece.
	SegmentSize = 1024

	// A segment starts with its number and two flags in three bytes, then its length.
	numberBits  = 22
	numberMask  = 1<<numberBits - 1
	firstFlag   = 1 << numberBits
	lastFlag    = 2 << numberBits
	segmentHead = 3 + 2

	// ackFlag, in a packet's first byte, says that an acknowledgement follows.
	// The bits below it count that acknowledgement's ranges.
	ackFlag   = 0x10
	maxRanges = ackFlag - 1
)

// Windows are how many segments may be under way in each direction.
const (
	ServerWindow = 1024
	ClientWindow = 128
)

var errPacket = errors.New("packet is cut short or has a bad header")

// Options describe one end of a link.
type Options struct {
	// SendWindow must be the peer's ReceiveWindow.
	SendWindow, ReceiveWindow int
	// MaxMessage is the size of the largest message to accept.
	MaxMessage int
	// Lone has it send the short form of a packet where it can. Every link reads that.
	Lone bool
	// First is the number of the first segment, the same at both ends. Only tests
	// have a reason to set it.
	First uint64
}

// Handler takes what arrives. The bytes are valid during the call.
type Handler interface {
	// Message takes each message once, in order.
	Message(message []byte) error
	// Early is shown a message that arrived whole before its turn. It will come again through Message.
	Early(message []byte)
}

// Link is one end of the stream. It is not safe to share.
type Link struct {
	sender
	in   receiver
	lone bool
}

// New returns one end of a new link.
func New(o Options) *Link {
	return &Link{
		sender: sender{window: o.SendWindow, base: o.First},
		in:     receiver{window: uint64(o.ReceiveWindow), maxMessage: o.MaxMessage, next: o.First},
		lone:   o.Lone,
	}
}

// Receive takes a packet that arrived at the given time. After an error the link is unusable.
func (l *Link) Receive(packet []byte, at time.Duration, h Handler) error {
	if len(packet) > 0 && packet[0] >= loneFlag {
		return l.receiveLone(packet, at, h)
	}
	if len(packet) == 0 || packet[0] > ackFlag|maxRanges || (packet[0] != 0 && packet[0]&ackFlag == 0) {
		return errPacket
	}
	rest := packet[1:]
	if packet[0] != 0 {
		var err error
		if rest, err = l.readAck(rest, int(packet[0]&maxRanges), at); err != nil {
			return err
		}
	}
	l.heard = at
	for len(rest) > 0 {
		if len(rest) < 4 {
			return errPacket
		}
		head := uint24(rest)
		size, n := binary.Uvarint(rest[3:])
		if n <= 0 || size == 0 || size > SegmentSize || int(size) > len(rest)-3-n {
			return errPacket
		}
		rest = rest[3+n:]
		if err := l.in.take(head, rest[:size], at, h); err != nil {
			return err
		}
		rest = rest[size:]
	}
	return nil
}

// Flush sends what is due: an acknowledgement, repairs and new segments. It starts
// no segment once it has sent allowance bytes. scratch is a buffer to reuse.
func (l *Link) Flush(conn transport.Conn, now time.Duration, allowance int, scratch *[]byte) (sent int, err error) {
	info := conn.Info()
	l.tidy(now)
	l.in.tidy(now)
	for next, ranges := 0, 0; ; {
		var packet []byte
		packet, ranges = l.in.appendAck((*scratch)[:0], ranges)
		header, from := len(packet), next
		packet, next = l.appendDue(packet, from, info, now, allowance-sent)
		*scratch = packet
		if len(packet) == header && !l.in.ackDue(now, info.Reliable) {
			return sent, nil
		}
		packet = l.asLone(packet, info.Reliable)
		if err := conn.Send(packet); err != nil {
			if !errors.Is(err, transport.ErrFull) {
				return sent, err
			}
			if !info.Reliable {
				l.congestion.overflowed(now)
			}
			return sent, nil
		}
		sent += len(packet)
		// Ranges that did not fit go in further packets, or the peer would send those segments again.
		if ranges == 0 || sent >= allowance {
			l.in.unacked = 0
		}
		l.markSent(from, next, now)
	}
}

func uint24(b []byte) uint32 { return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 }

func appendUint24(b []byte, v uint32) []byte { return append(b, byte(v), byte(v>>8), byte(v>>16)) }

// ahead returns how far a number on the wire is ahead of a known one. It is negative if behind.
func ahead(number uint32, of uint64) int64 {
	return int64(uint64(number)-of) << (64 - numberBits) >> (64 - numberBits)
}
