package wire

import (
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// FrameWriter packs a tick's records into frames, cutting between records so that
// each frame fits a segment if it can. It is not safe to share.
type FrameWriter struct {
	// Limit is the size in bytes that frames keep to. A larger record gets a frame of its own.
	Limit int
	// Tempo, if not nil, is stated in each frame.
	Tempo *Tempo

	w     bitio.Writer
	out   Sink
	tick  int64
	whole bool
	empty bool
}

// Sink takes finished messages, and copies them.
type Sink interface{ Write(message []byte) }

// Begin starts a tick. known is that of a frame which the reader is sure to have applied by the time that it sees these, or negative.
func (fw *FrameWriter) Begin(out Sink, tick, known int64) {
	fw.out, fw.tick = out, tick
	fw.whole = known < 0 || tick-known >= 1<<shortTickBits
	fw.open()
}

func (fw *FrameWriter) open() {
	fw.w.Reset()
	first := uint64(FrameMessage)
	if fw.Tempo != nil {
		first |= tempoFlag
	}
	if fw.whole {
		fw.w.Bits(first|wholeTickFlag, 8)
		fw.w.Uint(uint64(fw.tick), wholeTickOrder)
	} else {
		fw.w.Bits(first|uint64(fw.tick)<<8, 8+shortTickBits)
	}
	if fw.Tempo != nil {
		fw.Tempo.Write(&fw.w, fw.tick)
	}
	fw.empty = true
}

func (fw *FrameWriter) cut() {
	fw.out.Write(fw.w.Bytes())
	fw.open()
}

// runHead says how a run's records are coded.
type runHead struct {
	run           Run
	order, temper int
}

const (
	countOrder, orderOrder = 1, 2
	// maxOrder suits the gaps between the largest subjects.
	maxOrder = 31
	// runHeadBits bounds all that starts a run.
	runHeadBits = 1 + runBits + 32 + 9
)

// Add appends a run of items, which are in order of id. It may change them.
func (fw *FrameWriter) Add(run Run, items []Item) {
	if len(items) == 0 {
		return
	}
	head := runHead{run: run, order: gapOrder(items)}
	if run == Nudges {
		head.temper = temperFor(items)
		codes := &nudgeCodes[head.temper]
		for i := range items {
			code := codes[items[i].Word%(1<<nudgeBits)]
			items[i].Word, items[i].Bits = uint64(code.word), int32(code.bits)
		}
	}
	// Most runs fit, and to write one costs little more than to measure it.
	const usuallyFits = 128
	if from, empty := fw.w.Len(), fw.empty; len(items) <= usuallyFits && run < Templates {
		if fw.write(head, items); fw.w.Len() <= 8*fw.Limit {
			return
		}
		fw.w.Truncate(from)
		fw.empty = empty
	}
	for {
		n := fw.fit(head, items)
		if n == 0 && fw.empty {
			n = 1
		}
		if n > 0 {
			fw.write(head, items[:n])
		}
		if items = items[n:]; len(items) == 0 {
			return
		}
		fw.cut()
	}
}

// Unbroken has all the rest of the tick, which begins with some events, go in one frame. It lifts the Limit.
func (fw *FrameWriter) Unbroken(events []Item) {
	if !fw.empty && fw.fit(runHead{run: Events, order: gapOrder(events)}, events) < len(events) {
		fw.cut() // what came before can still be drawn early
	}
	fw.Limit = MaxMessage
}

// fit returns how many items the frame has room for.
func (fw *FrameWriter) fit(head runHead, items []Item) int {
	room := 8*fw.Limit - fw.w.Len() - runHeadBits
	least := head.run.leastGap()
	next := least
	for i := range items {
		_, gapBits := bitio.RiceCode((items[i].ID-next)&MaxID, head.order)
		if room -= gapBits + int(items[i].Bits); room < 0 {
			return i
		}
		next = items[i].ID + least
	}
	return len(items)
}

// code returns the bits that start a run of so many records.
func (h runHead) code(count int) (word uint64, used int) {
	put := func(bits uint64, n int) { word, used = word|bits<<(used&63), used+n }
	if h.run == Nudges {
		put(1|uint64(h.temper)<<1, 1+temperBits)
	} else {
		put(uint64(h.run)<<1, 1+runBits)
	}
	put(bitio.UintCode(uint32(count-1), countOrder))
	put(bitio.UintCode(uint32(h.order), orderOrder))
	return word, used
}

func (fw *FrameWriter) write(head runHead, items []Item) {
	w := &fw.w
	// Short records are gathered in a word, to be written together.
	word, used := head.code(len(items))
	least := head.run.leastGap()
	next := least
	for i := range items {
		item := &items[i]
		gap, gapBits := bitio.RiceCode(item.ID-next, head.order)
		size := gapBits + int(item.Bits)
		if next = item.ID + least; used+size > 64 {
			w.Bits(word, used)
			word, used = 0, 0
		}
		switch {
		case size <= 64:
			word, used = word|(gap|item.Word<<(gapBits&63))<<(used&63), used+size
		case item.Bits <= 64:
			w.Bits(gap, gapBits)
			word, used = item.Word, int(item.Bits)
		default:
			w.Bits(gap, gapBits)
			w.Copy(item.Data.Bytes(), int(item.From), int(item.Bits))
		}
	}
	w.Bits(word, used)
	fw.empty = false
}

// End finishes the tick.
func (fw *FrameWriter) End(complete bool) {
	frame := fw.w.Bytes()
	frame[0] |= lastFlag
	if complete {
		frame[0] |= completeFlag
	}
	fw.out.Write(frame)
	fw.out = nil // or a shared writer would keep its last session alive
}

// gapOrder returns the order of the Rice code for the gaps between some ids.
func gapOrder(items []Item) int {
	span, gaps := items[len(items)-1].ID, uint32(len(items))
	if gaps > 8 {
		// The first may be of another size, as in a run that goes on from an earlier frame.
		span, gaps = (span-items[0].ID)&MaxID, gaps-1
	}
	mean := span / gaps
	return bits.Len32(mean / 2)
}
