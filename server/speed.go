package server

import (
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// MaxSpeed is how many times faster than real time a game can run.
const MaxSpeed = 16

// SetSpeed sets how fast the game's time runs, from the next step on: 0 pauses it, and 1 is real time.
//
// Steps go on at the tick rate, and each runs as many of the game's ticks as are due, so that
// inputs and systems see the same Delta at any speed. Joins, posted work and commands do not wait for a tick.
func (s *Server) SetSpeed(speed float64) error {
	if s.source != nil {
		return errors.New("server: the speed of a replay is set on its Playback")
	}
	if !(speed >= 0 && speed <= MaxSpeed) {
		return fmt.Errorf("server: a speed of %g is not between 0 and %d", speed, MaxSpeed)
	}
	s.clock.speed = speed
	return nil
}

// Speed returns the latest that was set.
func (s *Server) Speed() float64 { return s.clock.speed }

// Advance has the next step run one more tick than is due. In a pause, that moves the game on by just one.
// Of many calls at once, each step takes MaxSpeed.
func (s *Server) Advance() { s.clock.extra++ }

// Time returns the game's time: that of the tick that is running, or else of the next.
func (s *Server) Time() ecs.Time {
	c := &s.clock
	t := ecs.Time{Tick: c.tick, Now: s.format.Seconds(c.tick), Delta: s.format.Seconds(1)}
	t.Behind = s.format.Seconds(s.tick - c.tick)
	t.DeltaBehind = s.format.Seconds(s.tick - c.lastStep - 1)
	return t
}

// gameClock decides which of the game's ticks each step runs.
type gameClock struct {
	// speed and extra are for the next step.
	speed float64
	extra int64
	tempo wire.Tempo
	// history has the recent tempos.
	history clock.Game
	// tick is the one that is running, or else the next. The one before it ran in lastStep.
	tick, lastStep int64
	// idle says that the step that is running has no tick.
	idle bool
}

func (c *gameClock) startAt(tick int64) { c.tick, c.lastStep = tick, tick-1 }

// beginStep returns how many ticks a step has to run.
func (c *gameClock) beginStep(f *wire.Format, step int64) (ticks int64) {
	speed := int64(math.Round(c.speed * wire.NormalSpeed))
	if c.speed > 0 {
		speed = max(speed, 1)
	}
	extra := min(c.extra, MaxSpeed)
	c.extra -= extra
	if speed != c.tempo.Speed() || extra > 0 {
		next := c.tempo.From(step - 1).WithSpeed(speed)
		next.Tick += extra
		if speed == 0 {
			next.Fraction = 0 // so that clients stop where the world does
		}
		c.setTempo(f, next)
	}
	ticks = c.tempo.From(step).Tick - c.tick + 1
	c.idle = ticks == 0
	return ticks
}

func (c *gameClock) setTempo(f *wire.Format, tempo wire.Tempo) {
	c.tempo = tempo
	c.history.Take(f.Course(tempo))
}

// follow takes over the time of a store that a source has filled.
func (c *gameClock) follow(s *page.Store) {
	if s.Tempo != c.tempo {
		c.setTempo(s.Format, s.Tempo)
	}
	c.tick, c.idle = s.GameTick, false
	c.speed = float64(s.Tempo.Speed()) / wire.NormalSpeed
}

// endTick follows a tick, or a step that had none.
func (c *gameClock) endTick(step int64) {
	if !c.idle {
		c.tick++
		c.lastStep = step
	}
	c.idle = c.speed == 0
}

// skipStep passes over a step whose ticks have nothing to do.
func (c *gameClock) skipStep(f *wire.Format, step int64) {
	c.tick += max(0, c.beginStep(f, step)-1)
	c.endTick(step)
}

// present returns the tick that the world's state is of, or is about to be.
func (c *gameClock) present() int64 {
	if c.idle {
		return max(0, c.tick-1)
	}
	return c.tick
}

// ticksPerStep returns the most ticks that a step has at the present speed, and at least 1.
func (c *gameClock) ticksPerStep() int {
	return int(max(1, (c.tempo.Speed()+wire.NormalSpeed-1)/wire.NormalSpeed))
}
