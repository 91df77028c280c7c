package ws

import (
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/dunlin-net/dunlin/internal/address"
)

// So many connections may be open without having become a WebSocket.
const maxLobby, maxLobbyPerSource = 4096, 128

// lobby bounds the connections that no transport.Listener has yet heard of.
type lobby struct {
	proxies proxies

	mu       sync.Mutex
	sources  map[net.Conn]netip.Prefix
	bySource map[netip.Prefix]int
}

func newLobby(p proxies) *lobby {
	return &lobby{proxies: p, sources: map[net.Conn]netip.Prefix{}, bySource: map[netip.Prefix]int{}}
}

// track is an http.Server's ConnState.
func (l *lobby) track(c net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if !l.enter(c) {
			_ = c.Close() // nothing was written
		}
	case http.StateHijacked, http.StateClosed:
		l.leave(c)
	}
}

func (l *lobby) enter(c net.Conn) bool {
	var source netip.Prefix
	if addr := address.Parse(c.RemoteAddr().String()); !l.proxies.include(addr) {
		source = address.Source(addr)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.sources) == maxLobby || source.IsValid() && l.bySource[source] == maxLobbyPerSource {
		return false
	}
	l.sources[c] = source
	l.bySource[source]++
	return true
}

func (l *lobby) leave(c net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if source, ok := l.sources[c]; ok {
		delete(l.sources, c)
		if l.bySource[source]--; l.bySource[source] == 0 {
			delete(l.bySource, source)
		}
	}
}
