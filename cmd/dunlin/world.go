package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/server"
)

// gatewayServing is serving, and through gateways too if that is asked for.
type gatewayServing struct {
	serving
	NATS  cli.NATS `embed:""`
	Match string   `placeholder:"NAME" help:"The name by which clients of gateways ask for this world; none by default."`
}

func (f *gatewayServing) check() error {
	if f.Match != "" && f.NATS.URL == "" {
		return errors.New("--match needs --nats")
	}
	return cmp.Or(f.NATS.Check(), f.serving.check())
}

// listenForGateways closes the server if it fails.
func (f *gatewayServing) listenForGateways(to console, s *server.Server) error {
	if f.NATS.URL == "" {
		return nil
	}
	gateways, err := cluster.Listen(f.NATS.URL, &cluster.Options{Match: f.Match, NATS: f.NATS.Options(), Logger: f.Logger(to)})
	if err != nil {
		return errors.Join(err, s.Close())
	}
	s.Listen(gateways)
	return nil
}

// worldServing is serving for a live world, which can be recorded.
type worldServing struct {
	Record string `placeholder:"FILE" help:"Write a replay of the match to a file, which must not exist."`
	gatewayServing
	recorder *replay.Recorder
}

// endReplay finishes the file, if one is being written, when all that is left to record is an empty world.
func (f *worldServing) endReplay() {
	if f.recorder != nil {
		f.recorder.Stop()
	}
}

// serveWorld is serve for a site whose world is that of a server.
func (f *worldServing) serveWorld(ctx context.Context, to console, world *server.Server, s site) error {
	if err := f.listenForGateways(to, world); err != nil {
		return err
	}
	if f.Record == "" {
		return f.serve(ctx, to, s)
	}
	recorder, err := replay.Record(world, f.Record, nil)
	if err != nil {
		return errors.Join(err, world.Close())
	}
	f.recorder = recorder
	listened := false
	s.listening = func() { listened = true }
	if err = errors.Join(f.serve(ctx, to, s), recorder.Close()); !listened {
		// There was no match, and the file would be in the way of the next try.
		err = errors.Join(err, os.Remove(f.Record))
	}
	return err
}
