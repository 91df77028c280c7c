package main

import (
	"context"
	"embed"
	"log"
	"net/http"
	"time"

	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/web"
)

// "make web" builds page.gen.js from page.ts.
//
//go:embed index.html page.gen.js
var page embed.FS

// serve runs the same city in real time, for viewers in browsers.
func serve(address string) error {
	s, err := server.New(gameSchema, &serverOptions)
	if err != nil {
		return err
	}
	deliver, err := setUp(s)
	if err != nil {
		return err
	}
	l, err := web.Listen(address, http.FileServerFS(page), nil)
	if err != nil {
		return err
	}
	clock, done := make(chan float64), make(chan error)
	go track(clock, done, deliver)
	go func() {
		start := time.Now()
		for now := range time.Tick(100 * time.Millisecond) {
			clock <- now.Sub(start).Seconds()
			if err := <-done; err != nil {
				log.Print(err)
			}
		}
	}()
	log.Printf("open http://%s", l.Addr())
	return s.Serve(context.Background(), l)
}
