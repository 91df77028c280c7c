package webtransport

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// allowed applies ws.Options.Origins to a request for a host.
func allowed(patterns []string, origin, host string) bool {
	if origin == "" {
		return true
	}
	page, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	// A page from localhost dials 127.0.0.1, since Chromium would try ::1 alone.
	host = strings.ToLower(host)
	if port, ok := strings.CutPrefix(host, "127.0.0.1:"); ok && page.Host == "localhost:"+port {
		return true
	}
	// Origins leave their scheme's own port out, and requests may not.
	if page.Host == host || page.Host+map[string]string{"http": ":80", "https": ":443"}[page.Scheme] == host {
		return true
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		name := page.Host
		if strings.Contains(pattern, "://") {
			name = page.Scheme + "://" + name
		}
		matched, _ := path.Match(strings.ToLower(pattern), name) // ListenUDP has checked the pattern
		return matched
	})
}
