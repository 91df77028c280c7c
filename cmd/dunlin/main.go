// Command dunlin starts games, serves the demo and recordings, watches and loads servers, runs
// benchmarks and finds paths. docs/reference/cli.md is its manual.
package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Demo    demoCommand    `cmd:"" help:"Serve a strategy game among 100,000 entities, to play in a browser."`
	New     newCommand     `cmd:"" help:"Start a game of your own: a server, a page and a test."`
	Play    playCommand    `cmd:"" help:"Serve a recording in real time."`
	Replay  replayCommand  `cmd:"" help:"Serve the replay of a match, with pause, speed and seek."`
	Inspect inspectCommand `cmd:"" help:"Show a replay's schema and state, and where its bytes go."`
	Watch   watchCommand   `cmd:"" help:"Print what a client would draw, as CSV."`
	Bots    botsCommand    `cmd:"" help:"Load a server with real clients."`
	Bench   benchCommand   `cmd:"" help:"Measure a scenario over a simulated link."`
	Path    pathCommand    `cmd:"" help:"Find shortest paths on a level."`
	Gen     genCommand     `cmd:"" help:"Write optional types for a game's schema, or compare two schemas."`
}

type console = cli.Console

func main() { cli.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	grammar := new(commands)
	status := cli.Run(ctx, console{Name: "dunlin", Out: stdout, Log: stderr}, args, grammar,
		kong.Description("Dunlin shows many moving entities to many players."), kong.Vars{"scenarios": strings.Join(bench.Scenarios(), ", ")})
	if grammar.Gen.Check.undecided {
		return cli.Usage
	}
	return status
}
