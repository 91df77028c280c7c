// Command idle hosts many matches in which nothing happens, for players in a second process on
// loopback, and prints what that cost. It needs only the public API, so it also builds in an
// earlier release. docs/reference/deployment.md has its figures.
package main

import (
	"flag"
	"log"
	"time"
)

var (
	matches = flag.Int("matches", 1000, "how many matches, each with one player")
	span    = flag.Duration("for", time.Minute, "how long to measure, once all have joined")
	systems = flag.Bool("system", false, "give each match a system that does nothing")
	asJSON  = flag.Bool("json", false, "print one JSON object")
	profile = flag.String("cpuprofile", "", "write the server's profile of the measured time to this file")

	target = flag.String("target", "", "be the second process, for the server at this address")
)

const (
	entitiesPerMatch = 200
	// settling follows the last join, before anything is measured.
	settling = 5 * time.Second
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *matches < 1 || *matches > 5000 || *span < time.Second {
		log.Fatal("idle needs from 1 to 5,000 matches, and a second or more")
	}
	run := serve
	if *target != "" {
		run = play
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
