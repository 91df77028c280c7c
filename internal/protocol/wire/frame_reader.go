package wire

import (
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// FrameReader undoes what a FrameWriter does: it finds the header, the runs and the subjects. The
// bodies between them are left to RecordReader. It is not safe to share.
type FrameReader struct {
	bitio.Reader
	Run     Run
	Subject uint32
	// Tempo is the stream's. The caller sets it from the header of each frame that it applies in its turn.
	Tempo Tempo

	left          uint64
	order, temper int
}

// ErrTick means that a frame is dated before time zero or after MaxSeconds.
var ErrTick = errors.New("tick out of range")

// Open reads a frame's header. near is the tick of the last frame that was applied.
func (fr *FrameReader) Open(frame []byte, near int64) Header {
	fr.Reset(frame)
	fr.left = 0
	flags := fr.Bits(8)
	h := Header{Last: flags&lastFlag != 0, Complete: flags&completeFlag != 0, Tempo: fr.Tempo}
	if flags&wholeTickFlag != 0 {
		h.Tick = int64(fr.Uint(wholeTickOrder))
	} else {
		h.Tick = near + int64(uint8(fr.Bits(shortTickBits))-uint8(near))
	}
	if Kind(flags&(1<<kindBits-1)) != FrameMessage {
		fr.Fail(errors.New("it is another kind of message"))
	}
	if h.Tick < 0 || h.Tick > MaxSeconds*MaxTickRate {
		fr.Fail(ErrTick)
	}
	if flags&tempoFlag != 0 {
		h.Tempo = ReadTempo(&fr.Reader, h.Tick)
	}
	return h
}

// Next moves to the next record. It returns false at the end, or once the reader has failed.
func (fr *FrameReader) Next() bool {
	if fr.left == 0 {
		// No run fits in less than a byte, so that much is padding.
		if fr.Left() < 8 {
			if fr.Bits(fr.Left()) != 0 {
				fr.Fail(errors.New("padding is not zero"))
			}
			return false
		}
		fr.readRunHead()
	}
	fr.left--
	gap := fr.Rice(fr.order) + uint64(fr.Run.leastGap())
	if gap > uint64(MaxID-fr.Subject) {
		fr.Fail(errors.New("subject out of range"))
	}
	fr.Subject += uint32(gap)
	return fr.Err() == nil
}

func (fr *FrameReader) readRunHead() {
	if fr.Bool() {
		fr.Run, fr.temper = Nudges, int(fr.Bits(temperBits))
	} else if fr.Run = Run(fr.Bits(runBits)); fr.Run == Nudges || fr.Run >= RunCount {
		fr.Fail(fmt.Errorf("unknown run %d", fr.Run))
	}
	fr.left, fr.Subject = fr.Uint(countOrder)+1, 0
	order := fr.Uint(orderOrder)
	if order > maxOrder {
		fr.Fail(fmt.Errorf("a run has the order %d, above %d", order, maxOrder))
	}
	fr.order = int(order & maxOrder)
}
