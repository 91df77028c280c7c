// War is a strategy game on land, for two players or for one against the computer. This file serves it to browsers.
package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/web"
)

//go:embed page
var files embed.FS

func main() {
	settings, _ := os.UserConfigDir() // without one, the folder is in the working one
	address := flag.String("listen", "localhost:8080", "where to serve the game, as `HOST:PORT`")
	folder := flag.String("folder", filepath.Join(settings, "dunlin-war"), "where to keep the save and the replays")
	pace := flag.Float64("speed", 1, "how fast the game runs, up to 16")
	flag.Parse()
	if err := serve(*address, &matches{folder: *folder, pace: *pace}); err != nil {
		log.Fatal(err)
	}
}

func serve(address string, m *matches) (err error) {
	if !(m.pace > 0 && m.pace <= server.MaxSpeed) {
		return fmt.Errorf("the speed is %g, but must be above 0, and at most %d", m.pace, server.MaxSpeed)
	}
	if m.level, err = terraces.Level(); err != nil {
		return err
	}
	if m.host, err = host.New(nil); err != nil {
		return err
	}
	page, err := fs.Sub(files, "page")
	if err = errors.Join(err, os.MkdirAll(m.folder, 0o700)); err != nil {
		return err
	}
	site := http.NewServeMux()
	site.Handle("/", http.FileServerFS(page))
	site.Handle("/replay", m)
	site.HandleFunc("/rules.json", func(w http.ResponseWriter, _ *http.Request) {
		report(json.NewEncoder(w).Encode(map[string]any{"level": m.level, "cell": cell, "wares": wares}))
	})
	l, err := web.Listen(address, site, nil)
	if err != nil {
		return err
	}
	first, err := m.prepare(false)
	if err != nil {
		return err
	}
	if err := m.open(first); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log.Printf("open http://%s to play; saves and replays go to %s", l.Addr(), m.folder)
	return m.host.Serve(ctx, l)
}
