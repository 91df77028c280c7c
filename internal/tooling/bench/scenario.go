// Package bench runs scenarios through the real server and client, over the simulated
// link and on a virtual clock, and measures them. docs/reference/cli.md gives each figure's method.
//
// A scenario is one file and one line in the table below. It only plays its game.
package bench

import (
	"maps"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

var scenarios = map[string]*scenario{
	"battle":  &battle,
	"city":    &city,
	"crowd":   &crowd,
	"fleet":   &fleet,
	"horde":   &horde,
	"hotspot": &hotspot,
	"rocks":   &rocks,
	"tracks":  &tracks,
	"war":     &war,
}

// Scenarios returns the names of the scenarios, sorted.
func Scenarios() []string { return slices.Sorted(maps.Keys(scenarios)) }

type scenario struct {
	// entities, clients and seconds are the defaults.
	entities, clients int
	seconds           float64
	// seen is about the most entities that one client holds. Zero means all.
	seen int
	// seenShare, if set, is the mean share of them that one holds.
	seenShare float64
	// file says what its input is, if it needs one.
	file string
	// ships says that it takes Config's Avoid and NoRoutes, and mapped that it takes its Map.
	ships, mapped bool

	schema *schema.Schema
	// builds are the schemas that clients take in turn for Config's Patched, if it has any.
	builds []*schema.Schema
	// options are the server's. The runner sets those that Config has, and the tick rate if it is zero.
	options server.Options
	start   func(s *server.Server, c Config) (*game, error)
}

// game is a scenario under way.
type game struct {
	// step simulates one tick, before the server's. The world rests while it is not called.
	step func(t ecs.Time)
	// view returns a client's view as of the last step.
	view func(client int) server.View
	// notes says how the scenario's file was read.
	notes []string
	// systems, if set, are those that step runs.
	systems *ecs.Schedule
	// census, if set, is told of each timed tick.
	census *census
	// rotates says that all its entities have a motion.Rotation, whose error is to be measured.
	rotates bool
	// coasting is how long entities go on once step is no longer called.
	coasting time.Duration
	// course, if set, is asked once for each entity. Otherwise they go straight from tick to tick.
	course func(e ecs.Entity) course
}

// course returns where an entity truly is at a time, and whether it exists then.
type course func(time float64) (at geom.Vec3, exists bool)
