package ws

import (
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/dunlin-net/dunlin/internal/base/address"
)

// So many connections may be open without having become a WebSocket, and as many may be closing.
const maxLobby, maxLobbyPerSource = 4096, 128

// lobby bounds the connections that no transport.Listener has yet heard of.
type lobby struct {
	proxies proxies
	counter address.Counter
	leaves  sync.Map // a func() for each net.Conn
}

func newLobby(p proxies) *lobby {
	return &lobby{proxies: p, counter: address.Counter{Most: maxLobby, MostPerSource: maxLobbyPerSource}}
}

// track is an http.Server's ConnState.
func (l *lobby) track(c net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		var source netip.Prefix
		if addr := address.Parse(c.RemoteAddr().String()); !l.proxies.include(addr) {
			source = address.Source(addr)
		}
		if leave := l.counter.Enter(source); leave != nil {
			l.leaves.Store(c, leave)
		} else {
			_ = c.Close() // nothing was written
		}
	case http.StateHijacked, http.StateClosed:
		if leave, ok := l.leaves.LoadAndDelete(c); ok {
			leave.(func())()
		}
	}
}
