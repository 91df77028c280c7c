package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/dunlin-net/dunlin/cmd/dunlin/viewer"
	"github.com/dunlin-net/dunlin/replay"
)

type replayCommand struct {
	File  string        `arg:"" help:"A file that a game or --record has written."`
	From  time.Duration `placeholder:"DURATION" help:"Where to begin, such as 1m30s."`
	Speed float64       `default:"1" placeholder:"N" help:"How fast to begin, from 0.0625 to 16; ${default} by default."`
	Loop  bool          `help:"Start again at the end."`
	gatewayServing
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (r *replayCommand) AfterApply() error {
	switch {
	case !(r.Speed >= replay.MinSpeed && r.Speed <= replay.MaxSpeed):
		return fmt.Errorf("--speed is %g, but must be from %g to %d", r.Speed, replay.MinSpeed, replay.MaxSpeed)
	case r.From < 0:
		return fmt.Errorf("--from is %v, but must not be negative", r.From)
	}
	return r.check()
}

func (r *replayCommand) Run(ctx context.Context, to console) (err error) {
	playback, err := replay.Open(r.File, &replay.PlayOptions{Loop: r.Loop, Logger: r.Logger(to)})
	if err != nil {
		return errors.New(printable(err.Error()))
	}
	defer func() { err = errors.Join(err, playback.Close()) }()
	if length := playback.Status().Length; r.From > length {
		return fmt.Errorf("--from is %v, but the replay is only %v long", r.From, length)
	}
	if r.From > 0 {
		playback.SeekTo(r.From)
	}
	if err := playback.SetSpeed(r.Speed); err != nil {
		return err
	}
	if err := r.listenForGateways(to, playback.Server()); err != nil {
		return err
	}
	page := http.NewServeMux()
	page.Handle("/", viewer.Page(viewer.Recording{Name: filepath.Base(r.File), Replay: true}))
	page.Handle("/replay", playback)
	return r.serve(ctx, to, site{world: playback, page: page})
}
