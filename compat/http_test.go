package compat_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/testing/promise"
	"github.com/dunlin-net/dunlin/metrics"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/web"
)

// ask describes the answer to a request that is written as "METHOD PATH BODY".
func ask(t *testing.T, name string, h http.Handler, request string) []string {
	t.Helper()
	words, answer := append(strings.Fields(request), ""), httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(words[0], words[1], strings.NewReader(words[2])))
	kind, _, err := mime.ParseMediaType(answer.Header().Get("Content-Type"))
	check(t, err)
	facts := []string{fmt.Sprintf("%s %s: %d %s", name, request, answer.Code, kind)}
	if kind == "application/json" {
		var fields map[string]any
		check(t, json.Unmarshal(answer.Body.Bytes(), &fields))
		for key, value := range fields {
			facts = append(facts, fmt.Sprintf("%s field %s %T", name, key, value))
		}
	}
	return facts
}

func TestPromisedHTTP(t *testing.T) {
	idle, err := host.New(nil)
	check(t, err)
	playback, err := replay.Open("../replay/testdata/v1.replay", &replay.PlayOptions{Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	defer func() { check(t, playback.Close()) }()

	var facts []string
	for _, c := range []struct {
		name     string
		handler  http.Handler
		requests []string
	}{
		{"metrics.Handler", metrics.Handler(idle), []string{"GET /metrics", "GET /healthz", "GET /readyz", "GET /debug/pprof/"}},
		{"replay.Playback", playback, []string{"GET /", `POST / {"paused":true,"speed":2,"time":1}`}},
		{"web.Site", web.Site(nil), []string{
			"GET /dunlin/dunlin.js", "GET /dunlin/dunlin-represent.js", "GET /dunlin/dunlin-three.js", "GET /dunlin/three.js",
		}},
	} {
		for _, request := range c.requests {
			facts = append(facts, ask(t, c.name, c.handler, request)...)
		}
	}

	described := make(chan *prometheus.Desc)
	go func() {
		metrics.Collector(idle).Describe(described)
		close(described)
	}()
	nameAndLabels := regexp.MustCompile(`.*fqName: "(\w+)".*variableLabels: (\{.*\})\}`)
	for d := range described {
		facts = append(facts, "metric "+nameAndLabels.ReplaceAllString(d.String(), "$1$2"))
	}
	promise.Hold(t, "http.txt", facts)
}
