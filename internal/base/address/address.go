// Package address says whom a connection counts against, for limits.
package address

import (
	"net/netip"
	"sync"
)

// Parse reads an IP address, with or without a port. Any other text gives the zero Addr.
func Parse(remote string) netip.Addr {
	addr, err := netip.ParseAddr(remote)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(remote)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

// Source returns the address, or for IPv6 its /64, since a subscriber has at least that many. It returns
// the zero Prefix, which has no limit, for this machine and for what is no address.
func Source(addr netip.Addr) (source netip.Prefix) {
	if !addr.IsLoopback() {
		source, _ = addr.Prefix(min(addr.BitLen(), 64))
	}
	return source
}

// Counter bounds how many of something there are, in all and for each source. It is safe to share.
type Counter struct {
	Most, MostPerSource int

	mu       sync.Mutex
	count    int
	bySource map[netip.Prefix]int
}

// Count returns how many there are in all.
func (c *Counter) Count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.count
}

// Enter counts one more, if there is room, until leave is first called. Otherwise leave is nil.
func (c *Counter) Enter(source netip.Prefix) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count >= c.Most || source.IsValid() && c.bySource[source] >= c.MostPerSource {
		return nil
	}
	if c.bySource == nil {
		c.bySource = map[netip.Prefix]int{}
	}
	c.count++
	c.bySource[source]++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.count--
		if c.bySource[source]--; c.bySource[source] == 0 {
			delete(c.bySource, source)
		}
	})
}
