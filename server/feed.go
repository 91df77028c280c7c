package server

import (
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// maxFeedLead is how far ahead, in seconds, a fed position may be. More is surely another clock's time.
const maxFeedLead = 3600

// Feed tells where an entity with a motion.Feed was at a server time, in seconds. Positions
// may come at any intervals, and out of order. One that is still ahead of the server's time, and
// over a minute ahead of one that comes after it, is forgotten. From another goroutine, use Post.
func (s *Server) Feed(e ecs.Entity, t float64, at geom.Vec3) error {
	feed, route := s.feedOf(e)
	now := s.Time().Now
	switch {
	case feed == nil:
		return fmt.Errorf("server: entity %v cannot be fed: it must be alive, with a motion.Feed and no motion.Position, as from World().Spawn", e)
	case !finite(at.XY()) || at.Z*0+t*0 != 0 || t > now+maxFeedLead:
		return fmt.Errorf("server: %v at %g s: both must be finite, and the time at most an hour after the server's, which is %g s", at, t, now)
	}
	stale := ecs.Has[motion.Stale](s.world, e)
	edition, end := route.Edition(), route.End()
	switch {
	case stale && route.Len() > 0:
		if t+feed.Delay <= route.End() {
			return nil
		}
		feed.Jump(route, t+feed.Delay, t, at)
		s.publisher.Teleport(e)
	case feed.Take(route, now, t, at):
		s.publisher.Teleport(e)
	case t+feed.Delay > end && end > now && ecs.Has[motion.FaceVelocity](s.world, e):
		// Without that tag, a new position may also turn the legs before it.
		s.publisher.Extended(e, edition, route.Edition(), end)
	}
	s.headings.review(e, route, now) // the tags come last, since changing them moves the route
	if stale {
		ecs.Remove[motion.Stale](s.world, e)
	}
	return nil
}

// feedOf returns an entity's feed and route, or nil if it cannot be fed.
func (s *Server) feedOf(e ecs.Entity) (*motion.Feed, *motion.Route) {
	if ecs.Has[motion.Position](s.world, e) {
		return nil, nil
	}
	route := ecs.Get[motion.Route](s.world, e)
	if route == nil {
		return nil, nil
	}
	return ecs.Shared[motion.Feed](s.world, e), route
}

// TimeOf returns the game's time at a moment, such as a timestamp to give to Feed. That time
// follows the speed, and stands still during a stall, so the difference between the two clocks is not fixed: convert each
// timestamp as it is fed.
func (s *Server) TimeOf(moment time.Time) float64 {
	if s.zero.IsZero() {
		return s.Time().Now + time.Until(moment).Seconds()
	}
	return s.clock.history.At(moment.Sub(s.zero).Seconds())
}

// staleInterval is how often feeds are checked.
const staleInterval = 250 * time.Millisecond

func (s *Server) markStale() {
	if s.clock.idle || s.clock.tick%s.format.Ticks(staleInterval) != 0 {
		return
	}
	now := s.Time().Now
	s.headings.reviewDoubtful(now)
	s.fed.Chunks(func(c *ecs.Chunk, routes []motion.Route) {
		limit := ecs.ChunkShared[motion.Feed](c).Stale
		for i := 0; i < len(routes) && limit > 0; i++ {
			if routes[i].End()+limit < now {
				ecs.Set(s.world, c.Entities()[i], motion.Stale{})
			}
		}
	})
}
