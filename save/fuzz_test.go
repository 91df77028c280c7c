package save_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/klauspost/compress/zstd"

	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

var (
	packer   = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)))
	unpacker = must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))
)

// seal makes a file as docs/reference/saves.md says, so that the checksum does not stand between a test and the reader.
func seal(packed []byte, length int) []byte {
	file := append(binary.LittleEndian.AppendUint64([]byte("DUNLSAVE\x01\x00\x00\x00"), uint64(length)), packed...)
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

func fileWith(body []byte) []byte { return seal(packer.EncodeAll(body, nil), len(body)) }

func bodyOf(file []byte) []byte { return must(unpacker.DecodeAll(file[20:len(file)-4], nil)) }

// FuzzRestore takes its input as a body, or else as a compressed one of some length. A restore either
// fails with a printable error and changes nothing, or gives a world that can be saved again, and runs with and without a map.
func FuzzRestore(f *testing.F) {
	sea, file := walledSea(), readVersion1(f)
	fresh := func(sea *nav.Map) *server.Server {
		return newHarbour(must(server.New(harbourSchema, &quiet)), sea).Server
	}
	empty := fileOf(f, fresh(nil))
	f.Add(bodyOf(file), uint32(0))
	f.Add(bodyOf(empty), uint32(0))
	f.Add(file[20:len(file)-4], uint32(len(bodyOf(file))))
	for _, body := range hostile(bodyOf(empty)) {
		f.Add(body, uint32(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, length uint32) {
		file := seal(data, int(length))
		if length == 0 {
			file = fileWith(data)
		}
		s := fresh(sea)
		notes, err := save.RestoreFrom(s, bytes.NewReader(file), &save.Options{Memory: 4 << 20})
		if err != nil {
			notes = append(notes, err.Error())
		}
		if text := strings.Join(notes, " "); strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("it says %q", text)
		}
		if err != nil {
			if s.World().Len() > 0 || s.Time().Tick != 0 {
				t.Fatalf("%v, but the server has changed", err)
			}
			return
		}
		open := fresh(nil)
		carry(t, s, open, nil)
		step(t, s, 3)
		step(t, open, 3)
	})
}

// hostile returns bodies that ask much for few bytes, by what their errors say. Each has a few more types than an
// empty world's, and one entity with a Logbook of the last of them.
func hostile(empty []byte) map[string][]byte {
	const (
		kindByte, kindEntity, kindStruct, kindArray, kindSlice = 2, 9, 11, 12, 13
		huge                                                   = 1<<31 - 2
	)
	join := func(parts ...any) (b []byte) {
		for _, p := range parts {
			switch p := p.(type) {
			case int:
				b = binary.AppendUvarint(b, uint64(p))
			case string:
				b = append(binary.AppendUvarint(b, uint64(len(p))), p...)
			case []byte:
				b = append(b, p...)
			}
		}
		return b
	}
	n, objects := int(empty[0]), bytes.Index(empty, []byte("\x00\x03\x06server"))
	with := func(data []byte, types ...[]byte) []byte {
		return join(n+len(types), empty[1:objects], slices.Concat(types...), empty[objects:len(empty)-2],
			1, 1, 1, "ledger", 0, 1, 0, 1, "save_test.Logbook", 2, n+len(types)-1, string(data))
	}
	logbook := func(field string, typ int) []byte { return join(kindStruct, "Logbook", 1, field, typ) }
	nothing := join(kindStruct, "nothing", 0)
	doubling := [][]byte{nothing}
	for i := range 80 {
		doubling = append(doubling, join(kindStruct, "two", 2, "a", n+i, "b", n+i))
	}
	return map[string][]byte{
		"contains itself":      with(nil, logbook("Gone", n)),
		"nest too deep":        with(bytes.Repeat([]byte{2}, 200), join(kindSlice, "list", n), logbook("Gone", n)),
		"a list of 2147483645": with(join(huge), join(kindEntity, "entity"), join(kindSlice, "list", n), logbook("Escorts", n+1)),
		"a value is cut short": with([]byte{1}, join(kindByte, "byte"), join(kindArray, "row", huge, n), join(kindArray, "grid", huge, n+1), logbook("Gone", n+2)),
		"1 bytes are left":     with([]byte{1}, append(doubling, logbook("Gone", n+80))...),
		"2 bytes are left":     with(join(huge, 0, 0), nothing, join(kindArray, "row", huge, n), join(kindSlice, "list", n+1), logbook("Gone", n+2)),
		"a list of 2147483646": join(huge),
	}
}

func TestSmallFilesCannotAskMuch(t *testing.T) {
	s := newHarbour(must(server.New(harbourSchema, &quiet)), nil).Server
	files := map[string][]byte{
		"Options.Memory":  seal(nil, 1<<31-1),
		"does not unpack": seal(packer.EncodeAll(make([]byte, 64<<20), nil), 1000),
	}
	for want, body := range hostile(bodyOf(fileOf(t, s))) {
		files[want] = fileWith(body)
	}
	for want, file := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := save.RestoreFrom(s, bytes.NewReader(file), nil)
		runtime.ReadMemStats(&after)
		if wantError(t, err, want); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: it took %d bytes", want, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
