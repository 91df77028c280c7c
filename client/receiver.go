package client

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/receive/mirror"
)

// receiver is a Client as the handler of its session's messages.
type receiver Client

// Message implements reliable.Handler.
func (c *receiver) Message(message []byte) error {
	kind := wire.KindOf(message)
	if (c.mirror == nil) != (kind == wire.WelcomeMessage || kind == wire.SchemaMessage) {
		return errors.New("a session has one welcome, which only a schema comes before")
	}
	if c.session.closing && (kind == wire.FrameMessage || kind == wire.HeroMessage) {
		return nil // the world of a closed client stays as it is
	}
	switch kind {
	case wire.SchemaMessage:
		return c.adapt(message)
	case wire.WelcomeMessage:
		return c.greet(message)
	case wire.RestMessage:
		return c.session.beginRest(message)
	case wire.FrameMessage:
		c.session.endRest()
		err := c.mirror.Apply(message, c.arrival())
		c.noteFrame()
		return err
	case wire.PongMessage:
		offset, err := wire.ParseTime(message)
		if err == nil {
			c.clock.Pong(offset, c.session.arrival)
		}
		return err
	case wire.HeroMessage:
		return c.hearHero(message)
	case wire.RefusalMessage:
		r, err := wire.ParseRefusal(message)
		if err == nil {
			r.Text = cmp.Or(c.outbox.oversized[r.Command], r.Text)
			c.hooks.refusals = append(c.hooks.refusals, Refusal(r))
			err = c.outbox.unconfirmed.confirm(r.Command)
		}
		return err
	case wire.ConfirmMessage:
		number, err := wire.ParseConfirm(message)
		if err == nil {
			err = c.outbox.unconfirmed.confirm(number)
		}
		return err
	default:
		return fmt.Errorf("unknown message %d", kind)
	}
}

// Early implements reliable.Handler.
func (c *receiver) Early(message []byte) {
	if c.mirror == nil || c.session.closing {
		return
	}
	if wire.KindOf(message) == wire.FrameMessage {
		c.mirror.Preview(message, c.arrival())
		c.noteFrame()
	} else if wire.KindOf(message) == wire.HeroMessage {
		_ = c.hearHero(message) // a fault is found again in its turn
	}
}

// arrival returns the server time at which the packet being read arrived.
func (c *receiver) arrival() float64 {
	return (c.shown - (c.local - c.session.arrival)).Seconds()
}

func (c *receiver) noteFrame() {
	if c.mirror.Newest >= 0 {
		c.clock.Sent(c.welcome.Time(c.mirror.Newest), c.session.latest)
	}
}

func (c *receiver) greet(message []byte) error {
	if c.served == nil && !c.typed {
		return errors.New("the server has not described its schema")
	}
	c.served = cmp.Or(c.served, c.types)
	welcome, err := wire.ParseWelcome(message, c.served)
	if err != nil {
		return err
	}
	c.welcome = welcome
	attached := func(template string) []any { return c.attached[template] }
	if c.learner != nil {
		if err := (*untyped)(c).learn(); err != nil {
			return err
		}
		attached = c.learner.Parts
	}
	c.mirror = mirror.New(c.world, &welcome.Format, c.smoother)
	c.mirror.Attached = attached
	c.mirror.MaxMemory = c.maxMemory
	for t := range c.hooks.items {
		(*Client)(c).watchItems(t)
	}
	c.session.hello.Ticket = "" // the token stands in for it
	c.session.hello.Token, c.session.grace = wire.Token(welcome.Token), time.Duration(min(welcome.Grace, 1<<40))*time.Millisecond
	(*Client)(c).releaseCommands()
	(*Client)(c).releaseInputs()
	return nil
}
