package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/metrics"
)

func TestAForeignHostIsRefused(t *testing.T) {
	admin := httptest.NewServer(metrics.Handler(must(host.New(nil))))
	defer admin.Close()
	for _, path := range []string{"/metrics", "/healthz", "/debug/pprof/heap"} {
		for name, want := range map[string]int{"other.example:9090": 403, "localhost:9090": 200} {
			request := must(http.NewRequest(http.MethodGet, admin.URL+path, nil))
			request.Host = name
			response := must(admin.Client().Do(request))
			check(response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("%s%s gets status %d, want %d", name, path, response.StatusCode, want)
			}
		}
	}
}

func TestTheDefaultMuxHasNoProfiles(t *testing.T) {
	_, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/heap", nil))
	if pattern != "" {
		t.Errorf("a game that serves the default mux gives its players %s", pattern)
	}
}
