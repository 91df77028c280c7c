package wire

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Run is a kind of record. A frame is a series of runs, each a list of records of one kind in order of their
// subjects. A subject is a network id for Enters and Events, an index for Templates, and else a handle or nothing.
type Run uint8

// The runs, in the order in which a tick sends them. But Spins follow the Plans, and the Leaves of
// the destroyed, and then the Pieces, follow the Entries.
const (
	// Nudges and Corrections come first, where a client can find them in a frame that it cannot apply yet.
	Nudges Run = iota
	Corrections
	Plans
	Leaves
	Origins
	Templates
	Enters
	Legs
	Entries
	Events
	Overviews
	Pieces
	Spins
	// RunCount is one more than the last run.
	RunCount

	runBits = 4
)

// Corrects reports whether the run's records are read as a Correction.
func (r Run) Corrects() bool { return r <= Corrections }

// leastGap is 1 for the run in which no subject is 0 or comes twice.
func (r Run) leastGap() uint32 { return uint32(bitio.Bit(r == Nudges)) }

const (
	// Heartbeat is the longest pause between frames. An empty frame says that every leg still holds.
	Heartbeat = 250 * time.Millisecond
	// PreviewSpan is how far an early frame may be ahead of the last whole tick and still be drawn.
	PreviewSpan = 2 * time.Second
	// IDQuarantine is how long a network id stays unused. Commands that are older are dated by stream.Horizon.
	IDQuarantine = 60 * time.Second
)

// Header starts a frame.
type Header struct {
	Tick int64
	// Last marks the last frame of its tick.
	Last bool
	// Complete, on a last frame, says that no entity in view is still to come.
	Complete bool
	// Tempo is the one that the frame states, or else the stream's.
	Tempo Tempo
}

// GameTick returns the game's tick at the frame's.
func (h *Header) GameTick() int64 { return h.Tempo.TickAt(h.Tick) }

const (
	lastFlag = 1 << (kindBits + iota)
	completeFlag
	wholeTickFlag
	tempoFlag

	shortTickBits, wholeTickOrder = 8, 16
)
