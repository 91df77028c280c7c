package wire

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/schema"
)

// exampleFrames returns those of the example in docs/reference/wire-frames.md.
func exampleFrames(t *testing.T) (out frames) {
	type (
		Boom   struct{ N uint8 }
		Health struct{ HP uint8 }
	)
	f, err := NewFormat(setOf(t, schema.Event[Boom](), schema.Component[Health]()), 20, []float64{0.1})
	equal(t, err, nil)
	const netID, handle = 1_234_567, 1
	var (
		w      RecordWriter
		origin Origin
		data   bitio.Writer
	)
	previous := int64(-1)
	write := func(tick int64, records func()) {
		data.Reset()
		w.Begin(f, &origin, tick)
		records()
		w.NumberEnters(func(int) uint32 { return handle })
		fw := FrameWriter{Limit: 1024}
		fw.Begin(&out, tick, previous)
		w.Flush(&fw)
		fw.End(true)
		previous = tick
	}
	health := func(hp byte) Entry { return Entry{Op: Set, Body: bitio.Span{Data: []byte{hp}, To: 8}} }
	share := func(run Run, subject uint32) {
		item := NewItem(subject, &data, 0)
		w.Share(run, subject, &item)
	}
	bird := Whole{Mode: Mode{Placed: true}, Leg: Leg{Tick: 1, Pos: [3]int64{30_000, 40_000}}}
	correct := func(tick int64, c Correction, want Leg) {
		equal(t, f.Correct(&bird, &c, tick), nil)
		equal(t, bird.Leg, want)
		write(tick, func() {
			c.Write(&data)
			share(Corrections, handle)
		})
	}

	write(1, func() {
		w.MoveOrigin(Origin{Reach: 19})
		w.BeginTemplate(0, "bird", false)
		w.Part(health(100))
		w.End()
		w.BeginEnter(netID, 0, &bird)
		w.End()
	})
	correct(3, Correction{Pace: Erratic, Pos: [3]int64{2}, Vel: [3]int64{16}}, Leg{Tick: 3, Pos: [3]int64{31_024, 40_000}, Vel: [3]int32{1008}})
	write(8, func() { w.Entry(handle, health(93)) })
	write(9, func() {
		WriteMessage(&data, f.Types, 0, unsafe.Pointer(&Boom{7}), nil)
		share(Events, 0)
	})
	nudge := NudgeOf(2, 1)
	c, item := nudge.Correction(), nudge.Item(handle)
	equal(t, f.Correct(&bird, &c, 12), nil)
	equal(t, bird.Leg, Leg{Tick: 12, Pos: [3]int64{40_096, 40_768}, Vel: [3]int32{1008, 64}})
	write(12, func() { w.Share(Nudges, handle, &item) })
	correct(14, Correction{Pace: Rest, Pos: [3]int64{-11, 1}}, Leg{Tick: 14, Pos: [3]int64{41_000, 41_000}})
	write(40, func() { w.Death(handle) })
	return out
}

func TestTheManualsFramesAreTheWriters(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/wire-frames.md")
	equal(t, err, nil)
	for _, frame := range exampleFrames(t) {
		if text := fmt.Sprintf("% x", frame); !strings.Contains(string(page), text) {
			t.Errorf("the manual lacks %s", text)
		}
	}
}
