package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"

	"github.com/dunlin-net/dunlin/internal/base/quiet"
)

// openPage returns the handler for a folder or a server's URL, or nil for neither.
func openPage(source string, log *slog.Logger) (http.Handler, error) {
	if source == "" {
		return nil, nil
	}
	if !strings.Contains(source, "://") {
		root, err := os.OpenRoot(source)
		if err != nil {
			return nil, err
		}
		if _, err := fs.Stat(root.FS(), "index.html"); err != nil {
			return nil, errors.Join(fmt.Errorf("the folder %s has no index.html", source), root.Close())
		}
		return readOnly(http.FileServerFS(root.FS())), nil
	}
	target, err := url.Parse(source)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("a URL must be such as http://HOST:PORT")
	}
	return readOnly(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Upgrade") // or a player could get past the gateway
		},
		ErrorLog: slog.NewLogLogger(quiet.Logger(log).Handler(), slog.LevelWarn),
	}), nil
}

// readOnly also hides names such as .git.
func readOnly(page http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			http.Error(w, "a gateway only shows the page", http.StatusMethodNotAllowed)
		case strings.Contains(r.URL.Path, "/."):
			http.NotFound(w, r)
		default:
			page.ServeHTTP(w, r)
		}
	})
}
