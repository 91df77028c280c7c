package server

import (
	"context"
	"errors"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// Listen has each step take new connections from l, until Close closes it.
func (s *Server) Listen(l transport.Listener) { s.door.listeners = append(s.door.listeners, l) }

// maxCatchUp is how far a server may fall behind and still run the steps that it
// missed. Beyond that the time is given up, since catching up would put it further behind.
const maxCatchUp = 250 * time.Millisecond

// Serve listens on l and steps in real time until ctx is done or a listener fails.
// Then it closes the server. The end of ctx is not an error.
func (s *Server) Serve(ctx context.Context, l transport.Listener) error {
	s.Listen(l)
	timer := time.NewTimer(0)
	defer timer.Stop()
	zero := time.Now().Add(-s.format.Time(s.tick))
	for {
		select {
		case <-ctx.Done():
			return s.Close()
		case <-timer.C:
		}
		late := time.Since(zero) - s.format.Time(s.tick)
		if late > maxCatchUp {
			zero, late = zero.Add(late), 0
		}
		if err := s.step(late); err != nil {
			return errors.Join(err, s.Close())
		}
		timer.Reset(s.format.Time(s.tick) - time.Since(zero))
	}
}
