package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func statusAs(t *testing.T, host, url string) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, url, nil)
	check(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode
}

func TestThePageAndTheAdminAddressAnswerOnlyToTheirNames(t *testing.T) {
	world := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer world.Close()
	expect := func(want int, flags ...string) {
		g := start(t, append(flags, "--embed-nats", ":0", "--page", world.URL)...)
		for _, path := range []string{g["listening"], g["metrics"] + "/metrics", g["metrics"] + "/debug/pprof/heap"} {
			if got := statusAs(t, "play.example.com", "http://"+path); got != want {
				t.Errorf("with %q, %s gets status %d, want %d", flags, path, got, want)
			}
		}
	}
	expect(http.StatusForbidden)
	expect(http.StatusOK, "--allow-host", "*.example.com")
}
