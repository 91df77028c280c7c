package protocol1

import (
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Frames translates those of one format. It is not safe to share.
type Frames struct {
	records wire.RecordReader
	frames  wire.FrameWriter
	// items are the records of one run, with their bits in bodies.
	items  []wire.Item
	bodies bitio.Writer
	out    sink
}

type sink []byte

func (s *sink) Write(frame []byte) { *s = frame }

// NewFrames returns a translator.
func NewFrames(f *wire.Format) *Frames { return &Frames{records: wire.RecordReader{Format: f}} }

// The flags of a frame's first byte, above its kind.
const (
	lastFlag = 0x10 << iota
	completeFlag
	wholeTickFlag
)

func readHeader(r *bitio.Reader, frame []byte, previous int64) (flags uint64, tick int64) {
	r.Reset(frame)
	if flags = r.Bits(8); flags&wholeTickFlag != 0 {
		return flags, int64(r.Uint(16))
	}
	return flags, previous + int64(int16(uint16(r.Bits(16))-uint16(previous)))
}

// Tick returns that of a frame which follows one of another tick.
func Tick(frame []byte, previous int64) int64 {
	_, tick := readHeader(new(bitio.Reader), frame, previous)
	return tick
}

// Translate returns a frame in today's form, valid until the next call. It follows one of a tick, in a stream with an origin.
func (f *Frames) Translate(frame []byte, previous int64, origin wire.Origin) ([]byte, error) {
	r := &f.records
	r.Origin = origin
	r.Sheet.Side = 1 // the frame may go on with an overview, whose first sheet had the side
	flags, tick := readHeader(&r.Reader, frame, previous)
	if flags&^(lastFlag|completeFlag|wholeTickFlag) != uint64(wire.FrameMessage) {
		r.Fail(errors.New("it is another kind of message"))
	}
	if tick < 0 || tick > r.Format.LastTick() {
		return nil, wire.ErrTick
	}
	r.SetGameTick(tick)
	f.frames.Limit = math.MaxInt32 / 8
	f.frames.Begin(&f.out, tick, -1)
	// No run fits in less than a byte, so that much is padding.
	for r.Left() >= 8 {
		f.translateRun()
	}
	if r.Bits(r.Left()) != 0 {
		r.Fail(errors.New("padding is not zero"))
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	f.frames.End(flags&completeFlag != 0)
	f.out[0] &^= lastFlag &^ uint8(flags)
	return f.out, nil
}

func (f *Frames) translateRun() {
	r := &f.records
	if r.Run = wire.Run(r.Bits(4)); r.Run < wire.Corrections || r.Run > wire.Overviews {
		r.Fail(fmt.Errorf("unknown run %d", r.Run))
	}
	count, order := r.Uint(1)+1, int(r.Bits(5))
	f.items, r.Subject = f.items[:0], 0
	f.bodies.Reset()
	for ; count > 0 && r.Err() == nil; count-- {
		gap := r.Uint(order)
		if gap > uint64(wire.MaxID-r.Subject) {
			r.Fail(errors.New("subject out of range"))
		}
		r.Subject += uint32(gap)
		f.translateRecord()
	}
	if r.Err() == nil {
		f.frames.Add(r.Run, f.items)
	}
}

func (f *Frames) translateRecord() {
	r := &f.records
	from, start := r.Pos(), f.bodies.Len()
	switch {
	case r.Run != wire.Enters:
		if r.ReadBody() && r.Run == wire.Events {
			r.SkipFields()
		}
	case r.Subject == 0 || r.Subject > wire.MaxHandle:
		r.Fail(fmt.Errorf("an entity enters as %d, outside 1 to %d", r.Subject, wire.MaxHandle))
	default:
		wire.WriteHandle(&f.bodies, r.Subject)
		r.ReadEntering(false)
	}
	for r.NextEntry() {
		r.SkipFields()
	}
	f.bodies.Append(r.Span(from))
	f.items = append(f.items, wire.NewItem(r.Subject, &f.bodies, start))
}
