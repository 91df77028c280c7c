package wire

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// record is a test's item. Its bits are its size, then so many bits that follow from its id.
type record struct {
	run  Run
	id   uint32
	size int
}

func (r record) bit(i int) bool { return (r.id+uint32(i*i))%3 == 0 }

func writeTick(limit int, tick, previous int64, complete bool, runs ...[]record) frames {
	var out frames
	var data bitio.Writer
	fw := FrameWriter{Limit: limit}
	fw.Begin(&out, tick, previous)
	for _, run := range runs {
		var items []Item
		for _, r := range run {
			from := data.Len()
			data.Uint(uint64(r.size), 0)
			for i := range r.size {
				data.Bool(r.bit(i))
			}
			items = append(items, NewItem(r.id, &data, from))
		}
		fw.Add(run[0].run, items)
	}
	fw.End(complete)
	return out
}

func readFrame(t failer, frame []byte, near int64) (h Header, records []record) {
	var fr FrameReader
	h = fr.Open(frame, near)
	for fr.Next() {
		r := record{fr.Run, fr.Subject, int(fr.Uint(0))}
		for i := range r.size {
			if fr.Bool() != r.bit(i) {
				t.Fatalf("bit %d of %+v is wrong", i, r)
			}
		}
		records = append(records, r)
	}
	equal(t, fr.Err(), nil)
	return h, records
}

func drawRun(t *rapid.T) []record {
	run := Run(rapid.IntRange(int(Corrections), int(RunCount)-1).Draw(t, "run"))
	records := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) record {
		return record{run, rapid.Uint32Range(0, MaxID).Draw(t, "id"), rapid.IntRange(0, 200).Draw(t, "size")}
	}), 1, 40).Draw(t, "records")
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.id, b.id) })
	return records
}

func TestFramesCutAtEveryLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := rapid.SliceOfN(rapid.Custom(drawRun), 1, 3).Draw(t, "runs")
		tick := rapid.Int64Range(1, MaxSeconds*MaxTickRate).Draw(t, "tick")
		previous := rapid.SampledFrom([]int64{-1, tick - 1}).Draw(t, "previous")
		complete := rapid.Bool().Draw(t, "complete")
		for limit, count := 1, 0; count != 1 && limit < 100; limit++ {
			out := writeTick(limit, tick, previous, complete, runs...)
			var all []record
			for i, frame := range out {
				h, records := readFrame(t, frame, max(previous, 0))
				last := i == len(out)-1
				equal(t, h, Header{Tick: tick, Last: last, Complete: last && complete})
				if len(records) == 0 || len(frame) > limit && len(records) > 1 {
					t.Fatalf("at a limit of %d, a frame has %d bytes and %d records", limit, len(frame), len(records))
				}
				all = append(all, records...)
			}
			if want := slices.Concat(runs...); !slices.Equal(all, want) {
				t.Fatalf("at a limit of %d: got %v, want %v", limit, all, want)
			}
			count = len(out)
		}
	})
}

func TestFramesAreFilledWithTheSmallestRecords(t *testing.T) {
	run := slices.Repeat([]record{{run: Events}}, 20_000)
	out := writeTick(1024, 1, 0, true, run)
	total := 0
	for i, frame := range out {
		if len(frame) > 1024 || i < len(out)-1 && len(frame) < 1016 {
			t.Errorf("frame %d has %d bytes", i, len(frame))
		}
		_, records := readFrame(t, frame, 0)
		total += len(records)
	}
	equal(t, total, len(run))
}

func TestTicksWrap(t *testing.T) {
	for _, previous := range []int64{0, 1<<8 - 10, 1<<16 - 10, 1<<32 - 10, 1<<39 - 10} {
		for _, step := range []int64{0, 1, 9, 10, 11, 1<<8 - 1, 1 << 8, 1 << 16, 100_000} {
			frame := writeTick(1024, previous+step, previous, false)[0]
			h, _ := readFrame(t, frame, previous)
			equal(t, h.Tick, previous+step)
			equal(t, len(frame) == 2, step < 1<<8)
		}
	}
}

func TestBadFrames(t *testing.T) {
	frame := func(fields ...uint64) []byte { // pairs of value and size
		var w bitio.Writer
		for pair := range slices.Chunk(fields, 2) {
			w.Bits(pair[0], int(pair[1]))
		}
		return w.Bytes()
	}
	head := frame(uint64(FrameMessage), 16)
	for _, c := range []struct {
		frame []byte
		want  string
	}{
		{head[:1], "ends too soon"},
		{frame(uint64(FrameMessage)|tempoFlag, 16), "ends too soon"},
		{writeTick(1024, MaxSeconds*MaxTickRate+1, -1, false)[0], "tick out of range"},
		{slices.Concat(head, frame(0, 32)), "unknown run 0"},
		{slices.Concat(head, frame(uint64(RunCount)<<1, 32)), "unknown run"},
		{slices.Concat(head, frame(uint64(Leaves)<<1, 5, 1, 2, 1, 3, 1, 1, 8, 4)), "padding"},
		{slices.Concat(head, frame(uint64(Leaves)<<1, 5, 1, 2, 0b01001000, 9)), "the order 32"},
		{slices.Concat(head, frame(uint64(Leaves)<<1, 5, 3, 2, 1, 3, 1, 1)), "ends too soon"},
		{writeTick(1024, 0, 0, false, []record{{Leaves, MaxID, 0}, {Leaves, MaxID + 1, 0}})[0], "subject out of range"},
	} {
		var fr FrameReader
		for fr.Open(c.frame, 0); fr.Next(); {
			equal(t, fr.Run, Leaves)
		}
		refused(t, fr.Err(), c.want)
	}
}

func TestWritingFramesAllocatesNothing(t *testing.T) {
	var data bitio.Writer
	data.Bits(0, 64)
	items := slices.Repeat([]Item{NewItem(1, &data, 0)}, 1000)
	fw, out := FrameWriter{Limit: 1024}, new(buffer)
	equal(t, testing.AllocsPerRun(10, func() {
		out.Reset()
		fw.Begin(out, 1, 0)
		fw.Add(Entries, items)
		fw.End(true)
	}), 0)
}

type buffer struct{ bytes.Buffer }

func (b *buffer) Write(message []byte) { b.Buffer.Write(message) }
