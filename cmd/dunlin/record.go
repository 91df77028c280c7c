package main

import (
	"context"
	"errors"
	"os"

	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/server"
)

// recordedServing is serving for a world that can be recorded.
type recordedServing struct {
	Record string `placeholder:"FILE" help:"Write a replay of the match to a file, which must not exist."`
	serving
}

// serveRecorded is serve for a site whose world is that of a server.
func (f *recordedServing) serveRecorded(ctx context.Context, to console, world *server.Server, s site) error {
	if f.Record == "" {
		return f.serve(ctx, to, s)
	}
	recorder, err := replay.Record(world, f.Record, nil)
	if err != nil {
		return errors.Join(err, world.Close())
	}
	listened := false
	s.listening = func() { listened = true }
	if err = errors.Join(f.serve(ctx, to, s), recorder.Close()); !listened {
		// There was no match, and the file would be in the way of the next try.
		err = errors.Join(err, os.Remove(f.Record))
	}
	return err
}
