// Package reel is the container of a replay file: numbered, checksummed, compressed blocks.
// It does not know what they hold. docs/reference/replay.md gives the format.
package reel

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// Version is that of the files that this package writes. It reads all earlier ones too.
	Version = 2
	// MaxBlock is the most bytes that a block holds, compressed or not.
	MaxBlock = 32 << 20

	magic    = "\x89DNLR\r\n\x1a"
	preamble = len(magic) + 2
	marker   = "DNLB"
	headSize = 33
	// maxTick is far beyond any server's, and safe to add to.
	maxTick = 1 << 52
)

// Kind says what a block holds.
type Kind byte

// The kinds of block.
const (
	Header   Kind = 'H'
	Frames   Kind = 'F'
	Keyframe Kind = 'K'
	End      Kind = 'E'
)

// head is what comes before a block's data.
type head struct {
	kind   Kind
	number uint32
	// next is the first tick that is not whole by the end of the block.
	next              int64
	size, stored, sum uint32
}

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

func (h *head) put(b *[headSize]byte) {
	out := le.AppendUint32(append(append(b[:0], marker...), byte(h.kind)), h.number)
	out = le.AppendUint64(out, uint64(h.next))
	out = le.AppendUint32(le.AppendUint32(le.AppendUint32(out, h.size), h.stored), h.sum)
	le.PutUint32(b[len(out):], checksum(out))
}

// parseHead reads headSize bytes, and reports whether they are a head that a writer could have made.
func parseHead(b []byte) (h head, ok bool) {
	h = head{Kind(b[4]), le.Uint32(b[5:]), int64(le.Uint64(b[9:])), le.Uint32(b[17:]), le.Uint32(b[21:]), le.Uint32(b[25:])}
	known := h.kind == Header || h.kind == Frames || h.kind == Keyframe || h.kind == End
	return h, string(b[:len(marker)]) == marker && le.Uint32(b[29:]) == checksum(b[:29]) &&
		known && h.next >= 0 && h.next <= maxTick && max(h.size, h.stored) <= MaxBlock
}

// Writer appends blocks to a new file, each in one Write. It is not safe to share.
type Writer struct {
	To io.Writer

	number  uint32
	buffer  []byte
	encoder *zstd.Encoder
}

// Write appends a block. The first must be the Header.
func (w *Writer) Write(kind Kind, next int64, data []byte) error {
	b := w.buffer[:0]
	if w.number == 0 {
		b = le.AppendUint16(append(b, magic...), Version)
		// It is a small one, since each player may have a file, and frames hardly compress. The options are valid.
		w.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true))
	}
	at := len(b)
	if b = append(b, make([]byte, headSize)...); len(data) > 0 {
		b = w.encoder.EncodeAll(data, b)
	}
	stored := b[at+headSize:]
	if size := max(len(data), len(stored)); size > MaxBlock {
		return fmt.Errorf("a block of %d bytes is above the limit of %d", size, MaxBlock)
	}
	h := head{kind, w.number, next, uint32(len(data)), uint32(len(stored)), checksum(stored)}
	h.put((*[headSize]byte)(b[at:]))
	w.buffer, w.number = b, w.number+1
	_, err := w.To.Write(b)
	return err
}
