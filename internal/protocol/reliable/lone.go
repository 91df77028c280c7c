package reliable

import (
	"encoding/binary"
	"time"
)

// Most packets are one whole message and nothing else. Such a lone one needs no head but its number.

const (
	// loneFlag marks one in its first byte. The number's high bits are below those of the flags.
	loneFlag = 0x80
	// With briefFlag too, there are no more bits than that byte has.
	briefFlag = 0x40
	briefBits = 6
)

func (l *Link) receiveLone(packet []byte, at time.Duration, h Handler) error {
	number, start := uint32(packet[0]%briefFlag), 1
	if packet[0]&briefFlag != 0 {
		gap := int8((number - uint32(l.in.next)) << (8 - briefBits))
		number = uint32(l.in.next) + uint32(gap>>(8-briefBits))
	} else if start = 3; len(packet) > start {
		number = number<<16 | uint32(binary.LittleEndian.Uint16(packet[1:]))
	}
	if len(packet) <= start || len(packet) > start+SegmentSize {
		return errPacket
	}
	l.heard = at
	return l.in.take(number&numberMask|firstFlag|lastFlag, packet[start:], at, h)
}

// asLone returns a packet as a lone one if it can be, in the same memory. The brief form is only for
// a transport that keeps order, where no copy can turn up so late as to be taken for another segment.
func (l *Link) asLone(packet []byte, ordered bool) []byte {
	if !l.lone || packet[0] != 0 || len(packet) == 1 {
		return packet
	}
	head := uint24(packet[1:])
	size, n := binary.Uvarint(packet[4:])
	start := 4 + n
	if head&firstFlag == 0 || head&lastFlag == 0 || start+int(size) != len(packet) {
		return packet
	}
	if ordered && len(l.segments) < 1<<(briefBits-1) {
		packet[start-1] = loneFlag | briefFlag | uint8(head)
		return packet[start-1:]
	}
	packet[start-3] = loneFlag | uint8(head&numberMask>>16)
	binary.LittleEndian.PutUint16(packet[start-2:], uint16(head))
	return packet[start-3:]
}
