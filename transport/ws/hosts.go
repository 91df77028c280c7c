package ws

import (
	"log/slog"
	"net/http"

	"github.com/dunlin-net/dunlin/transport/internal/origin"
)

// AllowHosts returns a handler that passes on the requests for this server's own names, and refuses the others
// with status 403. The names are as in [Options.Hosts], and with none only the defaults hold.
//
// It guards an HTTP server of your own against DNS rebinding. Dunlin's handlers guard themselves,
// and inside this one they answer to its names:
//
//	http.ListenAndServe("localhost:8080", ws.AllowHosts(mux, "play.example.com"))
//
// If a pattern is at fault, every request gets status 500 and the cause.
func AllowHosts(next http.Handler, names ...string) http.Handler {
	guard, err := origin.NewGuard(origin.Rules{Hosts: names}, slog.New(slog.DiscardHandler))
	if err != nil {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "ws.AllowHosts: "+err.Error(), http.StatusInternalServerError)
		})
	}
	return guard.Pages(next)
}
