package origin

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
)

func newGuard(t *testing.T, rules Rules) Guard {
	t.Helper()
	guard, err := NewGuard(rules, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return guard
}

func TestAllowed(t *testing.T) {
	for _, c := range []struct {
		pattern, origin, host string
		want                  bool
	}{
		{"a", "https://game.example", "game.example:443", true},
		{"a", "https://game.example", "game.example:8443", false},
		{"a", "http://localhost:8080", "127.0.0.1:8080", true},
		{"a", "http://localhost:8081", "127.0.0.1:8080", false},
		{"a", "null", "game.example", false},
		{"localhost:*", "http://LOCALHOST:3000", "game.example", true},
		{"https://*.example.com", "http://a.example.com", "game.example", false},
		{"*", "https://example.org", "game.example", true},
	} {
		r := &http.Request{Host: c.host, Header: http.Header{"Origin": {c.origin}}}
		guard := newGuard(t, Rules{Origins: []string{c.pattern}})
		if got := guard.Admits(httptest.NewRecorder(), r); got != c.want {
			t.Errorf("%+v: allowed = %v", c, got)
		}
	}
}
