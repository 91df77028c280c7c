// Command dunlin serves recordings, watches servers, runs benchmarks and finds paths. docs/cli.md is its manual.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/dunlin-net/dunlin/internal/bench"
)

const (
	exitDone = iota
	exitFailed
	exitUsage
)

type commands struct {
	Demo    demoCommand    `cmd:"" help:"Serve a strategy game among 100,000 entities, to play in a browser."`
	Play    playCommand    `cmd:"" help:"Serve a recording in real time."`
	Replay  replayCommand  `cmd:"" help:"Serve the replay of a match, with pause, speed and seek."`
	Inspect inspectCommand `cmd:"" help:"Show a replay's schema and state, and where its bytes go."`
	Watch   watchCommand   `cmd:"" help:"Print what a client would draw, as CSV."`
	Bots    botsCommand    `cmd:"" help:"Load a server with real clients."`
	Bench   benchCommand   `cmd:"" help:"Measure a scenario over a simulated link."`
	Path    pathCommand    `cmd:"" help:"Find shortest paths on a level."`
	Gen     genCommand     `cmd:"" help:"Write optional types for a game's schema."`
}

// console is where a command writes: results to out, and everything else to log.
type console struct{ out, log io.Writer }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // a second signal kills
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error from Write
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run carries out a command line until it is done or ctx is, and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	helped := false
	parser := kong.Must(new(commands),
		kong.Name("dunlin"), kong.Description("Dunlin shows many moving entities to many players."),
		kong.Vars{"scenarios": strings.Join(bench.Scenarios(), ", ")},
		kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }), kong.WithHyphenPrefixedParameters(true),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(console{stdout, stderr}),
	)
	command, err := parser.Parse(args)
	switch {
	case helped:
		return exitDone
	case err != nil:
		note(stderr, "%v (see dunlin --help)", err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		note(stderr, "%v", err)
		return exitFailed
	}
	return exitDone
}

// note writes one line. If that fails, there is nowhere left to say so.
func note(log io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(log, "dunlin:", strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; "))
}
