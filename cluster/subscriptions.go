package cluster

import (
	"errors"
	"maps"

	"github.com/nats-io/nats.go"
)

// subscriptions turns what the buses want into subscriptions at NATS. Only the writer uses it.
type subscriptions struct {
	conn *conn
	// wanted has each bus's full subjects.
	wanted map[*bus]map[string]bool
	// held has what NATS has been asked for, by pattern.
	held map[string]*nats.Subscription
	// wide says that NATS has run out of subscriptions, so that a gateway makes one for each world.
	wide bool
}

func (s *subscriptions) pattern(b *bus, subject string) string {
	if s.wide {
		return wildcard(b.prefix, subject)
	}
	return subject
}

func (s *subscriptions) add(b *bus, subject string) {
	if s.wanted[b] == nil {
		s.wanted[b] = map[string]bool{}
	}
	s.wanted[b][subject] = true
	s.hold(b, s.pattern(b, subject))
}

func (s *subscriptions) remove(b *bus, subject string) {
	delete(s.wanted[b], subject)
	last := len(s.wanted[b]) == 0
	if last {
		delete(s.wanted, b)
	}
	if pattern := s.pattern(b, subject); pattern == subject || last {
		s.release(pattern)
	}
}

func (s *subscriptions) hold(b *bus, pattern string) {
	if s.held[pattern] != nil {
		return
	}
	c := s.conn
	nc := c.nats.Load()
	if s.wide {
		// NATS does not say which subscription is one too many, so each gets a round trip and a handler to itself.
		usual := nc.ErrorHandler()
		nc.SetErrorHandler(func(nc *nats.Conn, about *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrMaxSubscriptionsExceeded) {
				c.refuse(b, &refusal{subject: pattern, cause: err})
			} else {
				usual(nc, about, err)
			}
		})
		defer func() {
			_ = c.flush() // after a failure, the library reconnects and subscribes again
			nc.SetErrorHandler(usual)
		}()
	}
	s.held[pattern], _ = nc.ChanSubscribe(pattern, c.messages) // it fails if the connection is closed, and revive then renews it
}

func (s *subscriptions) release(pattern string) {
	_ = s.held[pattern].Unsubscribe() // it fails if there is nothing left to end
	delete(s.held, pattern)
}

// renew asks for all of a bus's subscriptions again.
func (s *subscriptions) renew(b *bus) {
	for subject := range s.wanted[b] {
		s.release(s.pattern(b, subject))
	}
	for subject := range s.wanted[b] {
		s.hold(b, s.pattern(b, subject))
	}
}

// renewAll gives the worlds that are known to exist the first turn, in case there is no room for all.
func (s *subscriptions) renewAll() {
	for pattern := range s.held {
		s.release(pattern)
	}
	_ = s.conn.flush() // so that no error about the old ones is taken for one about the new
	for _, b := range answeredFirst(maps.Keys(s.wanted)) {
		s.renew(b)
	}
}

// widen follows a subscription that was one too many.
func (s *subscriptions) widen() {
	if !s.wide {
		s.conn.log.Warn("NATS allows too few subscriptions, so a gateway takes all of each world's traffic: raise max_subs")
	}
	s.wide = true
	s.renewAll()
}
