package wire

import (
	"encoding/binary"
)

// A session outlives its stream. On a new connection the server sends RestartPacket,
// and the client begins a new stream with what it holds and how far it has got.

// RestartPacket stands outside the stream.
const RestartPacket = "R"

// MaxHeldMessage is the size in bytes of the largest HeldMessage.
const MaxHeldMessage = 1024

// WriteHeld writes the messages that list a client's entities and templates. In the new stream, an entity's handle is its place in the list, from 1.
func WriteHeld(out Sink, ids, templates []uint32) {
	message := []byte{byte(HeldMessage)}
	for isTemplate, list := range [][]uint32{ids, templates} {
		for _, n := range list {
			if message = binary.AppendUvarint(message, 2*uint64(n)+uint64(isTemplate)); len(message) > MaxHeldMessage-binary.MaxVarintLen32 {
				out.Write(message)
				message = message[:1]
			}
		}
	}
	out.Write(message)
}

// ParseHeld calls a function for each entity and each template that a HeldMessage lists.
func ParseHeld(message []byte, entity func(uint32) error, template func(uint32)) error {
	c := cursor{rest: message[1:]}
	for len(c.rest) > 0 {
		switch n := c.number(2*MaxID + 1); {
		case c.err != nil:
		case n%2 == 0:
			if err := entity(uint32(n / 2)); err != nil {
				c.fail(err)
			}
		case n/2 < MaxTemplates:
			template(uint32(n / 2))
		default:
			c.fail(errRange)
		}
	}
	return c.end("held")
}

// Restart follows the HeldMessages of a new stream.
type Restart struct {
	// Whole is the latest tick whose frames have all been applied, or -1.
	Whole int64
	// Confirmed is the number of the last command known to be dealt with. The later ones follow.
	Confirmed uint64
}

// Append appends the message to b.
func (r Restart) Append(b []byte) []byte {
	b = binary.AppendUvarint(append(b, byte(RestartMessage)), uint64(r.Whole+1))
	return binary.AppendUvarint(b, r.Confirmed)
}

// ParseRestart reads a RestartMessage.
func ParseRestart(message []byte) (Restart, error) {
	c := cursor{rest: message[1:]}
	r := Restart{Whole: int64(c.number(maxCount)) - 1, Confirmed: c.number(maxCount)}
	return r, c.end("restart")
}

// AppendConfirm appends the message that all commands up to a number have been carried out or refused.
func AppendConfirm(b []byte, command uint64) []byte {
	return binary.AppendUvarint(append(b, byte(ConfirmMessage)), command)
}

// ParseConfirm reads a ConfirmMessage.
func ParseConfirm(message []byte) (command uint64, err error) {
	c := cursor{rest: message[1:]}
	command = c.number(maxCount)
	return command, c.end("confirmation")
}
