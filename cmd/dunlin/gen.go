package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

type genCommand struct {
	TS    genTypes       `cmd:"" name:"ts" help:"Write TypeScript types for a game's schema."`
	CS    genCSharp      `cmd:"" name:"cs" help:"Write C# structs for a game's schema."`
	JSON  genDescription `cmd:"" name:"json" help:"Save a game's schema, so that its types can be written without a server."`
	Check genCheck       `cmd:"" help:"Say what clients of an old schema would lose on a server of a new one."`
}

// generator is what the kinds of output share.
type generator struct {
	Source string `arg:"" help:"A running server, as HOST:PORT or a ws:// or wss:// URL; a file that \"gen json\" wrote; or a replay."`
	Out    string `short:"o" placeholder:"FILE" help:"Where to write, in place of standard output."`
	sourceFlags
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (g *generator) AfterApply() error {
	if sameFile(g.Out, g.Source) {
		return fmt.Errorf("--out would overwrite the input %s", g.Out)
	}
	return g.checkSource(g.Source)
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
	schema, err := g.readSchema(ctx, g.Source)
	if err != nil {
		return err
	}
	text, err := render(schema.types)
	if err != nil {
		return err
	}
	if g.Out != "" {
		return os.WriteFile(g.Out, text, 0o666)
	}
	_, err = to.Out.Write(text)
	return err
}
