// Tutorial is a game of small armies under fog of war, played in a browser.
package main

import (
	"context"
	"embed"
	"encoding/json"
	"flag"
	"log"
	"net/http"

	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/web"
)

//go:embed index.html page.js
var page embed.FS

func main() {
	address := flag.String("listen", "localhost:8080", "where to serve the game")
	flag.Parse()
	s := must(server.New(Schema, nil))
	if err := setUp(s); err != nil {
		log.Fatal(err)
	}
	site := http.NewServeMux()
	site.Handle("/", http.FileServerFS(page))
	site.HandleFunc("/field.json", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(field.Rows) // it fails only if the browser has gone
	})
	l, err := web.Listen(*address, site, nil)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("open http://%s", l.Addr())
	log.Fatal(s.Serve(context.Background(), l))
}
