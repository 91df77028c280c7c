package save

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/klauspost/compress/zstd"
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
	file := bytes.NewBuffer(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte(magic), version), length))
	z, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	for i := 0; i < len(s.pieces) && err == nil; i++ {
		_, err = z.Write(s.pieces[i])
	}
	if err == nil {
		err = z.Close()
	}
	if err != nil {
		return 0, err
	}
	n, err := w.Write(binary.LittleEndian.AppendUint32(file.Bytes(), crc32.ChecksumIEEE(file.Bytes())))
	return int64(n), err
}

// unpack checks a file, and returns its body. Neither may be longer than the limit.
func unpack(r io.Reader, limit int64) ([]byte, error) {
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
	rest, err := io.ReadAll(io.LimitReader(r, limit))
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
	z, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer z.Close()
	body, err := z.DecodeAll(rest[:end], make([]byte, 0, length))
	if err != nil || uint64(len(body)) != length {
		return nil, fmt.Errorf("the file is damaged: its body does not unpack to %d bytes", length)
	}
	return body, nil
}

var errCut = errors.New("the file is damaged or cut short: its checksum is wrong")

// WriteFile writes the snapshot to a file, and returns once that is on the disk. After an error, or
// a crash, a file that was there before is whole. A new file is for its owner alone to read.
func (s *Snapshot) WriteFile(path string) error {
	if err := replace(path, s); err != nil {
		return fmt.Errorf("save: %s: %w", path, err)
	}
	return nil
}

// replace gives a file new contents, all at once or not at all.
func replace(path string, contents io.WriterTo) error {
	mode := fs.FileMode(0o600)
	if old, err := os.Stat(path); err == nil {
		if mode = old.Mode().Perm(); !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		// A rename would replace a link itself.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	folder := filepath.Dir(path)
	f, err := os.CreateTemp(folder, ".dunlin-*.tmp")
	if err != nil {
		return err
	}
	_ = f.Chmod(mode) // some file systems have no modes
	if _, err = contents.WriteTo(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return syncFolder(folder)
}

// syncFolder makes a rename last.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
