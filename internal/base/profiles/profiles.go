// Package profiles serves the runtime's profiles at the paths that go tool pprof expects.
//
// It stands in for net/http/pprof, whose mere import puts the profiles and the command line
// on http.DefaultServeMux, which a game may well serve to its players.
package profiles

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

// Path is where to mount Handler.
const Path = "/debug/pprof/"

const maxSeconds = 3600

// Handler serves a list of the profiles at Path, and each of them below it.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Path+"{$}", serveList)
	mux.HandleFunc("GET "+Path+"{name}", serveSnapshot)
	mux.Handle("GET "+Path+"profile", recording{start: pprof.StartCPUProfile, stop: pprof.StopCPUProfile, defaultSeconds: "30"})
	mux.Handle("GET "+Path+"trace", recording{start: trace.Start, stop: trace.Stop, defaultSeconds: "1"})
	return mux
}

// Writes in this package fail only if the peer has gone.

func serveList(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, "<!doctype html><title>Profiles</title>\n")
	for _, profile := range pprof.Profiles() {
		_, _ = fmt.Fprintf(w, "<p><a href=\"%[1]s?debug=1\">%[1]s</a>\n", profile.Name())
	}
	_, _ = io.WriteString(w, "<p><a href=\"profile\">profile</a>\n<p><a href=\"trace\">trace</a>\n")
}

// serveSnapshot writes a profile that the runtime keeps all the time, such as that of the heap.
func serveSnapshot(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.NotFound(w, r)
		return
	}
	query := r.URL.Query()
	if query.Has("seconds") {
		http.Error(w, "only profile and trace take seconds; fetch this one twice, and use go tool pprof -base", http.StatusBadRequest)
		return
	}
	debug, err := strconv.Atoi(cmp.Or(query.Get("debug"), "0"))
	if err != nil {
		http.Error(w, "debug must be 0, 1 or 2", http.StatusBadRequest)
		return
	}
	if query.Get("gc") == "1" {
		runtime.GC()
	}
	_ = profile.WriteTo(w, debug)
}

// recording is a profile that is taken for as many seconds as the request says.
type recording struct {
	start          func(io.Writer) error
	stop           func()
	defaultSeconds string
}

func (rec recording) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("seconds"), rec.defaultSeconds), 64)
	if err != nil || !(seconds > 0 && seconds <= maxSeconds) {
		http.Error(w, fmt.Sprintf("seconds must be above 0, and at most %d", maxSeconds), http.StatusBadRequest)
		return
	}
	span := time.Duration(seconds * float64(time.Second))
	// The server's own deadline may be shorter than the recording. A writer that has none refuses this.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(span + time.Minute))
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := rec.start(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer rec.stop()
	select {
	case <-time.After(span):
	case <-r.Context().Done():
	}
}
