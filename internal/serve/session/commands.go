package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// commands sees that each of a client's commands runs once, and that the client hears of it, over any number of streams.
type commands struct {
	// queued have arrived and not run. Their bytes lie end to end in data.
	queued []queuedCommand
	data   []byte
	// debt is how many commands have been sent ahead of the rate.
	debt bucket.Bucket
	// done is the number of the last that was run or refused, and confirmed the last that the client has been told of.
	done, confirmed uint64
	// repeats counts those still to come that were taken from an earlier stream.
	repeats uint64
	// refusals are those that may not have arrived.
	refusals     []refusal
	refusalBytes int

	camera      wire.Camera
	cameraMoved bool
}

type queuedCommand struct {
	// end is where it ends in the data, or overRate.
	end int
	// applied is the session's when it came.
	applied int64
}

type refusal struct {
	command uint64
	tick    int64
	message []byte
}

const (
	overRate = -1
	// burstSeconds covers a client whose commands waited out a stall.
	burstSeconds = 10
)

var errFlood = &wire.Bye{Code: wire.Overrun, Text: "commands far beyond the rate limit"}

func (c *commands) add(command []byte, applied int64, now time.Duration, rate int) error {
	if c.repeats > 0 {
		c.repeats--
		return nil
	}
	debt, burst := c.debt.Level(now, float64(rate)), float64(burstSeconds*rate)
	if debt < burst {
		c.data = append(c.data, command...)
		c.queued = append(c.queued, queuedCommand{len(c.data), applied})
		c.debt.Add(1 + float64(len(command)/4096))
		return nil
	}
	// A refusal costs less, but not nothing: a client that ignores them is cut off in the end.
	c.queued = append(c.queued, queuedCommand{end: overRate})
	c.debt.Add(0.25)
	if debt > 2*burst {
		return errFlood
	}
	return nil
}

// RunCommands calls run for each command that has arrived, with a tick that the client had applied when
// it wrote that. An error goes back to the client. It returns how many were refused.
func (s *Session) RunCommands(run func(command []byte, applied int64) error) (refused int) {
	c, t := &s.commands, s.table
	if c.cameraMoved {
		s.player.Camera(c.camera)
		c.cameraMoved = false
	}
	from := 0
	for _, command := range c.queued {
		// Those that a client sent before it said goodbye still run.
		if t.Closing || s.Ended() && s.Bye.Code != wire.Left {
			break
		}
		c.done++
		var err error
		if command.end == overRate {
			err = fmt.Errorf("too many commands: the limit is %d a second", t.Limits.CommandRate)
		} else {
			err = run(c.data[from:command.end], command.applied)
			from = command.end
		}
		if err != nil {
			r := refusal{c.done, t.Store.Tick + 1, wire.Refusal{Command: c.done, Text: err.Error()}.Append(nil)}
			c.refusals = append(c.refusals, r)
			c.refusalBytes += len(r.message)
			s.Write(r.message)
			refused++
		}
	}
	c.queued, c.data = c.queued[:0], c.data[:0]
	if cap(c.data) > 1024 || cap(c.queued) > 128 {
		c.queued, c.data = nil, nil
	}
	return refused
}

// confirm lets the client forget the commands that are done.
func (s *Session) confirm() {
	if c, t := &s.commands, s.table; c.confirmed != c.done && !s.restarting {
		t.scratch = wire.AppendConfirm(t.scratch[:0], c.done)
		s.Write(t.scratch)
		c.confirmed = c.done
	}
}

// forgetRefusals drops those up to a tick whose frames have arrived.
func (c *commands) forgetRefusals(tick int64) {
	n := 0
	for ; n < len(c.refusals) && c.refusals[n].tick <= tick; n++ {
		c.refusalBytes -= len(c.refusals[n].message)
	}
	c.refusals = slices.Delete(c.refusals, 0, n)
}

// restart takes a client's word on where its new stream carries on.
func (s *Session) restart(message []byte) error {
	c := &s.commands
	r, err := wire.ParseRestart(message)
	if err != nil {
		return err
	}
	if !s.restarting || r.Confirmed > c.done {
		return errors.New("a restart is out of place, or confirms a command that has not run")
	}
	s.restarting, s.fresh = false, true
	c.repeats = c.done + uint64(len(c.queued)) - r.Confirmed
	c.confirmed = r.Confirmed
	for _, refusal := range c.refusals {
		if refusal.command > r.Confirmed {
			s.Write(refusal.message)
		}
	}
	return nil
}
