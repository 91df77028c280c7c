package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

type genCommand struct {
	TS   genTypes       `cmd:"" name:"ts" help:"Write TypeScript types for a game's schema."`
	JSON genDescription `cmd:"" name:"json" help:"Save a game's schema, so that its types can be written without a server."`
}

// generator is what the kinds of output share.
type generator struct {
	Source string `arg:"" help:"A running server, as HOST:PORT or a ws:// or wss:// URL; or a file that \"gen json\" wrote."`
	Out    string `short:"o" placeholder:"FILE" help:"Where to write, in place of standard output."`
	dialingFlags
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (g *generator) AfterApply() error {
	switch {
	case isURL(g.Source):
		return checkServer(g.Source)
	case sameFile(g.Out, g.Source):
		return fmt.Errorf("--out would overwrite the input %s", g.Out)
	}
	return nil
}

type (
	genTypes       struct{ generator }
	genDescription struct{ generator }
)

func (g *genTypes) Run(ctx context.Context, to console) error { return g.write(ctx, to, typeScript) }

func (g *genDescription) Run(ctx context.Context, to console) error {
	return g.write(ctx, to, func(types *codec.Set) ([]byte, error) {
		var out bytes.Buffer
		err := json.Indent(&out, types.Describe(), "", "\t")
		return append(out.Bytes(), '\n'), err
	})
}

func (g *generator) write(ctx context.Context, to console, render func(*codec.Set) ([]byte, error)) error {
	description, err := g.read(ctx)
	if err != nil {
		return err
	}
	types, err := codec.Parse(description)
	if err != nil {
		return fmt.Errorf("%s: %w", g.Source, err)
	}
	text, err := render(types)
	if err != nil {
		return err
	}
	if g.Out != "" {
		return os.WriteFile(g.Out, text, 0o666)
	}
	_, err = to.Out.Write(text)
	return err
}

// maxSavedDescription leaves room for the indentation of the longest description.
const maxSavedDescription = 16 * codec.MaxDescription

func (g *generator) read(ctx context.Context) ([]byte, error) {
	if isURL(g.Source) || cli.CheckAddress(g.Source) == nil {
		return fetchDescription(ctx, g.Source, g.dialingFlags)
	}
	file, err := os.Open(g.Source)
	if err != nil {
		return nil, fmt.Errorf("%w; give a file, HOST:PORT or a ws:// URL", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxSavedDescription+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSavedDescription {
		return nil, fmt.Errorf("%s is above the limit of %d MiB", g.Source, maxSavedDescription>>20)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
		return nil, fmt.Errorf("%s is not a schema's JSON: %w", g.Source, err)
	}
	return compact.Bytes(), nil
}
