package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/replay/internal/reel"
)

// smallLimit is that of a scene where a test tries to pass it.
const smallLimit = 4 << 20

func examine(t testing.TB, file []byte) (*Report, error) {
	r, err := newReader(bytes.NewReader(file), int64(len(file)), smallLimit)
	if err != nil {
		return nil, err
	}
	return inspect(t.Context(), r)
}

// block is one of a file's, as docs/reference/replay.md lays it out.
type block struct {
	kind     byte
	next     int
	from, to int
}

func blocksOf(file []byte) (all []block) {
	for at := 10; at+33 <= len(file); at = all[len(all)-1].to {
		size := int(binary.LittleEndian.Uint32(file[at+21:]))
		all = append(all, block{file[at+4], int(binary.LittleEndian.Uint64(file[at+9:])), at, at + 33 + size})
	}
	return all
}

func TestAFileCutAtAnyByte(t *testing.T) {
	g, file := recorded(t, 1, 10, 7*time.Second)
	blocks := blocksOf(file)
	for size := range len(file) {
		report, err := examine(t, file[:size])
		whole := slices.IndexFunc(blocks, func(b block) bool { return b.to > size })
		if whole == 0 {
			if err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%d bytes: error %v", size, err)
			}
			continue
		}
		ticks := max(0, blocks[whole-1].next-1)
		if must(t, err); !report.Cut || report.Damage != nil || report.Length != time.Duration(ticks)*time.Second/tickRate {
			t.Fatalf("%d bytes hold %d ticks, but the report is %+v", size, ticks, report)
		}
	}
	for _, b := range blocks[1:] {
		var log strings.Builder
		c := newCinema(t, store(t, file[:b.to+20*min(1, len(file)-b.to)-1]), PlayOptions{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if c.playOut(g.truth); int(c.tick()) < b.next-2 || !c.Status().Cut || !strings.Contains(log.String(), "cut short") {
			t.Errorf("cut after %+v: played to %g, and logged %q", b, c.tick(), &log)
		}
	}
	if c := newCinema(t, store(t, file[:blocks[0].to]), PlayOptions{}); !c.Status().Ended || len(c.picture(c.client)) > 0 {
		t.Errorf("with only a header: %+v", c.Status())
	}
}

func TestEveryChangedByteIsFound(t *testing.T) {
	_, file := recorded(t, 2, 10, 7*time.Second)
	blocks := blocksOf(file)
	for at := range file {
		file[at] ^= 1 << (at % 8)
		report, err := examine(t, file)
		file[at] ^= 1 << (at % 8)
		b := blocks[slices.IndexFunc(blocks, func(b block) bool { return b.to > at })]
		if b.kind == 'H' && err != nil {
			continue
		}
		if err != nil || len(report.Damage) != 1 || report.Damage[0].Offset != int64(b.from) || !strings.Contains(report.Damage[0].Cause, "checksum") {
			t.Fatalf("byte %d, in %+v: error %v, report %+v", at, b, err, report)
		}
	}
}

func TestPlayingGoesOnAfterDamage(t *testing.T) {
	g, file := recorded(t, 3, 30, 9*time.Second)
	blocks := blocksOf(file)
	find := func(kind byte, next int) block {
		return blocks[slices.IndexFunc(blocks, func(b block) bool { return b.kind == kind && b.next >= next })]
	}
	zeroed := func(from, to int) []byte { return slices.Concat(file[:from], make([]byte, to-from), file[to:]) }
	frames, key, last := find('F', 60), find('K', 80), blocks[len(blocks)-2]
	for name, c := range map[string]struct {
		file []byte
		// So many ticks are passed over, and so many at the end cannot be reached.
		skipped, lost int
		want          string
	}{
		"data":         {zeroed(frames.to-9, frames.to), 39, 0, "2.00 s in: a block's data fails its checksum"},
		"head":         {zeroed(frames.from, frames.from+40), 39, 0, "head fails its checksum"},
		"many blocks":  {zeroed(frames.from, key.to-3), find('K', key.next+1).next - 41, 0, "head fails its checksum"},
		"missing":      {slices.Concat(file[:frames.from], file[frames.to:]), 39, 0, "missing"},
		"keyframe":     {zeroed(key.to-9, key.to), 0, 0, "4.00 s in: a block's data fails its checksum"},
		"last":         {zeroed(last.to-9, last.to), 0, 180 - blocks[len(blocks)-3].next, " s in: a block's data"},
		"zeros at end": {zeroed(last.from, len(file)), 0, 180 - blocks[len(blocks)-3].next, " s in: a block's head"},
		"more at end":  {append(slices.Clip(file), "more"...), 0, 0, "4 bytes follow the end"},
	} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			p := newCinema(t, store(t, c.file), PlayOptions{Logger: slog.New(slog.NewTextHandler(&log, nil))})
			from := int(p.tick())
			if ticks := p.playOut(g.truth); int(p.tick()) != 179-c.lost || from+ticks < 179-c.lost-c.skipped {
				t.Errorf("played %d ticks from %d, to %g", ticks, from, p.tick())
			}
			for tick := range 18 {
				p.SeekTo(time.Duration(tick) * time.Second / 2)
				p.run(2)
				p.shows(g.truth, exact)
			}
			if d := p.Status().Damage; len(d) != 1 || !strings.Contains(d[0].String(), c.want) || strings.Count(log.String(), "damaged") != 1 {
				t.Errorf("damage %v; the log has %q", d, &log)
			}
		})
	}
}

// forge returns a file with sound checksums, around any header and blocks. Their first byte is 'K' for a keyframe.
func forge(t testing.TB, head []byte, blocks ...[]byte) []byte {
	var file bytes.Buffer
	w := reel.Writer{To: &file}
	must(t, w.Write(reel.Header, 0, head))
	next := int64(0)
	for _, b := range blocks {
		kind := reel.Keyframe
		if len(b) == 0 || b[0] != 'K' {
			kind, next = reel.Frames, next+tickRate
		}
		must(t, w.Write(kind, next, b[min(1, len(b)):]))
	}
	must(t, w.Write(reel.End, next, nil))
	return file.Bytes()
}

// unpack undoes forge.
func unpack(t testing.TB, file []byte) (head []byte, blocks [][]byte) {
	f, err := reel.Open(bytes.NewReader(file), int64(len(file)), func(f *reel.Fault) { t.Fatal(f) })
	must(t, err)
	for b, err := f.At(f.Starts[0]); b.Kind != reel.End; b, err = f.At(b.After) {
		must(t, err)
		data, err := f.Data(b, nil)
		must(t, err)
		blocks = append(blocks, append([]byte{byte(b.Kind)}, data...))
	}
	return f.Header, blocks
}

// claim changes a field in the head of a file's second block, and mends the head's checksum.
func claim(file []byte, field int, value uint32) []byte {
	head := file[blocksOf(file)[1].from:]
	binary.LittleEndian.PutUint32(head[field:], value)
	binary.LittleEndian.PutUint32(head[29:], crc32.Checksum(head[:29], crc32.MakeTable(crc32.Castagnoli)))
	return file
}

// crowd returns a block in which so many entities enter, with ids that are a gap apart.
// Their handles begin at first, and are a step apart.
func crowd(count, gap uint64, first, step uint32) []byte {
	var w bitio.Writer
	w.Bits(uint64(wire.FrameMessage), 16)
	run := func(kind wire.Run, count uint64) {
		w.Bits(uint64(kind)<<1, 5)
		w.Uint(count-1, 1)
		w.Uint(0, 2)
	}
	run(wire.Templates, 1)
	w.Uint(0, 0)
	w.Blob([]byte("many"))
	w.Bits(0, 2)
	run(wire.Enters, count)
	for i := range uint32(min(count, 100_000)) {
		w.Bits(bitio.RiceCode(uint32(gap), 0))
		wire.WriteHandle(&w, first+i*step)
		w.Bits(0b0101, 4) // template 0, not placed, no differences
	}
	list := frameList{'F'}
	list.add(w.Bytes())
	return list
}

func TestWhatAFileClaimsCostsLittle(t *testing.T) {
	_, file := recorded(t, 4, 5, time.Second)
	head, _ := unpack(t, file)
	with := func(key string, value any) []byte {
		var fields map[string]any
		must(t, json.Unmarshal(head, &fields))
		fields[key] = value
		text, err := json.Marshal(fields)
		must(t, err)
		return forge(t, text)
	}
	zeros := make([]byte, reel.MaxBlock)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"foreign":     {[]byte("t,id,x,y\n0,a,1,2\n"), "not a Dunlin replay"},
		"later":       {slices.Concat(file[:8], []byte{3, 0}, file[10:]), "version 3"},
		"frames":      {with("frames", 3), "version 3"},
		"tick rate":   {with("tickRate", 0), "tick rate"},
		"schema":      {with("schema", "none"), "schema"},
		"bomb":        {claim(forge(t, head, zeros), 17, 100), "does not expand to the 100 bytes"},
		"huge block":  {claim(forge(t, head, zeros[:9]), 17, 1<<31), "limits"},
		"far future":  {claim(forge(t, head, zeros[:9]), 13, 1<<19), "beyond any server's time"},
		"huge frame":  {forge(t, head, []byte("F\xff\xff\xff\xff\x7f")), "longer than its block"},
		"huge count":  {forge(t, head, crowd(1<<60, 1, 1, 1)), "limit of 4 MiB"},
		"huge handle": {forge(t, head, crowd(1, 1, wire.MaxHandle, 1)), "above the limit"},
		"same handle": {forge(t, head, crowd(2, 1, 1, 0)), "which is not free"},
		"repeated id": {forge(t, head, crowd(2, 0, 1, 1)), "not a free id"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report, err := examine(t, c.file)
		runtime.ReadMemStats(&after)
		var said string
		if err != nil {
			said = err.Error()
		} else if len(report.Damage) > 0 {
			said = report.Damage[0].Cause
		}
		if spent := after.TotalAlloc - before.TotalAlloc; !strings.Contains(said, c.want) || spent > 2*smallLimit {
			t.Errorf("%s: took %d bytes to say %q", name, spent, said)
		}
	}
}
