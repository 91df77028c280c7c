package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

type benchCommand struct {
	Scenario string `arg:"" help:"One of: ${scenarios}."`
	File     string `arg:"" optional:"" help:"The recording, for tracks."`

	Entities  *int     `placeholder:"N" help:"How many entities. The default is the scenario's."`
	Clients   *int     `placeholder:"N" help:"How many clients. The default is the scenario's."`
	Seconds   *float64 `placeholder:"N" help:"Virtual seconds to measure after the warm-up. The default is the scenario's."`
	Seed      uint64   `default:"1" placeholder:"N" help:"Decides every chance event; ${default} by default."`
	Net       string   `default:"perfect" placeholder:"LINK" help:"The link: perfect, bad or tcp; ${default} by default."`
	Bands     bool     `help:"Use three levels of detail in place of one."`
	Budget    int      `placeholder:"BYTES_PER_S" help:"Limit what each client is sent."`
	Smoothing string   `default:"extrapolate" placeholder:"STYLE" help:"How clients draw motion: extrapolate, offset, blend, buffer or none; ${default} by default."`
	Workers   int      `placeholder:"N" help:"The server's threads. The default is one per core."`
	Map       string   `placeholder:"FILE" help:"The level, for fleet and war, or the walls that block sight in battle."`
	Avoid     bool     `help:"Keep the ships of fleet apart."`
	NoRoutes  bool     `help:"Send the motion of fleet by dead reckoning alone."`
	Patched   bool     `help:"Give the clients of crowd or hotspot three schemas: the server's, an older and a newer."`
	Breakdown bool     `help:"Add bytes by component and field, and time by stage and system. Counting them adds to the CPU figures."`
	Profile   string   `placeholder:"FILE" help:"Write a CPU profile of the timed ticks, for go tool pprof."`
	JSON      bool     `help:"Print one JSON object in place of a table."`

	recordingFlags
}

func (b *benchCommand) config() (bench.Config, error) {
	reading, err := b.options()
	if err != nil {
		return bench.Config{}, err
	}
	c := bench.Config{
		Scenario: b.Scenario, File: b.File, Reading: reading, Seed: b.Seed, Net: b.Net,
		Bands: b.Bands, Budget: b.Budget, Smoothing: b.Smoothing, Workers: b.Workers,
		Map: b.Map, Avoid: b.Avoid, NoRoutes: b.NoRoutes, Patched: b.Patched, Breakdown: b.Breakdown,
	}
	err = cmp.Or(given("entities", b.Entities, &c.Entities), given("clients", b.Clients, &c.Clients), given("seconds", b.Seconds, &c.Seconds))
	return c, cmp.Or(err, c.Check())
}

// given copies a flag that was set. It refuses 0, which a Config would take for the default.
func given[T int | float64](name string, flag, to *T) error {
	if flag == nil {
		return nil
	}
	if *to = *flag; *to == 0 {
		return fmt.Errorf("%s is 0, but must be positive", name)
	}
	return nil
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (b *benchCommand) AfterApply() error {
	if sameFile(b.Profile, b.File) || sameFile(b.Profile, b.Map) {
		return fmt.Errorf("--profile would overwrite the input %s", b.Profile)
	}
	_, err := b.config()
	return err
}

func (b *benchCommand) Run(ctx context.Context, to console) (err error) {
	config, err := b.config()
	if err != nil {
		return err
	}
	if b.Profile != "" {
		var file *os.File
		if file, err = os.Create(b.Profile); err != nil {
			return err
		}
		config.Profile = file
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	result, err := bench.Run(ctx, config)
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted before there were figures")
	case err != nil:
		return err
	}
	printNotes(to, b.File, result.Notes)
	if b.JSON {
		return json.NewEncoder(to.Out).Encode(result)
	}
	_, err = io.WriteString(to.Out, result.Table())
	return err
}
