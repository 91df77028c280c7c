// Package web serves a game's page, the JavaScript client and the game's WebSocket from one
// port. The client is embedded, so a page needs neither npm nor a CDN, only an import map:
//
//	<script type="importmap">{"imports": {
//		"dunlin": "./dunlin/dunlin.js",
//		"dunlin/page": "./dunlin/dunlin-page.js",
//		"dunlin/three": "./dunlin/dunlin-three.js",
//		"three": "./dunlin/three.js"
//	}}</script>
//
// [Listen] gives the listener for a server's Serve:
//
//	//go:embed index.html
//	var page embed.FS
//
//	l, err := web.Listen("localhost:8080", http.FileServerFS(page), nil)
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed bundle/*.js
var embedded embed.FS

// script is a bundle that is ready to send.
type script struct {
	plain, gzipped []byte
	tag            string
}

// scripts holds the bundles by name. Each is compressed when it is first asked for.
var scripts = sync.OnceValue(func() map[string]func() script {
	all := map[string]func() script{}
	entries, _ := embedded.ReadDir("bundle") // the compiler has found it
	for _, entry := range entries {
		all[entry.Name()] = sync.OnceValue(func() script { return prepare(entry.Name()) })
	}
	return all
})

func prepare(name string) script {
	plain, _ := embedded.ReadFile("bundle/" + name)
	var gzipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = w.Write(plain) // a buffer does not fail
	_ = w.Close()
	return script{plain, gzipped.Bytes(), fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(plain))}
}

// Bundles returns a handler, safe to share, for dunlin.js, three.js and pixi.js, and for dunlin-NAME.js,
// which a page imports as "dunlin/NAME": page, pixi, represent and three.
// It heeds only the last part of a path, so it can be mounted anywhere.
func Bundles() http.Handler { return http.HandlerFunc(serveBundle) }

func serveBundle(w http.ResponseWriter, r *http.Request) {
	find := scripts()[path.Base(r.URL.Path)]
	if find == nil {
		http.NotFound(w, r)
		return
	}
	s, header := find(), w.Header()
	header.Set("Content-Type", "text/javascript; charset=utf-8")
	header.Set("Cache-Control", "no-cache") // the client has to be the one that this server was built with
	header.Set("ETag", s.tag)
	header.Add("Vary", "Accept-Encoding")
	body := s.plain
	if lists(r.Header, "Accept-Encoding", "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = s.gzipped
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// lists reports whether a header's list holds a word, without parameters.
func lists(h http.Header, name, word string) bool {
	for item := range strings.SplitSeq(strings.Join(h.Values(name), ","), ",") {
		if strings.EqualFold(strings.TrimSpace(item), word) {
			return true
		}
	}
	return false
}
