package bench

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/track"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// Config says what to run. It is a plain value.
type Config struct {
	Scenario string `json:"scenario"`
	// File is the scenario's input, if it takes one.
	File string `json:"file,omitempty"`
	// Reading says how to read the recording of tracks. Its encoding is also that of Map.
	Reading track.Options `json:"-"`
	// Entities, Clients and Seconds are the scenario's own if zero.
	Entities int     `json:"entities"`
	Clients  int     `json:"clients"`
	Seconds  float64 `json:"seconds"`
	Seed     uint64  `json:"seed"`
	// Net is perfect, bad or tcp. Empty means perfect.
	Net string `json:"net"`
	// Bands asks for lod.ThreeBands in place of one.
	Bands bool `json:"bands"`
	// Budget is each client's bytes per second. Zero means no limit.
	Budget int `json:"budget"`
	// Smoothing is one of Smoothings. Empty means extrapolate.
	Smoothing string `json:"smoothing"`
	// Workers is the number of the server's threads. Zero means one per core.
	Workers int `json:"workers"`
	// Map is a level file, Avoid adds separation, and NoRoutes sends the same motion by dead
	// reckoning alone. They are for fleet.
	Map      string `json:"map,omitempty"`
	Avoid    bool   `json:"avoid,omitempty"`
	NoRoutes bool   `json:"no_routes,omitempty"`
	// Patched has two clients in three join with a schema that is not the server's. It is for crowd and hotspot.
	Patched bool `json:"patched,omitempty"`
	// Breakdown asks for Result.Parts.
	Breakdown bool `json:"-"`
	// Profile, if set, gets a CPU profile of the timed ticks.
	Profile io.Writer `json:"-"`
}

var links = map[string]sim.Link{"perfect": sim.Perfect(), "bad": sim.Bad(), "tcp": sim.TCP()}

// smoothing is how clients draw and, if plain is set, how the server sends for that.
type smoothing struct {
	style smooth.Style
	plain *motion.Plain
}

var smoothings = map[string]smoothing{
	"extrapolate": {style: smooth.Extrapolated()},
	"offset":      {smooth.Offset(), &motion.Plain{Distance: 0.1}},
	"blend":       {smooth.Blended(), &motion.Plain{}},
	"buffer":      {style: smooth.Buffered()},
	"none":        {},
}

// Smoothings returns the names of the ways to smooth, sorted.
func Smoothings() []string { return slices.Sorted(maps.Keys(smoothings)) }

// maxCopies bounds the entities that all clients hold together, since they share one process.
const maxCopies = 20_000_000

// Check returns an error that names the first setting at fault, or nil. It reads no file.
func (c Config) Check() error {
	_, _, err := c.resolve()
	return err
}

// resolve returns the checked settings with the defaults filled in, and their scenario.
func (c Config) resolve() (Config, *scenario, error) {
	c.Net, c.Smoothing = cmp.Or(c.Net, "perfect"), cmp.Or(c.Smoothing, "extrapolate")
	if err := cmp.Or(
		oneOf("scenario", c.Scenario, Scenarios()),
		oneOf("net", c.Net, slices.Sorted(maps.Keys(links))),
		oneOf("smoothing", c.Smoothing, Smoothings()),
	); err != nil {
		return c, nil, err
	}
	s := scenarios[c.Scenario]
	switch {
	case s.file != "" && c.File == "":
		return c, nil, fmt.Errorf("%s needs a file: %s", c.Scenario, s.file)
	case s.file == "" && c.File != "":
		return c, nil, fmt.Errorf("%s takes no file, but was given %q", c.Scenario, c.File)
	case !s.ships && (c.Avoid || c.NoRoutes):
		return c, nil, fmt.Errorf("avoid and no-routes are for fleet, not for %s", c.Scenario)
	case !s.mapped && c.Map != "":
		return c, nil, fmt.Errorf("map is for battle, fleet and war, not for %s", c.Scenario)
	case s.builds == nil && c.Patched:
		return c, nil, fmt.Errorf("patched is for crowd and hotspot, not for %s", c.Scenario)
	case s.file == "" && c.Reading != track.Options{Encoding: c.Reading.Encoding}:
		return c, nil, fmt.Errorf("the flags for columns, frames and dates are for tracks, not for %s", c.Scenario)
	}
	c.Entities, c.Clients, c.Seconds = cmp.Or(c.Entities, s.entities), cmp.Or(c.Clients, s.clients), cmp.Or(c.Seconds, s.seconds)
	if err := cmp.Or(
		between("entities", c.Entities, 1, 2_000_000),
		between("clients", c.Clients, 1, 10_000),
		between("seconds", c.Seconds, 0.05, 3600),
		between("budget", c.Budget, 0, 1<<30),
		between("workers", c.Workers, 0, 1024),
		c.Reading.Check(),
	); err != nil {
		return c, nil, err
	}
	if seen := min(c.Entities, cmp.Or(s.seen, int(s.seenShare*float64(c.Entities)), c.Entities)); seen > maxCopies/c.Clients {
		return c, nil, fmt.Errorf("%d clients would hold %d entities each, but one run has room for %d in all", c.Clients, seen, maxCopies)
	}
	return c, s, nil
}

func oneOf(name, value string, known []string) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, but must be one of: %s", name, value, strings.Join(known, ", "))
}

func between[T int | float64](name string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %v, but must be between %v and %v", name, value, least, most)
}
