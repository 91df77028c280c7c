package mapfile

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// gidMask clears the four bits that flip and turn a tile.
const gidMask = 1<<28 - 1

// tileDecoder turns encoded tile ids into which cells hold a tile.
// It keeps its decompressors, since an infinite map has thousands of small chunks.
type tileDecoder struct {
	gzip   gzip.Reader
	zlib   io.Reader
	zstd   *zstd.Decoder
	buffer [16 << 10]byte
}

func (d *tileDecoder) close() {
	if d.zstd != nil {
		d.zstd.Close()
	}
}

func (d *tileDecoder) decode(data *tileData, c chunk) ([]bool, error) {
	filled := make([]bool, c.Width*c.Height)
	var n int
	var err error
	switch text := strings.TrimSpace(string(c.Data)); {
	case data.Encoding == "base64":
		n, err = d.readBase64(text, data.Compression, filled)
	case data.Encoding != "csv" && data.Encoding != "":
		err = fmt.Errorf("the encoding %s is not supported, only csv and base64", textfile.Show(data.Encoding))
	case text != "":
		n, err = readCSV(text, filled)
	default:
		n = len(c.Elements)
		for i, e := range c.Elements[:min(n, len(filled))] {
			filled[i] = e.GID&gidMask != 0
		}
	}
	switch {
	case err != nil:
		return nil, err
	case n < len(filled):
		return nil, fmt.Errorf("the data ends after %d of %d × %d tiles", n, c.Width, c.Height)
	case n > len(filled):
		return nil, fmt.Errorf("the data holds more than its %d × %d tiles", c.Width, c.Height)
	}
	return filled, nil
}

// readCSV returns the number of tiles. Like readBase64, it stops at the first that does not fit.
func readCSV(text string, filled []bool) (int, error) {
	n := 0
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r <= ' ' }) {
		if n == len(filled) {
			return n + 1, nil
		}
		// Some exporters write a flipped tile as a signed number. But -1 is the empty cell of Tiled's CSV export, where 0 is a tile.
		gid, err := strconv.ParseInt(cell, 10, 64)
		if err != nil || gid == -1 || gid < math.MinInt32 || gid > math.MaxUint32 {
			return 0, fmt.Errorf("tile %d is %s, not a tile id; 0 is an empty cell", n+1, textfile.Show(cell))
		}
		filled[n] = gid&gidMask != 0
		n++
	}
	return n, nil
}

func (d *tileDecoder) readBase64(text, compression string, filled []bool) (int, error) {
	packed, err := base64.RawStdEncoding.DecodeString(strings.Map(func(r rune) rune {
		if r <= ' ' || r == '=' {
			return -1
		}
		return r
	}, text))
	if err != nil {
		return 0, errors.New("the base64 text is damaged or cut short")
	}
	r, err := d.unpack(packed, compression)
	if errors.Is(err, errors.ErrUnsupported) {
		return 0, fmt.Errorf("the compression %s is not supported, only gzip, zlib and zstd", textfile.Show(compression))
	}
	// Asking for one byte more than fits finds both a surplus and a wrong checksum.
	n, held := 0, 0
	for err == nil {
		var got int
		got, err = r.Read(d.buffer[held:min(len(d.buffer), 4*(len(filled)-n)+1)])
		ids := d.buffer[:held+got]
		for ; len(ids) >= 4; ids, n = ids[4:], n+1 {
			filled[n] = binary.LittleEndian.Uint32(ids)&gidMask != 0
		}
		if held = copy(d.buffer[:], ids); held > 0 && n == len(filled) {
			return n + 1, nil
		}
	}
	if !errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("the %s data is damaged or cut short: %w", compression, err)
	}
	return n, nil
}

func (d *tileDecoder) unpack(packed []byte, compression string) (r io.Reader, err error) {
	r = bytes.NewReader(packed)
	switch compression {
	case "":
		return r, nil
	case "gzip", "zlib":
		// Tiled reads either under both names.
		if bytes.HasPrefix(packed, []byte("\x1f\x8b")) {
			return &d.gzip, d.gzip.Reset(r)
		}
		if used, ok := d.zlib.(zlib.Resetter); ok {
			return d.zlib, used.Reset(r, nil)
		}
		d.zlib, err = zlib.NewReader(r)
		return d.zlib, err
	case "zstd":
		if d.zstd == nil {
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(4*maxCells)); err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(r)
	}
	return nil, errors.ErrUnsupported
}
