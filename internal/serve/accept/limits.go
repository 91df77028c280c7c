// Package accept decides which connections and players get in, for a host and for a gateway.
package accept

import (
	"fmt"
	"maps"
	"net/netip"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/address"
	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// refill is how long it takes until an address may again open all its connections at once. Without a rate, it
// could fill a world with sessions that wait to be resumed, one connection at a time.
const refill = 16 * time.Second

// Limits bounds connections, in all and by address. Only Count is safe to share.
type Limits struct {
	open address.Counter
	// dials holds how quickly each source has lately connected.
	dials map[netip.Prefix]*bucket.Bucket
	swept time.Duration
}

// Refusal is why a connection is turned away: a word to count it under, and what its client is told.
type Refusal struct {
	Reason string
	Bye    wire.Bye
}

// NewLimits returns limits that have counted nothing yet.
func NewLimits(connections, perAddress int) *Limits {
	return &Limits{open: address.Counter{Most: connections, MostPerSource: perAddress}, dials: map[netip.Prefix]*bucket.Bucket{}}
}

// Count returns how many connections are open.
func (l *Limits) Count() int { return l.open.Count() }

// Take counts a new connection, until the one that it returns is closed.
func (l *Limits) Take(c transport.Conn, now time.Duration) (transport.Conn, *Refusal) {
	if l.open.Count() >= l.open.Most {
		return nil, &Refusal{"connections", wire.Bye{Code: wire.Full, Text: fmt.Sprintf("the limit is %d connections", l.open.Most)}}
	}
	source := address.Source(address.Parse(c.Info().Remote))
	if leave := l.open.Enter(source); leave != nil {
		if l.mayDial(source, now) {
			return &counted{c, leave}, nil
		}
		leave()
	}
	return nil, &Refusal{"address", wire.Bye{Code: wire.Full, Text: "too many connections come from this address"}}
}

func (l *Limits) mayDial(source netip.Prefix, now time.Duration) bool {
	most := float64(l.open.MostPerSource)
	rate := most / refill.Seconds()
	if now-l.swept > refill {
		l.swept = now
		maps.DeleteFunc(l.dials, func(_ netip.Prefix, b *bucket.Bucket) bool { return b.Level(now, rate) == 0 })
	}
	if !source.IsValid() {
		return true
	}
	if l.dials[source] == nil {
		l.dials[source] = new(bucket.Bucket)
	}
	return l.dials[source].Take(now, rate, most)
}

type counted struct {
	transport.Conn
	leave func()
}

func (c *counted) Close() {
	c.Conn.Close()
	c.leave()
}
