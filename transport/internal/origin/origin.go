// Package origin decides which web pages may reach a server, alike for all transports and for plain HTTP.
package origin

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Rules say whom a Guard lets in.
type Rules struct {
	// Origins and Hosts are those of ws.Options.
	Origins, Hosts []string
	// Listen is the address that the server listens on, if no http.Server tells it.
	Listen string
	// Pinned says that clients trust the certificate by its hash, so that TLS proves no name.
	Pinned bool
	// Proxied reports whether a request came through one of the server's own proxies. Nil means that none does.
	Proxied func(*http.Request) bool
}

// Guard applies Rules. It is safe to share.
type Guard struct {
	origins     []string
	hosts       []string // patterns for what hostName returns
	hostsListed bool
	pinned      bool
	proxied     func(*http.Request) bool
	log         *slog.Logger
}

// NewGuard checks the patterns; one at fault matches nothing. The log should drop repeats.
func NewGuard(rules Rules, log *slog.Logger) (Guard, error) {
	g := Guard{
		origins:     slices.Clone(rules.Origins),
		hosts:       []string{hostName(rules.Listen)},
		hostsListed: len(rules.Hosts) > 0,
		pinned:      rules.Pinned,
		proxied:     rules.Proxied,
		log:         log,
	}
	for _, pattern := range rules.Hosts {
		if _, err := path.Match(pattern, ""); err != nil {
			return g, fmt.Errorf("host %q: %w", pattern, err)
		}
		g.hosts = append(g.hosts, hostName(pattern))
	}
	for _, pattern := range rules.Origins {
		if _, err := path.Match(pattern, ""); err != nil {
			return g, fmt.Errorf("origin %q: %w", pattern, err)
		}
		// A site that is trusted by name will not rebind it. To let any page connect is not to trust every name.
		if name := hostName(pattern); strings.Trim(name, "*.") != "" {
			g.hosts = append(g.hosts, name)
		}
	}
	return g, nil
}

// Admits reports whether a request for a connection may go on, and answers one that may not.
// A browser does not tell the page why, so the log does.
func (g Guard) Admits(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true // a browser always sends one with such a request
	}
	page, err := url.Parse(strings.ToLower(origin))
	if err == nil && listed(g.origins, page) {
		return true
	}
	if err != nil || !sameHost(page, r.Host) {
		g.log.Warn("a page from another origin was refused; to let it in, list it in ws.Options.Origins", "origin", fmt.Sprintf("%.200s", origin))
		http.Error(w, "this origin may not connect", http.StatusForbidden)
		return false
	}
	// A page from https: can connect only over TLS, so the proxy has shown it a certificate for the name.
	certifiedByProxy := page.Scheme == "https" && g.proxied != nil && g.proxied(r)
	if !certifiedByProxy && !g.acceptsHost(r) {
		g.refuseHost(w, r)
		return false
	}
	return true
}

// sameHost reports whether a page is from the host and port that it connects to.
func sameHost(page *url.URL, host string) bool {
	// A page from localhost dials 127.0.0.1, since Chromium would try ::1 alone.
	host = strings.ToLower(host)
	if port, ok := strings.CutPrefix(host, "127.0.0.1:"); ok && page.Host == "localhost:"+port {
		return true
	}
	// Origins leave their scheme's own port out, and requests may not.
	usualPort := map[string]string{"http": ":80", "https": ":443"}[page.Scheme]
	return page.Host == host || page.Host+usualPort == host
}

func listed(patterns []string, page *url.URL) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		name := page.Host
		if strings.Contains(pattern, "://") {
			name = page.Scheme + "://" + name
		}
		matched, _ := path.Match(strings.ToLower(pattern), name) // NewGuard has reported any error
		return matched
	})
}
