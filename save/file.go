package save

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/dunlin-net/dunlin/save/internal/value"
)

const (
	magic   = "DUNLSAVE"
	version = 1
	// A header is the magic, the version and the length of the body.
	headerSize = len(magic) + 4 + 8
)

// WriteTo compresses the snapshot, and writes the bytes of a file.
func (s *Snapshot) WriteTo(w io.Writer) (int64, error) {
	var length uint64
	for _, piece := range s.pieces {
		length += uint64(len(piece))
	}
	file := &checksumWriter{to: w}
	header := binary.LittleEndian.AppendUint32([]byte(magic), version)
	header = binary.LittleEndian.AppendUint64(header, length)
	if _, err := file.Write(header); err != nil {
		return file.written, err
	}
	if err := s.compress(file); err != nil {
		return file.written, err
	}
	_, err := file.Write(binary.LittleEndian.AppendUint32(nil, file.checksum))
	return file.written, err
}

func (s *Snapshot) compress(w io.Writer) error {
	z, err := zstd.NewWriter(w,
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderPadding(leastFileSize(s.memory)),
	)
	if err != nil {
		return err
	}
	for _, piece := range s.pieces {
		if _, err := z.Write(piece); err != nil {
			return err
		}
	}
	return z.Close()
}

// checksumWriter counts and sums what passes through it.
type checksumWriter struct {
	to       io.Writer
	written  int64
	checksum uint32
}

func (w *checksumWriter) Write(b []byte) (int, error) {
	n, err := w.to.Write(b)
	w.written += int64(n)
	w.checksum = crc32.Update(w.checksum, crc32.IEEETable, b[:n])
	return n, err
}

// unpack checks a file, and returns a reader of its body. memory is as in Options.
func unpack(r io.Reader, memory int64) (*value.Reader, error) {
	header := make([]byte, headerSize)
	n, err := io.ReadFull(r, header)
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case !bytes.HasPrefix(header[:n], []byte(magic)):
		return nil, errors.New("it is not a Dunlin save")
	case err != nil:
		return nil, errCut
	}
	if v := binary.LittleEndian.Uint32(header[len(magic):]); v != version {
		return nil, fmt.Errorf("it is of format version %d, and this release of Dunlin reads only version %d", v, version)
	}
	length := binary.LittleEndian.Uint64(header[len(magic)+4:])
	rest, err := io.ReadAll(io.LimitReader(r, cmp.Or(memory, math.MaxInt64)))
	limit := min(cmp.Or(memory, defaultMemory(len(rest))), math.MaxInt)
	end := len(rest) - crc32.Size
	switch {
	case err != nil:
		return nil, err
	case int64(len(rest)) == limit:
		return nil, fmt.Errorf("it is longer than the %d bytes that Options.Memory allows", limit)
	case end < 0 || crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, rest[:end]) != binary.LittleEndian.Uint32(rest[end:]):
		return nil, errCut
	case length > uint64(limit):
		return nil, fmt.Errorf("it holds %d bytes, more than the %d that Options.Memory allows", length, limit)
	}
	z, err := zstd.NewReader(nil,
		zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderMaxMemory(math.MaxInt64), // the capacity is the limit
		zstd.WithDecodeAllCapLimit(true),
	)
	if err != nil {
		return nil, err
	}
	defer z.Close()
	body, err := z.DecodeAll(rest[:end], make([]byte, 0, length))
	if err != nil || uint64(len(body)) != length {
		return nil, fmt.Errorf("the file is damaged: its body does not unpack to %d bytes", length)
	}
	return value.NewReader(body, limit), nil
}

var errCut = errors.New("the file is damaged or cut short: its checksum is wrong")
