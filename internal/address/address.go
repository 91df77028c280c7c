// Package address says whom a connection counts against, for limits.
package address

import "net/netip"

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
