package client

import (
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// unconfirmed keeps commands until the world has dealt with them. An acknowledgement
// is not enough, since it may come from a gateway that then dies.
type unconfirmed struct {
	// commands begin with the one after number confirmed, and take so many bytes.
	commands  [][]byte
	confirmed uint64
	bytes     int
}

func (u *unconfirmed) add(command []byte) {
	u.commands, u.bytes = append(u.commands, slices.Clone(command)), u.bytes+len(command)
}

// confirm forgets the commands up to a number.
func (u *unconfirmed) confirm(number uint64) error {
	if number > u.confirmed+uint64(len(u.commands)) {
		return errors.New("the server answers a command that was not sent")
	}
	for ; u.confirmed < number; u.confirmed++ {
		u.bytes -= len(u.commands[0])
		u.commands[0], u.commands = nil, u.commands[1:]
	}
	return nil
}

// Restart begins a new stream with all that the server needs in order to carry on.
func (c *receiver) Restart(out wire.Sink) {
	u := &c.outbox.unconfirmed
	ids, templates, whole := c.mirror.Restart()
	wire.WriteHeld(out, ids, templates)
	out.Write(wire.Restart{Whole: whole, Confirmed: u.confirmed}.Append(nil))
	for _, command := range u.commands {
		out.Write(command)
	}
	// The last camera may have been lost with the old stream.
	c.outbox.cameraDue = c.outbox.cameraDue || c.outbox.looked
	c.outbox.looked = false
}
