package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/shed"
	"github.com/dunlin-net/dunlin/transport"
)

// Listen has each step take new connections from l, until Close closes it.
func (s *Server) Listen(l transport.Listener) { s.acceptor.Listen(l) }

// Farewell is what to tell the clients of a server that stops. Make it the cause with which the context of Serve ends.
type Farewell string

// Error returns the text.
func (f Farewell) Error() string { return string(f) }

// maxCatchUp is how far a server may fall behind and still run the steps that it
// missed. Beyond that the time is given up, since catching up would put it further behind.
const maxCatchUp = 250 * time.Millisecond

// Serve listens on l and steps in real time until ctx is done, a listener fails, or the game calls Close or panics.
// Then it closes the server. The end of ctx is not an error; a panic is one, with its stack.
// While steps overrun, Serve sheds detail, and says so in the log and in Stats.
// While a step would have nothing to do, Serve sleeps through it, and only counts it.
func (s *Server) Serve(ctx context.Context, l transport.Listener) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The world may be half changed, so the game hears no more.
			s.players.onLeave = nil
			err = errors.Join(fmt.Errorf("server: panic: %v\n%s", cause, debug.Stack()), s.close("the game has failed"))
		}
	}()
	s.acceptor.Guard(ctx)
	s.Listen(l)
	s.rest.allowed = s.source == nil
	began := time.Now()
	s.governor = shed.New(s.format.Time(1), 0, s.log)
	timer := time.NewTimer(0)
	defer timer.Stop()
	zero := time.Now().Add(-s.format.Time(s.tick))
	for !s.closed {
		select {
		case <-ctx.Done():
			farewell, _ := errors.AsType[Farewell](context.Cause(ctx))
			return s.close(string(farewell))
		case <-timer.C:
		}
		late := time.Since(zero) - s.format.Time(s.tick)
		if late > maxCatchUp {
			s.figures.Skipped += late
			zero, late = zero.Add(late), 0
		}
		if err := s.step(late); err != nil {
			return errors.Join(err, s.Close())
		}
		s.governor.Record(time.Since(began), late+s.figures.StepTime, s.watch.world)
		s.fanout.Shedding = s.governor.Level
		s.sleep(ctx, timer, zero)
		timer.Reset(s.format.Time(s.tick) - time.Since(zero))
	}
	return s.Close() // for l, if the server was closed before
}

// Close tells every client that the server is shutting down, and closes the listeners.
// It waits for what is being recorded to be written. The world can still be read, and Step does nothing more.
//
// In a handler, a system, OnJoin or OnLeave, it returns at once. No more players join and no
// more handlers run, and the server closes at the end of the step, which returns any error.
func (s *Server) Close() error { return s.close("") }

func (s *Server) close(farewell string) error {
	s.closed, s.sessions.Closing = true, true
	if s.busy {
		return nil
	}
	defer func() { s.endLifetime(s.whyClosed()) }() // after endBusy, since OnLeave may yet panic
	s.busy = true
	defer s.endBusy()
	bye := &wire.Bye{Code: wire.Shutdown, Text: farewell}
	s.sessions.Close(bye)
	s.acceptor.Dismiss(bye)
	s.hub.Close()
	err := s.acceptor.Close()
	s.taps.Close()
	s.world.Workers().Close()
	s.showStats()
	return err
}

func (s *Server) whyClosed() error {
	if s.failure == nil {
		return ErrClosed
	}
	return fmt.Errorf("%w: %w", ErrClosed, s.failure)
}

// endBusy is deferred by what sets busy. It notes a panic, which may have left the world half changed, and lets it go on.
func (s *Server) endBusy() {
	s.busy = false
	cause := recover()
	if cause == nil {
		return
	}
	if s.failure == nil {
		s.failure = fmt.Errorf("a panic may have left the world half changed: %v", cause)
	}
	panic(cause)
}
