// Package viewer is the page on which to watch a server's entities from above. Its source is in web/viewer.
package viewer

import (
	"embed"
	"encoding/json"
	"net/http"

	"github.com/dunlin-net/dunlin/geom"
)

//go:embed index.html viewer.gen.js
var files embed.FS

// Recording is what the page has to know beside the entities. It is a plain value.
type Recording struct {
	Name string `json:"name"`
	// Min and Max are the corners of what the page shows at first.
	Min geom.Vec2 `json:"min"`
	Max geom.Vec2 `json:"max"`
	// Duration is in seconds.
	Duration float64 `json:"duration"`
	Loop     bool    `json:"loop"`
	// Replay has the page find the corners by itself, and show the controls that are served at /replay.
	Replay bool `json:"replay"`
}

// Page returns the page for a recording. It is safe to share.
func Page(r Recording) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /recording.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(r) // it fails only if the browser has gone
	})
	return mux
}
