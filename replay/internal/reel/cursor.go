package reel

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Fault is a place where a file cannot be read.
type Fault struct {
	// Offset is that of the block, and Tick the first that is not whole before it.
	Offset, Tick int64
	Cause        error
}

func (f *Fault) Error() string { return fmt.Sprintf("damaged at byte %d: %v", f.Offset, f.Cause) }

func (f *Fault) Unwrap() error { return f.Cause }

var (
	errHead  = errors.New("a block's head fails its checksum or its limits")
	errOrder = errors.New("a block is missing or out of order")
	errSum   = errors.New("a block's data fails its checksum")
)

// Place is a position between two blocks. It is a plain value.
type Place struct {
	// Next is the first tick that is not whole before it.
	Next int64

	offset int64
	number uint32
}

// Fault blames the block that follows.
func (p Place) Fault(cause error) *Fault { return &Fault{p.offset, p.Next, cause} }

// Block is one whose head has been read. It is a plain value.
type Block struct {
	Kind          Kind
	Before, After Place

	head head
}

func blockAt(p Place, h head) Block {
	return Block{h.kind, p, Place{h.next, p.offset + headSize + int64(h.stored), h.number + 1}, h}
}

// At returns the block that follows a place. The error is io.EOF if no whole block does, or else a *Fault.
func (f *File) At(p Place) (Block, error) {
	if p.offset+headSize > f.end {
		return Block{}, io.EOF
	}
	var raw [headSize]byte
	if err := f.read(raw[:], p.offset); err != nil {
		return Block{}, p.Fault(err)
	}
	h, ok := parseHead(raw[:])
	b := blockAt(p, h)
	switch {
	case !ok:
		return b, p.Fault(errHead)
	case h.number != p.number || h.next < p.Next || (h.kind == Header) != (h.number == 0):
		return b, p.Fault(errOrder)
	case b.After.offset > f.end:
		return b, io.EOF
	}
	return b, nil
}

// Data reads, checks and expands a block, into the memory of dst. An error is a *Fault.
func (f *File) Data(b Block, dst []byte) ([]byte, error) {
	f.stored = slices.Grow(f.stored[:0], int(b.head.stored))[:b.head.stored]
	if err := f.read(f.stored, b.Before.offset+headSize); err != nil {
		return nil, b.Before.Fault(err)
	}
	if checksum(f.stored) != b.head.sum {
		return nil, b.Before.Fault(errSum)
	}
	if f.decoder == nil { // the options are valid
		f.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxBlock), zstd.WithDecodeAllCapLimit(true))
	}
	// The decoder stops at the capacity that it is given.
	data, err := f.decoder.DecodeAll(f.stored, slices.Grow(dst[:0], int(b.head.size)))
	if err == nil && len(data) != int(b.head.size) {
		err = fmt.Errorf("it has %d", len(data))
	}
	if err != nil {
		return nil, b.Before.Fault(fmt.Errorf("a block does not expand to the %d bytes that it claims: %w", b.head.size, err))
	}
	return data, nil
}

func (f *File) read(b []byte, offset int64) error {
	n, err := f.from.ReadAt(b, offset)
	switch {
	case n == len(b):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file has shrunk")
	}
	return err
}
