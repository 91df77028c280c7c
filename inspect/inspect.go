// Package inspect serves a page that shows a running match: a map of it, why a player has an entity
// or lacks it, and where the bytes and the time go. docs/reference/inspector.md describes it.
//
// metrics.Handler has the page for the matches of a host, and [Handler] gives it to a bare server.
// It shows every secret and asks for no password, so serve it where players cannot reach it.
package inspect

import (
	"fmt"
	"net/http"

	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
)

// Path is where the handlers serve the page.
const Path = "/inspect/"

// Handler returns the inspector of one server. It is safe to call from any goroutine, and to share.
func Handler(s *server.Server) http.Handler {
	return MatchesHandler(func() map[string]*server.Server { return map[string]*server.Server{"": s} })
}

// MatchesHandler returns the inspector of some servers, by name. It calls matches, such as
// host.Host.Servers, for each request and from any goroutine.
//
// It answers only to IP addresses, localhost, and the names of a ws.AllowHosts round it.
func MatchesHandler(matches func() map[string]*server.Server) http.Handler {
	return guard(routes(matches))
}

// Options are what a game can tell its inspector. It is a plain value; the zero value and nil give the defaults.
type Options struct {
	// Pause lets the page pause the game, step it by one tick, and resume it at its earlier speed.
	// A game stays paused when the page is closed. Without Pause, the page only reads.
	Pause bool
	// Map has the page draw that map's mesh for Agent, for a game that has no steering.
	// The meshes that package steer uses are found without it.
	Map   *nav.Map
	Agent nav.Agent
}

// Configure sets the options of a server's inspector. It belongs to the server's goroutine.
// Call it while loading, since it builds the mesh for Options.Agent if the map has none.
func Configure(s *server.Server, o *Options) error {
	var options Options
	if o != nil {
		options = *o
	}
	if options.Map != nil {
		if _, err := options.Map.MeshFor(options.Agent); err != nil {
			return fmt.Errorf("inspect: %w", err)
		}
	}
	matchOf(s).options = options
	return nil
}
