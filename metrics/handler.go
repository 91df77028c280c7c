package metrics

import (
	"io"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/dunlin-net/dunlin/host"
)

// Handler serves /metrics, /healthz, /readyz and /debug/pprof/. It asks for no password, so give it an address
// that players cannot reach. Like any importer of net/http/pprof, this package also puts the profiles on
// http.DefaultServeMux: do not serve that to players either.
func Handler(h *host.Host) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(Collector(h), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		// A restart ends every match, so one that hangs among others is no reason for it.
		if s := h.Stats(); s.Stalled > 0 && s.Stalled == s.Matches {
			http.Error(w, "every match has stalled", http.StatusServiceUnavailable)
		} else {
			ok(w)
		}
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if h.Stats().Ready {
			ok(w)
		} else {
			http.Error(w, "not taking players", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

func ok(w io.Writer) { _, _ = io.WriteString(w, "ok\n") }
