package client

import (
	"errors"
	"log/slog"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// adapt takes the schema of a server that has another, and has the client's types follow it.
func (c *receiver) adapt(message []byte) error {
	if c.served != nil {
		return errors.New("a session has one schema")
	}
	server, err := wire.ParseSchema(message)
	if err != nil {
		return err
	}
	if c.schemaOnly {
		return &wire.Declined{Bye: goodbye, Server: server}
	}
	if c.served, err = c.types.Adapt(server, c.clamps.note); err != nil {
		return &wire.Declined{Bye: wire.Bye{Code: wire.Mismatch, Text: err.Error()}, Server: server}
	}
	if c.typed {
		c.session.link.Write([]byte{byte(wire.AcceptMessage)})
	}
	return nil
}

// clamps counts the values that did not fit on their way between two schemas.
type clamps struct {
	count  int
	logged map[string]bool
	logger *slog.Logger
}

func (c *clamps) note(field string) {
	c.count++
	if c.logged[field] {
		return
	}
	if c.logged == nil {
		c.logged = map[string]bool{}
	}
	c.logged[field] = true
	c.logger.Warn("a value was clamped, since the server has another schema", "field", field)
}

// Clamped returns how many values had to be clamped because the server's schema differs: those that
// the client's Go types could not hold, and those of commands and inputs that the server does not take.
func (c *Client) Clamped() int { return c.clamps.count }
