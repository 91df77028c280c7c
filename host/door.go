package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// door takes each new connection as far as its match. It belongs to the goroutine of Serve.
type door struct {
	host      *Host
	listeners []transport.Listener
	began     time.Time
	callers   []*caller
	// checking counts the calls of Authenticate that have not returned.
	checking atomic.Int64
	draining bool
	farewell string
}

// caller is a connection that has not reached a match.
type caller struct {
	conn *conn
	// next is when to look at it again.
	since, next time.Duration
	hello       wire.Hello
	// verdict is nil until Authenticate has been called.
	verdict chan accept.Verdict
}

// refusal is why a connection reaches no match, for one of reasons.
type refusal = accept.Refusal

var reasons = [...]string{"connections", "address", "handshake", "ticket", "match", "draining"}

// maxAccepts bounds the connections taken from a listener in one poll, and maxChecking the calls of Authenticate.
const maxAccepts, maxChecking = 256, 1024

func (d *door) poll() error {
	now := time.Since(d.began)
	for _, l := range d.listeners {
		for range maxAccepts {
			c, err := l.Accept()
			if err != nil {
				return fmt.Errorf("host: listener: %w", err)
			}
			if c == nil {
				break
			}
			if counted, no := d.host.limits.Take(c, now); no != nil {
				d.refuse(c, no)
			} else {
				d.callers = append(d.callers, &caller{conn: &conn{Conn: counted, info: c.Info()}, since: now})
			}
		}
	}
	d.callers = slices.DeleteFunc(d.callers, func(c *caller) bool {
		if now < c.next {
			return false
		}
		c.next = now + (now-c.since)/8 // so that thousands of silent ones cost little
		routed, no := d.advance(c, now)
		if no != nil {
			d.refuse(c.conn, no)
		}
		return routed || no != nil
	})
	return nil
}

// advance takes a caller as far as it can go now.
func (d *door) advance(c *caller, now time.Duration) (routed bool, no *refusal) {
	left := c.since + d.host.options.Handshake - now
	if c.verdict != nil {
		select {
		case v := <-c.verdict:
			if v.Err != nil {
				return false, &refusal{Reason: "ticket", Bye: wire.Bye{Code: wire.Refused, Text: v.Err.Error()}}
			}
			c.conn.info.Identity = v.Identity
			c.conn.pass = v.Pass
			return d.route(c)
		default:
			if left <= 0 {
				return false, &refusal{Reason: "handshake", Bye: wire.Bye{Code: wire.TimedOut, Text: "checking the ticket took too long"}}
			}
			return false, nil
		}
	}
	packet, bye := wire.AwaitHello(c.conn, left <= 0)
	if packet != nil {
		c.hello, bye = wire.ParseHello(packet)
	}
	switch {
	case bye != nil:
		return false, &refusal{Reason: "handshake", Bye: *bye}
	case packet == nil:
		return false, nil
	case c.resumes() || d.draining || d.host.options.Authenticate == nil:
		return d.route(c)
	case d.checking.Load() >= maxChecking:
		return false, &refusal{Reason: "connections", Bye: wire.Bye{Code: wire.Full, Text: "too many tickets are being checked"}}
	}
	c.verdict = make(chan accept.Verdict, 1)
	d.checking.Add(1)
	go d.check(Request{Match: c.hello.Match, Ticket: c.hello.Ticket, Remote: c.conn.info.Remote}, left, c.verdict)
	return false, nil
}

// resumes says that the caller has a token. The match checks that, and starts no session for it.
func (c *caller) resumes() bool { return c.hello.Token != wire.Token{} }

func (d *door) check(r Request, within time.Duration, to chan<- accept.Verdict) {
	ctx, cancel := context.WithTimeout(context.Background(), within)
	defer cancel()
	v := accept.Judge(ctx, r.Ticket, d.host.log, func(ctx context.Context) (any, error) { return d.host.options.Authenticate(ctx, r) })
	d.checking.Add(-1)
	to <- v
}

func (d *door) route(c *caller) (routed bool, no *refusal) {
	if d.draining && !c.resumes() {
		return false, &refusal{Reason: "draining", Bye: wire.Bye{Code: wire.Shutdown, Text: d.farewell}}
	}
	c.conn.hello = wire.Hello{Version: wire.Version, Token: c.hello.Token}.Append(nil)
	switch m := d.host.Match(c.hello.Match); {
	case m != nil && m.queue.offer(c.conn):
		return true, nil
	case c.resumes():
		// As a match would answer, so that a made-up token does not tell which are open.
		return false, &refusal{Reason: "match", Bye: wire.UnknownSession}
	}
	return false, &refusal{Reason: "match", Bye: wire.Bye{Code: wire.Refused, Text: fmt.Sprintf("there is no match %q", c.hello.Match)}}
}

func (d *door) refuse(c transport.Conn, no *refusal) {
	d.host.mu.Lock()
	d.host.refusals[no.Reason]++
	d.host.mu.Unlock()
	d.host.log.Info("a connection was refused", "reason", no.Reason, "remote", c.Info().Remote, "cause", no.Bye.Error())
	no.Bye.Close(c)
}

func (d *door) close() (err error) {
	for _, c := range d.callers {
		(&wire.Bye{Code: wire.Shutdown, Text: d.farewell}).Close(c.conn)
	}
	for _, l := range d.listeners {
		err = errors.Join(err, l.Close())
	}
	return err
}
