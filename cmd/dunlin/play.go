package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"

	"github.com/dunlin-net/dunlin/cmd/dunlin/viewer"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/formats/track"
	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

// recordedID is an entity's id as its recording spells it. The length is the most that a recording allows.
type recordedID struct {
	Text string `net:"len=256"`
}

var playSchema = schema.Must(schema.Component[recordedID]().Named("RecordedID"))

// The range of --speed. At the most, a year takes half a minute.
const (
	minPlaySpeed = 0.01
	maxPlaySpeed = 1e6
)

type playCommand struct {
	File  string  `arg:"" help:"A table of times, ids and positions, in metres or in degrees."`
	Loop  bool    `help:"Start again after the last row."`
	Speed float64 `default:"1" placeholder:"N" help:"Play so many times as fast; ${default} by default."`
	recordingFlags
	worldServing
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (p *playCommand) AfterApply() error {
	if !(p.Speed >= minPlaySpeed && p.Speed <= maxPlaySpeed) {
		return fmt.Errorf("--speed is %g, but must be from %g to %.0f", p.Speed, minPlaySpeed, maxPlaySpeed)
	}
	_, err := p.options()
	return cmp.Or(err, p.check())
}

// load reads the recording, at the speed at which it is to be played.
func (p *playCommand) load(to console) (*track.Recording, error) {
	options, err := p.options()
	if err != nil {
		return nil, err
	}
	recording, err := track.Load(p.File, options)
	if err != nil {
		if playback, notReplay := replay.Open(p.File, &replay.PlayOptions{Logger: slog.New(slog.DiscardHandler)}); notReplay == nil {
			err = errors.Join(fmt.Errorf("%s is a replay, and not a table of positions: use dunlin replay", p.File), playback.Close())
		}
		return nil, err
	}
	printNotes(to, p.File, recording.Notes)
	const day = 24 * 60 * 60
	if p.Speed == 1 && recording.Duration > day {
		to.Note("%s: it lasts %.1f days; --speed %.0f plays it in ten minutes", p.File, recording.Duration/day, min(recording.Duration/600, maxPlaySpeed))
	}
	recording.SpeedUp(p.Speed)
	return recording, nil
}

func (p *playCommand) Run(ctx context.Context, to console) error {
	recording, err := p.load(to)
	if err != nil {
		return err
	}
	s, err := server.New(playSchema, &server.Options{Logger: p.Logger(to)})
	if err != nil {
		return err
	}
	if err := p.stage(s, recording, to); err != nil {
		return errors.Join(err, s.Close())
	}
	low, high := recording.Frame()
	return p.serveWorld(ctx, to, s, site{world: s, page: viewer.Page(viewer.Recording{
		Name: filepath.Base(p.File), Min: low, Max: high, Duration: recording.Duration, Loop: p.Loop,
	})})
}

// stage has a server act out a recording, and show all of it to everyone.
func (p *playCommand) stage(s *server.Server, recording *track.Recording, to console) error {
	recorded, err := s.Define("recorded", motion.Position{}, motion.FaceVelocity{}, recordedID{})
	if err != nil {
		return err
	}
	s.OnJoin(func(player *server.Player) error {
		player.See(server.View{Center: recording.Min.Lerp(recording.Max, 0.5).XY(), Radius: math.Inf(1)})
		return nil
	})
	playback := &bench.Playback{
		World: s.World(), Recording: recording, Loop: p.Loop,
		Spawn: func(t *track.Track, _ float64) ecs.Entity { return s.World().Spawn(recorded, recordedID{t.ID}) },
	}
	return s.Systems().Add(ecs.System{Name: "playback", Run: func(t ecs.Time) {
		if playback.Ended() {
			return
		}
		if playback.Step(t); playback.Ended() {
			p.endReplay()
			to.Note("the recording ended after %g s, and the world is now empty; --loop repeats it", recording.Duration)
		}
	}})
}
