package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"syscall"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/schema"
)

const (
	frameRate = 60
	// joinWait is how long watch waits for a whole view, which a busy server may never send.
	joinWait = 5 * time.Second
)

type watchCommand struct {
	Address string         `arg:"" help:"HOST:PORT, or a ws:// or wss:// URL."`
	For     *time.Duration `placeholder:"DURATION" help:"How long to watch, such as 10s. The default is until the server stops."`

	dialingFlags
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (w *watchCommand) AfterApply() error {
	if w.For != nil && *w.For <= 0 {
		return fmt.Errorf("--for is %v, but must be positive", *w.For)
	}
	return checkServer(w.Address)
}

func (w *watchCommand) Run(ctx context.Context, to console) error {
	err := w.watch(ctx, playSchema, to.Out)
	if endedBy(err, client.Mismatch) {
		err = w.watch(ctx, nil, to.Out)
	}
	if errors.Is(err, context.Canceled) || closedPipe(err) || w.For == nil && endedBy(err, client.Shutdown) {
		return nil
	}
	return err
}

func (w *watchCommand) watch(ctx context.Context, declared *schema.Schema, out io.Writer) error {
	joining := w.joining()
	c, err := client.New(declared, w.dialer(w.Address), &joining)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := join(ctx, c); err != nil {
		return err
	}
	if _, err := io.WriteString(out, csvHeader); err != nil {
		return err
	}
	frames, rows := time.NewTicker(time.Second/frameRate), newPrinter(c)
	defer frames.Stop()
	for start := time.Now(); ; {
		if _, err := out.Write(rows.frame()); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-frames.C:
		}
		now := time.Now()
		if w.For != nil && now.Sub(start) >= *w.For {
			break
		}
		if err := c.Update(now); err != nil {
			return err
		}
	}
	if !c.Connected() {
		return errors.New("the connection was lost, and the last rows are guesses")
	}
	return nil
}

// join waits until there is something to draw. The client itself gives up on a silent server.
func join(ctx context.Context, c *client.Client) error {
	for {
		limited, cancel := context.WithTimeout(ctx, joinWait)
		err := c.Connect(limited)
		expired := errors.Is(limited.Err(), context.DeadlineExceeded) && errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
		cancel()
		switch {
		case !expired:
			return err
		case c.Connected():
			return nil
		}
	}
}

func endedBy(err error, cause client.Cause) bool {
	ended, ok := errors.AsType[*client.Ended](err)
	return ok && ended.Cause == cause
}

// closedPipe reports whether writing failed because the reader has left, as head does.
func closedPipe(err error) bool {
	if _, network := errors.AsType[*client.Ended](err); network {
		return false
	}
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
