// Package accept takes each new client as far as its hello and its identity. A server, a host and a gateway all use it.
package accept

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// Caller is a client that has no session yet.
type Caller struct {
	// Conn is nil for a client at a gateway, which has a Relay instead.
	Conn  transport.Conn
	Relay Relay
	// Remote is the client's address.
	Remote string
	Hello  wire.Hello
	Verdict
	// Release frees its place within the limits. Closing Conn calls it.
	Release func()

	greeted bool
	// verdict is set while its ticket is being checked.
	verdict         <-chan Verdict
	since, nextLook time.Duration
}

// Relay stands for a connection at a gateway.
type Relay interface {
	Close(*wire.Bye)
	// Authenticator returns a check that takes the place of the gate's, or nil.
	Authenticator() Authenticator
}

// Acceptor takes connections from listeners, through a gate, to its Route. It is not safe to share.
type Acceptor struct {
	Listeners []transport.Listener
	Gate      *Gate
	// Route takes over a caller whom the gate admits, or says why not.
	Route func(*Caller) *Refusal
	// Divert, if set, is offered each connection first, and reports whether it takes it.
	Divert func(transport.Conn) bool
	// OnRefusal, if set, hears of each caller who is turned away, unless a host's gate has done that, and so counts it.
	OnRefusal func(wire.Code)

	// match is set behind a host. It is the name that tickets are checked against.
	match   *string
	pending []*Caller
	now     time.Duration
}

// maxAccepts bounds the connections that one poll takes from a listener.
const maxAccepts = 256

// Listen adds a listener. It warns of any cluster's listener whose clients know the match by another name than the host's do.
func (a *Acceptor) Listen(l transport.Listener) {
	a.Listeners = append(a.Listeners, l)
	for _, l := range a.Listeners {
		if named, ok := l.(interface{ Match() string }); ok && a.match != nil && *a.match != "" && named.Match() != *a.match {
			a.Gate.Log.Warn("a match has another name at its gateways: set cluster.Options.Match", "match", *a.match, "at_gateways", named.Match())
		}
	}
}

// Pending returns how many callers have yet to say hello, or to have their tickets checked.
func (a *Acceptor) Pending() int { return len(a.pending) }

// Notify has wake called once there is a reason to poll again. It returns false if polling has to go on.
func (a *Acceptor) Notify(wake func()) bool {
	for _, l := range a.Listeners {
		if !transport.Notify(l, wake) {
			return false
		}
	}
	return len(a.pending) == 0
}

// Poll takes in what has arrived. A listener that fails is closed and dropped, and its error returned.
func (a *Acceptor) Poll(now time.Duration) (failure error) {
	a.now = now
	a.Listeners = slices.DeleteFunc(a.Listeners, func(l transport.Listener) bool {
		err := a.takeFrom(l)
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("listener: %w", err), l.Close())
		}
		return err != nil
	})
	a.pending = slices.DeleteFunc(a.pending, a.advance)
	return failure
}

func (a *Acceptor) takeFrom(l transport.Listener) error {
	for range maxAccepts {
		conn, err := l.Accept()
		if conn == nil || err != nil {
			return err
		}
		if a.Divert == nil || !a.Divert(conn) {
			a.take(conn)
		}
	}
	return nil
}

func (a *Acceptor) take(conn transport.Conn) {
	info := conn.Info()
	switch earlier := info.Arrival.(type) {
	case *guard:
		a.Gate, a.match = earlier.gate, &earlier.match
		conn.Close()
	case *Caller:
		earlier.Conn = conn // it may have been wrapped since
		earlier.Identity = info.Identity
		a.settle(earlier, nil)
	default:
		a.enter(&Caller{Conn: conn, Remote: info.Remote, Verdict: Verdict{Identity: info.Identity}})
	}
}

// TakeRelayed takes a caller whose hello a gateway has read.
func (a *Acceptor) TakeRelayed(c *Caller) {
	c.greeted = true
	if a.enter(c) && a.advance(c) {
		a.pending = slices.Delete(a.pending, len(a.pending)-1, len(a.pending))
	}
}

// enter reports whether the limits let a caller wait.
func (a *Acceptor) enter(c *Caller) bool {
	refusal := a.Gate.enter(c, len(a.pending))
	if refusal != nil {
		a.refuse(c, refusal)
		return false
	}
	c.since = a.now
	a.pending = append(a.pending, c)
	return true
}

// advance takes a caller as far as it can go now, and reports whether it is dealt with.
func (a *Acceptor) advance(c *Caller) bool {
	if a.now < c.nextLook {
		return false
	}
	left := c.since + a.Gate.Handshake - a.now
	c.nextLook = a.now + min((a.now-c.since)/8, left) // so that thousands of silent ones cost little
	if !c.greeted {
		packet, bye := wire.AwaitHello(c.Conn, left <= 0)
		if packet != nil {
			c.Hello, bye = wire.ParseHello(packet)
		}
		if bye != nil {
			return a.settle(c, &Refusal{"handshake", *bye})
		}
		if packet == nil {
			return false
		}
		c.greeted = true
	}
	done, refusal := a.Gate.check(c, a.match, left)
	return done && a.settle(c, refusal)
}

// settle routes a caller, unless there is a refusal already. It returns true.
func (a *Acceptor) settle(c *Caller, refusal *Refusal) bool {
	if refusal == nil {
		refusal = a.Route(c)
	}
	if refusal != nil {
		a.refuse(c, refusal)
	}
	return true
}

func (a *Acceptor) refuse(c *Caller, refusal *Refusal) {
	byGate := refusal.Reason != ""
	if byGate {
		a.Gate.count(c, refusal)
	}
	countedByHost := byGate && a.match != nil
	if a.OnRefusal != nil && !countedByHost {
		a.OnRefusal(refusal.Bye.Code)
	}
	c.Close(&refusal.Bye)
}

// Close ends a caller's connection. Without a bye, a client that has a session dials again.
func (c *Caller) Close(bye *wire.Bye) {
	switch {
	case c.Relay != nil:
		c.Relay.Close(bye)
	case bye != nil:
		bye.Close(c.Conn)
	default:
		c.Conn.Close()
	}
}

// Dismiss closes the callers who are pending.
func (a *Acceptor) Dismiss(bye *wire.Bye) {
	for _, c := range a.pending {
		c.Close(bye)
	}
	a.pending = nil
}

// Close closes the listeners.
func (a *Acceptor) Close() (err error) {
	for _, l := range a.Listeners {
		err = errors.Join(err, l.Close())
	}
	a.Listeners = nil
	return err
}
