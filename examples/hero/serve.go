package main

import (
	"context"
	"embed"
	"log"
	"net/http"

	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/web"
)

// "make web" builds page.gen.js from page.ts.
//
//go:embed index.html page.gen.js
var page embed.FS

// serve runs the same game in real time, for players in browsers.
func serve(address string) error {
	s, err := server.New(gameSchema, nil)
	if err != nil {
		return err
	}
	if err := setUp(s, 24, log.Default()); err != nil {
		return err
	}
	l, err := web.Listen(address, http.FileServerFS(page), nil)
	if err != nil {
		return err
	}
	log.Printf("open http://%s", l.Addr())
	return s.Serve(context.Background(), l)
}
