package server

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
)

// Handle sets the function that carries out commands of type T. Each command reaches
// it once, in the order sent, with its values in range. An entity that the player does
// not see, or that is gone, arrives as the zero Entity. An error goes back to the client as a refusal.
// If f panics, that player is kicked and the world goes on.
//
// Handle panics if T is not a command of the schema.
func Handle[T any](s *Server, f func(p *Player, command T) error) {
	c := s.commands
	typ, err := wire.TypeOf(c.format.Types, reflect.TypeFor[T](), codec.Command)
	if err != nil {
		panic("server: " + err.Error())
	}
	var command, zero T
	c.handlers[typ] = func(p *Player, r *bitio.Reader) error {
		command = zero // the handler may have kept the last one's slices
		for _, field := range c.format.Types.Types[typ].Fields {
			field.Decode(r, unsafe.Pointer(&command), &c.references)
		}
		clamped := r.Bool()
		if r.Err() != nil {
			return r.Err()
		}
		if clamped {
			name := c.format.Types.Types[typ].Name
			c.report(publish.Clamped{Count: 1, Err: fmt.Errorf("a %s from a client of build %d had a value outside this schema", name, p.Build())})
		}
		return f(p, command)
	}
}

type handler func(*Player, *bitio.Reader) error

// commands runs what the players have sent.
type commands struct {
	format     *wire.Format
	handlers   []handler // by type
	reader     bitio.Reader
	references references
	refused    int64
	report     func(publish.Clamped)
}

func (c *commands) run(p *Player) {
	refused := p.session.RunCommands(func(data []byte, applied int64) error {
		c.references = references{player: p, known: applied}
		return c.runOne(p, data)
	})
	if refused > 0 {
		p.refused += refused
		c.refused += int64(refused)
	}
}

func (c *commands) runOne(p *Player, data []byte) error {
	defer p.contain("command")
	c.reader.Reset(data)
	typ, ok := c.format.ReadCommandType(&c.reader)
	switch {
	case !ok:
		return c.reader.Err()
	case c.handlers[typ] == nil:
		return fmt.Errorf("the server has no handler for %s", c.format.Types.Types[typ].Name)
	}
	return c.handlers[typ](p, &c.reader)
}
