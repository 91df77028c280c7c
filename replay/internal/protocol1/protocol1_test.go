package protocol1

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
)

// stored returns the format of the released replay, and the frames of its first block.
func stored(f *testing.F) (format *wire.Format, frames [][]byte) {
	must := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	file, err := os.Open("../../testdata/v1.replay")
	must(err)
	defer func() { must(file.Close()) }()
	info, err := file.Stat()
	must(err)
	blocks, err := reel.Open(file, info.Size(), func(fault *reel.Fault) { f.Fatal(fault) })
	must(err)
	var head struct {
		TickRate int
		Scale    float64
		Bands    []wire.Grain
		Schema   json.RawMessage
	}
	must(json.Unmarshal(blocks.Header, &head))
	format, err = wire.Restore(head.TickRate, head.Scale, head.Bands, Description(head.Schema))
	must(err)
	first, err := blocks.At(blocks.Starts[0])
	must(err)
	data, err := blocks.Data(first, nil)
	must(err)
	for len(data) > 0 {
		size, n := binary.Uvarint(data)
		frames, data = append(frames, data[n:][:size]), data[n+int(size):]
	}
	return format, frames
}

// FuzzTranslate checks that what translates is a sound frame, whose entities enter under their old ids.
func FuzzTranslate(f *testing.F) {
	format, frames := stored(f)
	f.Add(frames[0], int16(-1))
	f.Add(frames[len(frames)/2], int16(0))
	f.Fuzz(func(t *testing.T, frame []byte, previous int16) {
		tick := max(-1, int64(previous))
		translated, err := NewFrames(format).Translate(frame, tick, wire.Origin{})
		if err != nil {
			return
		}
		r := wire.RecordReader{Format: format}
		r.Sheet.Side = 1
		for r.Open(translated, tick); r.Next(); {
			if r.Run == wire.Enters && r.NetID != r.Handle {
				t.Fatalf("entity %d enters as %d", r.Handle, r.NetID)
			}
			if r.Run == wire.Events {
				r.SkipFields()
			}
			for r.NextEntry() {
				r.SkipFields()
			}
		}
		if r.Err() != nil {
			t.Fatal(r.Err())
		}
	})
}
