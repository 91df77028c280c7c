package origin

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
)

// A hostile site can point its own name at 127.0.0.1, which is called DNS rebinding. Its page then has the
// same origin as a server on the visitor's machine, and only the name in the Host header gives it away.

// hostAdvice ends every refusal of a name.
const hostAdvice = "to allow it, list it in ws.Options.Hosts, ws.AllowHosts or --allow-host"

// hostAcceptedKey marks a request whose name a guard has accepted, so that the guards further in agree.
type hostAcceptedKey struct{}

// Pages returns a handler that gives next only the requests whose Host is a name of this server.
// It does not look at Origin, since a page sends none when it reads from its own host.
func (g Guard) Pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.acceptsHost(r) {
			g.refuseHost(w, r)
			return
		}
		if g.checksHost(r) {
			r = r.WithContext(context.WithValue(r.Context(), hostAcceptedKey{}, true))
		}
		next.ServeHTTP(w, r)
	})
}

func (g Guard) refuseHost(w http.ResponseWriter, r *http.Request) {
	name := fmt.Sprintf("%.200s", hostName(r.Host))
	g.log.Warn("a request for another host name was refused; "+hostAdvice, "host", name)
	http.Error(w, fmt.Sprintf("this server does not answer to the name %q; %s", name, hostAdvice), http.StatusForbidden)
}

func (g Guard) acceptsHost(r *http.Request) bool {
	if !g.checksHost(r) || r.Context().Value(hostAcceptedKey{}) != nil {
		return true
	}
	name := hostName(r.Host)
	return needsNoDNS(name) || g.lists(name) || listensOn(r, name) || g.certified(r, name)
}

// checksHost leaves out a server that is reached over a network, unless it was told its names. It cannot know them otherwise.
func (g Guard) checksHost(r *http.Request) bool { return g.hostsListed || overLoopback(r) }

// overLoopback looks at both ends, since middleware may rewrite the remote address,
// and a UDP socket on every address may not know the local one.
func overLoopback(r *http.Request) bool {
	local, known := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if known && isLoopback(local.String()) {
		return true
	}
	return isLoopback(r.RemoteAddr)
}

func isLoopback(hostPort string) bool {
	addr, err := netip.ParseAddrPort(hostPort)
	return err == nil && addr.Addr().IsLoopback()
}

// needsNoDNS reports whether nobody can point a name elsewhere. Health checks in HTTP/1.0 may give no name at all.
func needsNoDNS(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	return name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost")
}

func (g Guard) lists(name string) bool {
	return slices.ContainsFunc(g.hosts, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // NewGuard has reported any error
		return matched
	})
}

// listensOn reports whether the name is the one that the HTTP server was told to listen on.
func listensOn(r *http.Request, name string) bool {
	server, known := r.Context().Value(http.ServerContextKey).(*http.Server)
	return known && hostName(server.Addr) == name
}

// certified reports whether the client asked for the name in its TLS handshake.
// A browser goes on from there only if our certificate is for that name.
func (g Guard) certified(r *http.Request, name string) bool {
	return r.TLS != nil && !g.pinned && hostName(r.TLS.ServerName) == name
}

// hostName returns the name in a Host header or a pattern, in lower case, and without a scheme, a port or a final dot.
func hostName(host string) string {
	if _, rest, found := strings.Cut(host, "://"); found {
		host = strings.TrimSuffix(rest, "/")
	}
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	} else if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
