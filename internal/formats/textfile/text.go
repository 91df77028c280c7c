// Package textfile holds what the readers of recordings, levels and queries have in common:
// text encodings, rows of cells, numbers as people write them, and errors that name a line.
// Its types are plain values.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Kind describes a kind of text file.
type Kind struct {
	// SaveAs completes the advice "save it as".
	SaveAs                 string
	MaxBytes, MaxLineBytes int
}

// ErrTooLarge begins the error for a file past Kind.MaxBytes.
var ErrTooLarge = errors.New("the file is larger than the limit")

// CheckSize refuses a number of bytes past the limit.
func (k Kind) CheckSize(size int64) error {
	if size > int64(k.MaxBytes) {
		return fmt.Errorf("%w of %d MiB; split it or thin it out", ErrTooLarge, k.MaxBytes>>20)
	}
	return nil
}

// Check refuses an open file that is a directory or past the limit, without reading it.
func (k Kind) Check(f fs.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("this is a directory; name a file inside it")
	}
	return k.CheckSize(info.Size())
}

// Files that get mistaken for text, by their first bytes.
var otherFormats = []struct{ magic, cause string }{
	{"PK\x03\x04", "this is a spreadsheet (xlsx, ods) or a zip archive; save it as FORMAT, or unpack it"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook (xls); save it as FORMAT"},
	{"\xff\xd8\xff", "this is a JPEG image; save it as FORMAT"},
	{"\x1f\x8b", "this file is compressed with gzip; unpack it first"},
	{"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it first"},
	{"\xfd7zXZ", "this file is compressed with xz; unpack it first"},
	{"\xff\xfe\x00\x00", "this is UTF-32 text; save it as UTF-8"},
	{"\x00\x00\xfe\xff", "this is UTF-32 text; save it as UTF-8"},
	{"version https://git-lfs", "this is a Git LFS pointer; fetch the file with git lfs pull"},
}

// Read returns all of r as UTF-8 with \n line ends. It checks each line as
// it arrives, so a wrong file is refused without being read to its end.
func (k Kind) Read(r io.Reader, encoding Encoding) (string, error) {
	limited := &io.LimitedReader{R: r, N: int64(k.MaxBytes) + 1}
	buffered := bufio.NewReader(limited)
	head, err := buffered.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	for _, f := range otherFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return "", ErrorAt(1, "%s", strings.Replace(f.cause, "FORMAT", k.SaveAs, 1))
		}
	}
	source, err := encoding.decode(buffered, head)
	if err != nil {
		return "", err
	}

	lines := bufio.NewScanner(source)
	lines.Buffer(nil, k.MaxLineBytes+len("\r\n"))
	lines.Split(splitLines())
	var text strings.Builder
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimRight(lines.Bytes(), "\r\n")
		ended := len(line) < len(lines.Bytes())
		switch {
		case limited.N == 0:
			return "", k.CheckSize(int64(k.MaxBytes) + 1)
		case bytes.IndexByte(line, 0) >= 0:
			return "", ErrorAt(n, "this is binary data, not text; save it as %s, or if it is UTF-16 without a byte-order mark, give --encoding utf-16le or utf-16be", k.SaveAs)
		case len(line) > k.MaxLineBytes:
			return "", k.lineTooLong(n)
		case !source.fits(line):
			return "", source.misfit(n)
		}
		// Files that were joined have a byte-order mark in the middle, too.
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		if !ended {
			line = bytes.TrimSuffix(line, []byte("\x1a")) // the end-of-file mark of DOS
		}
		text.Write(line)
		if ended {
			text.WriteByte('\n')
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return "", k.lineTooLong(n)
	}
	return text.String(), lines.Err()
}

func (k Kind) lineTooLong(line int) error {
	return ErrorAt(line, "the line is longer than the limit of %d KiB", k.MaxLineBytes>>10)
}

// splitLines returns a function that yields lines with their \n, \r\n or \r.
func splitLines() bufio.SplitFunc {
	searched := 0 // a long line arrives in many parts, and is searched only once
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched + bytes.IndexAny(data[searched:], "\r\n") + 1
		switch {
		case end == searched && atEOF && len(data) > 0:
			end = len(data)
		case end == searched, end == len(data) && data[end-1] == '\r' && !atEOF:
			searched = max(len(data)-1, 0)
			return 0, nil, nil
		case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
			end++
		}
		searched = 0
		return end, data[:end], nil
	}
}
