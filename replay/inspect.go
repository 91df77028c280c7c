package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
	"github.com/dunlin-net/dunlin/server"
)

// Report describes a file. Each call of Inspect makes a new one, the caller's own. Its text comes from the file.
type Report struct {
	Version int
	// View is "match" or "player".
	View string
	// Recorded is when the recording began, by the server's wall clock, and Start the server's time then.
	Recorded      time.Time
	Start, Length time.Duration
	TickRate      int
	// Schema is the description that docs/reference/wire-values.md defines.
	Schema json.RawMessage
	// Cut says that the file was never finished. Damage lists 100 places at most.
	Cut    bool
	Damage []Damage

	Keyframes, MostEntities int
	// Size is the file's, in bytes. The others are its parts, compressed; they leave out what is no whole block.
	Size, HeaderBytes, FrameBytes, KeyframeBytes int64
	// Shares divide up the frames as they are before compression, largest first. Keyframes are not among them.
	Shares []server.Share
}

// Inspect reads and checks all of a file.
func Inspect(ctx context.Context, path string) (*Report, error) {
	r, file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	report, err := inspect(ctx, r)
	return report, errors.Join(err, file.Close())
}

func inspect(ctx context.Context, r *reader) (*Report, error) {
	f := r.file
	report := &Report{
		Version: f.Version, View: r.header.View, Recorded: r.header.Recorded,
		Start: r.format.Time(r.first), Length: r.format.Time(r.last - r.first),
		TickRate: r.format.TickRate, Schema: r.format.Types.Describe(), Cut: !f.Ended, Keyframes: len(f.Starts) - 1,
		Size: f.Size, HeaderBytes: f.Bytes[reel.Header] + f.Bytes[reel.End], FrameBytes: f.Bytes[reel.Frames], KeyframeBytes: f.Bytes[reel.Keyframe],
	}
	tally := wire.NewTally(r.format)
	r.observe = func(frame []byte) {
		origin := r.scene.Origin()
		tally.SetTempo(r.scene.Tempo())
		_ = tally.Add(frame, r.scene.Tick, &origin) // the scene finds the same fault
		report.MostEntities = max(report.MostEntities, r.scene.Held)
	}
	for i, start := range f.Starts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.advance(start.Next - 1)
		_, _, err := r.load(i)
		r.note(err)
	}
	r.advance(f.Next)
	report.MostEntities, report.Damage = max(report.MostEntities, r.scene.Held), r.damage()
	slices.SortFunc(report.Damage, func(a, b Damage) int { return cmp.Compare(a.Offset, b.Offset) })
	tally.Each(func(kind, typ, field string, bits int64) {
		if bits != 0 {
			report.Shares = append(report.Shares, server.Share{Kind: kind, Type: typ, Field: field, Bytes: float64(bits) / 8})
		}
	})
	slices.SortStableFunc(report.Shares, func(a, b server.Share) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return report, nil
}
