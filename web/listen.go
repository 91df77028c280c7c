package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/dunlin-net/dunlin/transport/ws"
)

// Site returns a handler that gives paths below /dunlin/ to Bundles, and all others to page,
// which is typically http.FileServerFS of an embedded index.html. A nil page leaves them not found.
// Over loopback it answers only to this machine's names, and those of a ws.Listen or ws.AllowHosts round it.
func Site(page http.Handler) http.Handler {
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/dunlin/"):
			serveBundle(w, r)
		case page == nil:
			http.NotFound(w, r)
		default:
			page.ServeHTTP(w, r)
		}
	})
	return ws.AllowHosts(site)
}

// Listen is ws.Listen with the Site of a page as its Page.
func Listen(addr string, page http.Handler, o *ws.Options) (*ws.Listener, error) {
	options := *cmp.Or(o, &ws.Options{})
	options.Page = Site(page)
	return ws.Listen(addr, &options)
}
