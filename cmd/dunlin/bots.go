package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/internal/tooling/bots"
)

const maxBots = 20_000

type botsCommand struct {
	Address string        `arg:"" help:"HOST:PORT, or a ws:// or wss:// URL, of a server that is yours to load."`
	Count   int           `default:"100" placeholder:"N" help:"How many bots; ${default} by default."`
	For     time.Duration `default:"30s" placeholder:"DURATION" help:"How long to go on once all have started; ${default} by default."`
	Rate    float64       `default:"100" placeholder:"N" help:"How many start in a second; ${default} by default."`
	Speed   float64       `default:"5" placeholder:"N" help:"How fast the cameras move, in the game's units per second; ${default} by default. 0 leaves the view to the server."`
	Seed    uint64        `default:"1" placeholder:"N" help:"Decides where the cameras go; ${default} by default."`
	Payload string        `placeholder:"TEXT" help:"What each sends to the game with its request to join."`
	JSON    bool          `help:"Print one JSON object in place of the summary."`
	dialingFlags
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (b *botsCommand) AfterApply() error {
	switch {
	case b.Count < 1 || b.Count > maxBots:
		return fmt.Errorf("--count is %d, but must be from 1 to %d", b.Count, maxBots)
	case b.For <= 0 || b.For > 1000*time.Hour:
		return fmt.Errorf("--for is %v, but must be positive, and at most 1000h", b.For)
	case !(b.Rate >= 0.01 && b.Rate <= maxBots):
		return fmt.Errorf("--rate is %g, but must be from 0.01 to %d", b.Rate, maxBots)
	case !(b.Speed >= 0 && b.Speed <= 1e12):
		return fmt.Errorf("--speed is %g, but must be from 0 to 1e12", b.Speed)
	}
	return checkServer(b.Address)
}

func (b *botsCommand) Run(ctx context.Context, to console) error {
	joining, end := b.joining(), "\n"
	if joining.Payload = []byte(b.Payload); isTerminal(to.Log) {
		end = "\x1b[K\r"
		defer func() { _, _ = io.WriteString(to.Log, "\x1b[K") }()
	}
	var last bots.Report
	r, err := bots.Run(ctx, bots.Options{
		Dialer: b.dialer(b.Address), Client: joining, Count: b.Count, Rate: b.Rate, Span: b.For, Speed: b.Speed, Seed: b.Seed,
		Progress: func(r bots.Report) {
			_, _ = fmt.Fprintf(to.Log, "%4.0f s  %d of %d connected, %d ended  %.0f entities each  %.2f MB/s%s",
				r.Seconds, r.Connected, b.Count, ended(r), r.Entities, float64(r.Bytes-last.Bytes)/(r.Seconds-last.Seconds)/1e6, end)
			last = r
		},
	})
	if err != nil {
		return err
	}
	if b.JSON {
		err = json.NewEncoder(to.Out).Encode(r)
	} else if _, err = io.WriteString(to.Log, strings.Trim(end, "\n")); err == nil {
		_, err = io.WriteString(to.Out, summary(r))
	}
	if r.Busy > 0.9 {
		to.Note("the bots were short of processor time, so the load was less than asked for")
	}
	switch {
	case ended(r) > 0:
		err = errors.Join(err, fmt.Errorf("%d of %d bots lost their session, the first with: %s", ended(r), r.Started, r.FirstEnd))
	case r.Joined < r.Started && ctx.Err() == nil:
		err = errors.Join(err, fmt.Errorf("%d of %d bots never had their whole view", r.Started-r.Joined, r.Started))
	case r.Connected < r.Joined:
		err = errors.Join(err, fmt.Errorf("%d of %d bots were without a connection at the end", r.Started-r.Connected, r.Started))
	}
	return err
}

func ended(r bots.Report) (n int) {
	for _, count := range r.Ended {
		n += count
	}
	return n
}

func summary(r bots.Report) string {
	var s strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&s, "%-17s"+format+"\n", append([]any{name}, args...)...)
	}
	row("bots", "%d started, %d joined, %d connected after %.0f s", r.Started, r.Joined, r.Connected, r.Seconds)
	for _, cause := range slices.Sorted(maps.Keys(r.Ended)) {
		row("ended", "%d, %s", r.Ended[cause], cause)
	}
	row("redials", "%d", r.Redials)
	row("time to join", "%.2f s at the median, %.2f s at worst", r.JoinMedian, r.JoinWorst)
	row("entities", "%.0f for each bot", r.Entities)
	row("received", "%.1f MB, or %.2f kB/s for each bot", float64(r.Bytes)/1e6, r.BytesPerBot/1e3)
	row("longest silence", "%.2f s", r.Silence)
	row("tester busy", "%.0f%%", 100*r.Busy)
	return s.String()
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
