package cluster

import (
	"errors"
	"iter"
	"maps"
	"regexp"
	"slices"

	"github.com/nats-io/nats.go"
)

// refusal is the last thing that NATS would not do for a bus. NATS never says that it has relented,
// so the same is tried again, and the refusal ends when no new one has taken its place.
type refusal struct {
	subject string
	publish bool
	cause   error
	// retried belongs to the writer.
	retried bool
}

// maxRetries bounds the work of one check, since clients choose the matches.
const maxRetries = 32

// probe is a message that is too short to mean anything.
var probe = []byte{0}

var violation = regexp.MustCompile(`(Publish|Subscription) to "([^"]+)"`)

func isRefusal(err error) bool {
	return errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxSubscriptionsExceeded)
}

// hearError takes what the library reports outside any call.
func (c *conn) hearError(err error) {
	if errors.Is(err, nats.ErrMaxSubscriptionsExceeded) {
		signal(c.overflow)
		return
	}
	words := violation.FindStringSubmatch(err.Error())
	if words == nil {
		c.log.Warn("NATS reports an error", "cause", err)
		return
	}
	r := &refusal{subject: words[2], publish: words[1] == "Publish", cause: err}
	c.mu.Lock()
	b := c.buses[prefixOfSubject(r.subject)]
	c.mu.Unlock()
	if b != nil {
		c.refuse(b, r)
	}
}

func (c *conn) refuse(b *bus, r *refusal) {
	if b.refusal.Swap(r) != nil {
		return
	}
	// The messages differ so that made-up matches cannot crowd a real one out of the log.
	if b.answered.Load() {
		c.log.Error("NATS refuses what a running world needs", "subject", r.subject, "cause", r.cause)
	} else {
		c.log.Warn("NATS refuses a subject of a match", "subject", r.subject, "cause", r.cause)
	}
}

// refusedBuses puts those of worlds that are known to exist first.
func (c *conn) refusedBuses() []*bus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(answeredFirst(maps.Values(c.buses)), func(b *bus) bool { return !b.Refused() })
}

func answeredFirst(buses iter.Seq[*bus]) []*bus {
	var answered, others []*bus
	for b := range buses {
		if b.answered.Load() {
			answered = append(answered, b)
		} else {
			others = append(others, b)
		}
	}
	return append(answered, others...)
}

// hindered reports whether NATS refuses anything for a world that is known to exist. Other matches may be made up.
func (c *conn) hindered() bool {
	return slices.ContainsFunc(c.refusedBuses(), func(b *bus) bool { return b.answered.Load() })
}

func (c *conn) retryRefused() {
	if !c.connected.Load() {
		return
	}
	retries := 0
	for _, b := range c.refusedBuses() {
		r := b.refusal.Load()
		switch {
		case r.retried:
			b.refusal.CompareAndSwap(r, nil)
		case retries < maxRetries:
			retries++
			r.retried = true
			c.retry(b, r)
		}
	}
}

func (c *conn) retry(b *bus, r *refusal) {
	s := &c.subscriptions
	s.renew(b)
	switch {
	case r.publish:
		c.carryOut(order{verb: publish, subject: r.subject}, probe)
	case s.held[s.pattern(b, r.subject)] == nil: // it is wanted no longer, but the next player will need it
		s.hold(b, r.subject)
		s.release(r.subject)
	}
}
