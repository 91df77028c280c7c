package ws

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/base/address"
)

// proxies are those whose word on a client's address is taken.
type proxies []netip.Prefix

func (p proxies) include(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// forwarded reports whether one of the proxies has passed a request on.
func (p proxies) forwarded(r *http.Request) bool { return p.remote(r) != r.RemoteAddr }

// remote reads the hops from the right, since a client can put anything to the left of its own.
func (p proxies) remote(r *http.Request) string {
	remote, hops := r.RemoteAddr, strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for hops != "" && p.include(address.Parse(remote)) {
		comma := strings.LastIndexByte(hops, ',')
		hop := address.Parse(strings.TrimSpace(hops[comma+1:]))
		if !hop.IsValid() {
			break
		}
		remote, hops = hop.String(), hops[:max(comma, 0)]
	}
	return remote
}
