package main

import (
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/internal/base/profiles"
)

// admin serves the same paths as package metrics does for a host.
func admin(g *cluster.Gateway) http.Handler {
	gauge := func(name, help string, value func(cluster.Stats) int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "dunlin_gateway_" + name, Help: help}, func() float64 { return float64(value(g.Stats())) })
	}
	counter := func(name, help string, value func(cluster.Stats) int64) prometheus.Collector {
		return prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "dunlin_gateway_" + name, Help: help}, func() float64 { return float64(value(g.Stats())) })
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("connections", "Open connections.", func(s cluster.Stats) int { return s.Connections }),
		gauge("players", "Connections that have reached a world.", func(s cluster.Stats) int { return s.Players }),
		gauge("worlds", "Worlds that the gateway is in touch with.", func(s cluster.Stats) int { return s.Worlds }),
		gauge("regions", "Regions that it follows.", func(s cluster.Stats) int { return s.Regions }),
		gauge("shedding_level", "How much detail it leaves out to keep up, from 0 to 6.", func(s cluster.Stats) int { return s.Shedding }),
		counter("gaps_total", "Times that a region's changes went missing.", func(s cluster.Stats) int64 { return s.Gaps }),
		counter("sent_bytes_total", "Payload sent to clients.", func(s cluster.Stats) int64 { return s.SentBytes }),
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if g.Stats().Ready {
			_, _ = io.WriteString(w, "ok\n")
		} else {
			http.Error(w, "NATS cannot be reached or refuses a subject, or the gateway does not keep up: see its log", http.StatusServiceUnavailable)
		}
	})
	mux.Handle(profiles.Path, profiles.Handler())
	return mux
}
