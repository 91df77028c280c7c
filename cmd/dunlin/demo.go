package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/dunlin-net/dunlin/cmd/dunlin/game"
	"github.com/dunlin-net/dunlin/nav/mapfile"
	"github.com/dunlin-net/dunlin/web"
)

type demoCommand struct {
	Listen   string   `default:"localhost:8080" placeholder:"HOST:PORT" help:"Where to listen; ${default} by default. Port 0 picks a free one."`
	Entities int      `default:"100000" placeholder:"N" help:"How many ships and birds; ${default} by default."`
	Map      string   `placeholder:"FILE" help:"A level in place of the generated islands: .map, .tmx, .tmj, .png or .obj."`
	Blocked  []string `placeholder:"LAYER" sep:"none" help:"The layer of a Tiled map that is land. Repeat it for several."`
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (d *demoCommand) AfterApply() error {
	switch {
	case d.Entities < game.MinEntities || d.Entities > game.MaxEntities:
		return fmt.Errorf("--entities is %d; it must be from %d to %d", d.Entities, game.MinEntities, game.MaxEntities)
	case d.Map == "" && len(d.Blocked) > 0:
		return errors.New("--blocked needs --map")
	}
	return checkAddress(d.Listen)
}

func (d *demoCommand) Run(ctx context.Context, to console) (err error) {
	options := game.Options{Entities: d.Entities, Logger: slog.New(slog.NewTextHandler(to.log, nil))}
	if d.Map != "" {
		if options.Level, err = mapfile.Load(d.Map, &mapfile.Options{Blocked: d.Blocked}); err != nil {
			return err
		}
	}
	match, err := game.New(options)
	if err != nil {
		return err
	}
	listener, err := web.Listen(d.Listen, game.Page(), nil)
	if err != nil {
		return err
	}
	const greeting = "listening on %s\nopen http://%[1]s in a browser, and in a second tab for the other fleet\n"
	if _, err := fmt.Fprintf(to.out, greeting, listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	return match.Serve(ctx, listener)
}
