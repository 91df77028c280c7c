// Package cli is what the programs dunlin and dunlin-gateway share: their manners, and the flags for listening and for NATS.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

// The exit statuses.
const (
	Done = iota
	Failed
	Usage
)

// Console is where a program writes: results to Out, and everything else to Log.
type Console struct {
	Name     string
	Out, Log io.Writer
}

// Note writes one line to the log. If that fails, there is nowhere left to say so.
func (c Console) Note(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Log, c.Name+":", strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; "))
}

// Main exits with the status of run, whose context ends on a signal.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // a second signal kills
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error from Write
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Run carries out a command line by a grammar of kong's until it is done or ctx is, and returns the exit status.
func Run(ctx context.Context, to Console, args []string, grammar any, options ...kong.Option) int {
	answered := false // by --help or --version
	parser := kong.Must(grammar, append(options,
		kong.Name(to.Name), kong.Vars{"version": to.Name + " " + release.Version},
		kong.Writers(to.Out, to.Log), kong.Exit(func(int) { answered = true }), kong.WithHyphenPrefixedParameters(true),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(to),
	)...)
	command, err := parser.Parse(args)
	switch {
	case answered:
		return Done
	case err != nil && len(args) == 0:
		parser.Stdout = to.Log
		_, _ = parser.Parse([]string{"--help"})
		return Usage
	case err != nil:
		name := to.Name
		if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil && wrong.Context.Selected() != nil {
			name = wrong.Context.Selected().FullPath()
		}
		to.Note("%v (see %s --help)", err, name)
		return Usage
	}
	if err := command.Run(); err != nil {
		to.Note("%v", err)
		return Failed
	}
	return Done
}
