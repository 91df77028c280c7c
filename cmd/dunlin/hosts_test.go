package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// statusAs sends a request as a page from a host would, if that name led to the URL's address.
func statusAs(t *testing.T, host, method, url string) int {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(`{"paused":true}`))
	must(t, err)
	request.Host = host
	if method == http.MethodPost {
		request.Header.Set("Origin", "http://"+host)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode
}

func TestAReplayAndItsAdminAddressAnswerOnlyToTheirNames(t *testing.T) {
	for name, c := range map[string]struct {
		flags []string
		want  map[string]int
	}{
		"by default": {nil, map[string]int{"localhost:8080": 200, "other.example:8080": 403}},
		"with a name": {
			[]string{"--allow-host", "play.example.com"},
			map[string]int{"localhost:8080": 200, "play.example.com": 200, "other.example:8080": 403},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, append([]string{"replay", version1, "--listen", ":0", "--admin", ":0"}, c.flags...)...)
			defer p.interrupt()
			p.line(p.out)
			_, page, _ := strings.Cut(p.line(p.log), " is at ")
			_, metrics, _ := strings.Cut(p.line(p.log), " is at ")
			go func() { _, _ = io.Copy(io.Discard, p.log) }()
			for _, request := range []string{"GET " + page, "GET " + page + "/replay", "POST " + page + "/replay", "GET " + metrics} {
				method, url, _ := strings.Cut(request, " ")
				for host, want := range c.want {
					if got := statusAs(t, host, method, url); got != want {
						t.Errorf("%s as %s gets status %d, want %d", request, host, got, want)
					}
				}
			}
		})
	}
}
