package server

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Handle sets the function that carries out commands of type T. Each command reaches
// it once, in the order sent, with its values in range. An entity that the player does
// not see, or that is gone, arrives as the zero Entity. An error goes back to the client as a refusal.
// If f panics, that player is kicked and the world goes on.
//
// Handle panics if T is not a command of the schema.
func Handle[T any](s *Server, f func(p *Player, command T) error) {
	typ, err := wire.TypeOf(s.format.Types, reflect.TypeFor[T](), codec.Command)
	if err != nil {
		panic("server: " + err.Error())
	}
	if s.commands.handlers == nil {
		s.commands.handlers = make([]handler, len(s.format.Types.Types))
	}
	var command, zero T
	s.commands.handlers[typ] = func(p *Player, r *bitio.Reader) error {
		command = zero // the handler may have kept the last one's slices
		for _, field := range s.format.Types.Types[typ].Fields {
			field.Decode(r, unsafe.Pointer(&command), &s.commands.references)
		}
		if r.Err() != nil {
			return r.Err()
		}
		return f(p, command)
	}
}

type handler func(*Player, *bitio.Reader) error

// commands runs what the players have sent.
type commands struct {
	handlers   []handler // by type
	reader     bitio.Reader
	references references
	refusal    []byte
}

func (c *commands) run(s *Server) {
	for _, session := range s.door.sessions {
		if session.player != nil {
			c.runFor(session.player)
		}
		if session.join == nil { // else they wait for the verdict on its ticket
			session.inbox.clear()
		}
	}
}

func (c *commands) runFor(p *Player) {
	s, in := p.session, &p.session.inbox
	from := 0
	for _, command := range in.commands {
		if p.server.closed || s.ended() && s.bye.Code != wire.Left {
			return
		}
		in.count++
		var err error
		if command.end == overRate {
			err = fmt.Errorf("too many commands: the limit is %d a second", p.server.options.Limits.CommandRate)
		} else {
			c.references = references{player: p, known: command.known}
			err = c.runOne(p, in.data[from:command.end])
			from = command.end
		}
		if err != nil {
			refusal := wire.Refusal{Command: in.count, Text: err.Error()}
			c.refusal = refusal.Append(c.refusal[:0])
			if s.Write(c.refusal); s.seat != nil {
				s.seat.keep(refusal)
			}
			in.refused++
			p.server.figures.RefusedCommands++
		}
	}
}

func (c *commands) runOne(p *Player, data []byte) error {
	defer p.contain("command")
	format := p.server.format
	c.reader.Reset(data)
	typ, ok := format.ReadType(&c.reader, codec.Command)
	switch {
	case !ok:
		return c.reader.Err()
	case c.handlers == nil || c.handlers[typ] == nil:
		return fmt.Errorf("the server has no handler for %s", format.Types.Types[typ].Name)
	}
	return c.handlers[typ](p, &c.reader)
}

// inbox holds what a client has asked for in this tick, and meters it.
type inbox struct {
	data     []byte
	commands []queuedCommand
	// count is the number of the last command that was run or refused.
	count   uint64
	refused int
	// debt is how many commands have been sent ahead of the rate.
	debt bucket.Bucket
}

type queuedCommand struct {
	// end is where it ends in the inbox's data, or overRate.
	end int
	// known is the session's horizon when it came.
	known int64
}

const (
	overRate = -1
	// burstSeconds covers a client whose commands waited out a stall.
	burstSeconds = 10
)

var errFlood = &wire.Bye{Code: wire.Overrun, Text: "commands far beyond the rate limit"}

func (in *inbox) add(command []byte, known int64, now time.Duration, rate int) error {
	debt, burst := in.debt.Level(now, float64(rate)), float64(burstSeconds*rate)
	if debt < burst {
		in.data = append(in.data, command...)
		in.commands = append(in.commands, queuedCommand{len(in.data), known})
		in.debt.Add(1 + float64(len(command)/4096))
		return nil
	}
	// A refusal costs less, but not nothing: a client that ignores them is cut off in the end.
	in.commands = append(in.commands, queuedCommand{end: overRate})
	if in.debt.Add(0.25); debt > 2*burst {
		return errFlood
	}
	return nil
}

func (in *inbox) clear() {
	in.data, in.commands = in.data[:0], in.commands[:0]
	if cap(in.data) > 1024 || cap(in.commands) > 128 {
		in.data, in.commands = nil, nil
	}
}
