package track

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB; split it or thin it out", maxFileBytes>>20)

// Files that get mistaken for a recording, by their first bytes.
var otherFormats = []struct{ magic, cause string }{
	{"PK\x03\x04", "this is a spreadsheet (xlsx, ods) or a zip archive; save it as CSV, or unpack it"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook (xls); save it as CSV"},
	{"\x1f\x8b", "this file is compressed with gzip; unpack it first"},
	{"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it first"},
	{"\xfd7zXZ", "this file is compressed with xz; unpack it first"},
	{"\xff\xfe\x00\x00", "this is UTF-32 text; save it as UTF-8"},
	{"\x00\x00\xfe\xff", "this is UTF-32 text; save it as UTF-8"},
	{"version https://git-lfs", "this is a Git LFS pointer; fetch the recording with git lfs pull"},
}

// readText returns all of r as UTF-8 with \n line ends. It checks each line as
// it arrives, so a wrong file is refused without being read to its end.
func readText(r io.Reader) (string, error) {
	limited := &io.LimitedReader{R: r, N: maxFileBytes + 1}
	buffered := bufio.NewReader(limited)
	head, err := buffered.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	for _, f := range otherFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return "", errorAt(1, "%s", f.cause)
		}
	}
	var source io.Reader = buffered
	order, wide := sniffUTF16(head)
	if wide {
		source = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(buffered)
	}

	lines := bufio.NewScanner(source)
	lines.Buffer(make([]byte, maxLineBytes+len("\r\n")), 0)
	lines.Split(splitLines)
	var text strings.Builder
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimRight(lines.Bytes(), "\r\n")
		ended := len(line) < len(lines.Bytes())
		switch {
		case limited.N == 0:
			return "", errTooLarge
		case bytes.IndexByte(line, 0) >= 0:
			return "", errorAt(n, "this is binary data, not text; save the recording as CSV")
		case len(line) > maxLineBytes:
			return "", lineTooLong(n)
		case wide && bytes.ContainsRune(line, utf8.RuneError):
			return "", errorAt(n, "the UTF-16 text is damaged or cut short")
		}
		// Files that were joined have a byte-order mark in the middle, too.
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		if !ended {
			line = bytes.TrimSuffix(line, []byte("\x1a")) // the end-of-file mark of DOS
		}
		if utf8.Valid(line) {
			text.Write(line)
		} else {
			for _, b := range line {
				text.WriteRune(charmap.Windows1252.DecodeByte(b))
			}
		}
		if ended {
			text.WriteByte('\n')
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return "", lineTooLong(n)
	}
	return text.String(), lines.Err()
}

func lineTooLong(line int) error {
	return errorAt(line, "the line is longer than the limit of %d KiB", maxLineBytes>>10)
}

// sniffUTF16 knows UTF-16 by its byte-order mark, or else by the zero bytes
// that digits and separators leave on one side of each pair.
func sniffUTF16(head []byte) (unicode.Endianness, bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > len(head)/8 && zeros[side] > 4*zeros[1-side] }
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte("\xfe\xff")), mostly(0):
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, mostly(1)
}

// splitLines is a bufio.SplitFunc that yields lines with their \n, \r\n or \r.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end == 0 && atEOF && len(data) > 0:
		end = len(data)
	case end == 0, end == len(data) && data[end-1] == '\r' && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
		end++
	}
	return end, data[:end], nil
}
