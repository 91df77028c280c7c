package track

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// modelRow is in whole milliseconds and millimetres, so that every dialect can write it exactly.
type modelRow struct {
	ms int64
	id string
	mm [3]int64
}

func pick[T any](t *rapid.T, name string, from ...T) T { return rapid.SampledFrom(from).Draw(t, name) }

func drawRows(t *rapid.T, dimensions int) []modelRow {
	ids := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-cé€1#]([a-c ,;"\t\n]{0,4}[a-c2])?`), 1, 4, rapid.ID).Draw(t, "ids")
	row := rapid.Custom(func(t *rapid.T) modelRow {
		r := modelRow{ms: rapid.Int64Range(-1e6, 1e6).Draw(t, "ms"), id: pick(t, "id", ids...)}
		for i := range dimensions {
			r.mm[i] = rapid.Int64Range(-1e13, 1e13).Draw(t, "mm")
		}
		return r
	})
	rows := rapid.SliceOfNDistinct(row, 1, 20, func(r modelRow) string { return fmt.Sprint(r.ms, r.id) }).Draw(t, "rows")
	return append(rows, rapid.SliceOfN(rapid.SampledFrom(rows), 0, 2).Draw(t, "repeated")...)
}

func model(rows []modelRow) *Recording {
	firstSeen := func(id string) int { return slices.IndexFunc(rows, func(r modelRow) bool { return r.id == id }) }
	sorted := slices.Compact(slices.SortedFunc(slices.Values(rows), func(a, b modelRow) int {
		return cmp.Or(cmp.Compare(a.ms, b.ms), firstSeen(a.id)-firstSeen(b.id))
	}))
	rec := &Recording{}
	for n, r := range sorted {
		i := slices.IndexFunc(rec.Tracks, func(t Track) bool { return t.ID == r.id })
		if i < 0 {
			i, rec.Tracks = len(rec.Tracks), append(rec.Tracks, Track{ID: r.id})
		}
		p := geom.Vec3{X: float64(r.mm[0]) / 1000, Y: float64(r.mm[1]) / 1000, Z: float64(r.mm[2]) / 1000}
		if n == 0 {
			rec.Min, rec.Max = p, p
		}
		rec.Min = geom.Vec3{X: min(rec.Min.X, p.X), Y: min(rec.Min.Y, p.Y), Z: min(rec.Min.Z, p.Z)}
		rec.Max = geom.Vec3{X: max(rec.Max.X, p.X), Y: max(rec.Max.Y, p.Y), Z: max(rec.Max.Z, p.Z)}
		rec.Duration = float64(r.ms-sorted[0].ms) / 1000
		rec.Tracks[i].Times = append(rec.Tracks[i].Times, rec.Duration)
		rec.Tracks[i].Points = append(rec.Tracks[i].Points, p)
	}
	return rec
}

// write spells rows in a dialect that it draws. It also returns the encoding, if the file does not name it.
func write(t *rapid.T, rows []modelRow, dimensions int) (string, textfile.Encoding) {
	var (
		sep      = pick(t, "sep", ",", ";", "\t", " ", "   ", ", ", " ; ")
		mark     = pick(t, "mark", ".", ",")
		minus    = pick(t, "minus", "-", "\u2212")
		notation = pick(t, "notation", "fixed", "exponent", "milli")
		epoch    = pick[int64](t, "epoch", 0, 1_700_000_000_000)
		quoteAll = rapid.Bool().Draw(t, "quote all")
		trailing = pick(t, "trailing", "", sep)
	)
	number := func(milli int64) string {
		sign := ""
		if milli < 0 {
			sign, milli = minus, -milli
		}
		switch notation {
		case "fixed":
			return fmt.Sprintf("%s%d%s%03d0", sign, milli/1000, mark, milli%1000)
		case "exponent":
			return fmt.Sprintf("%s%d%s%dE-2", sign, milli/10, mark, milli%10)
		}
		return fmt.Sprint(sign, milli)
	}
	names := []string{
		pick(t, "t", "t", "Time", "TIMESTAMP"), pick(t, "id", "id", "track_id", "Agent ID"), "remark",
		pick(t, "x", "x", "pos_x"), pick(t, "y", "Y", "PositionY"), pick(t, "z", "z", "altitude"),
	}[:3+dimensions]
	if notation == "milli" {
		form := pick(t, "unit form", "%s (%s)", "%s[%s]", "%s_%s")
		names[0] = fmt.Sprintf(form, names[0], "ms")
		for i := 3; i < len(names); i++ {
			names[i] = fmt.Sprintf(form, names[i], "mm")
		}
	}
	order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5}[:len(names)]).Draw(t, "order")
	line := func(cells ...string) string {
		var out []string
		for _, i := range order {
			cell := cells[i]
			if quoteAll || cell == "" && sep[0] == ' ' || strings.ContainsAny(cell, sep+"\"\n\t#") {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			out = append(out, cell)
		}
		return strings.Join(out, sep) + trailing + "\n"
	}

	text := pick(t, "title", "", "Run 7, hall \"B\n\n", "# exported 2024-05-17\n") + pick(t, "header mark", "", "# ") + line(names...)
	for _, r := range rows {
		text += line(number(r.ms+epoch), r.id, pick(t, "remark", "", "ok", "a, b;\nc"), number(r.mm[0]), number(r.mm[1]), number(r.mm[2]))
		text += pick(t, "filler", "", "\n", "# pause\n", sep+sep+"\n", line(names...))
	}
	text = strings.ReplaceAll(text, "\n", pick(t, "line end", "\n", "\r\n", "\r"))

	bom := pick(t, "BOM", "", "\ufeff")
	switch pick(t, "encoding", "UTF-8", "UTF-16", "Windows-1252") {
	case "UTF-16":
		return toUTF16("\ufeff"+text, rapid.Bool().Draw(t, "big endian")), ""
	case "Windows-1252":
		// This encoding has no U+2212.
		if narrow, err := charmap.Windows1252.NewEncoder().String(text); err == nil {
			return narrow, "windows-1252"
		}
	}
	return bom + text, ""
}

func TestEveryDialectReadsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dimensions := pick(t, "dimensions", 2, 3)
		rows := drawRows(t, dimensions)
		text, encoding := write(t, rows, dimensions)
		got, err := Read("f", strings.NewReader(text), Options{Encoding: encoding})
		if want := model(rows); err != nil || !sameMotion(got, want) {
			t.Fatalf("%q\n got %v, %v\nwant %v", text, got, err, want)
		}
	})
}

func FuzzRead(f *testing.F) {
	add := func(text string, o Options) {
		f.Add(text, strings.Join([]string{o.Time, o.ID, o.X, o.Y, o.Z}, ","), uint8(o.FPS), uint8(o.DateOrder))
	}
	for _, text := range dialects {
		add(text, Options{})
	}
	for _, c := range refusals {
		add(c[0][:min(len(c[0]), 500)], Options{})
	}
	for _, c := range published {
		add(c.text, c.options)
	}
	for _, c := range doubts {
		add(c.text, c.options)
	}
	for _, c := range spellings {
		add(twoTimes(c.first, c.second), Options{})
	}
	message := regexp.MustCompile(`^f:[1-9]\d*: [^\x00-\x1f]+$`)
	f.Fuzz(func(t *testing.T, text, columns string, fps, order uint8) {
		c := strings.Split(columns+",,,,", ",")
		o := Options{Time: c[0], ID: c[1], X: c[2], Y: c[3], Z: c[4], FPS: float64(fps), DateOrder: DateOrder(order) % (YearFirst + 1)}
		rec, err := Read("f", strings.NewReader(text), o)
		if err != nil {
			if !message.MatchString(err.Error()) || len(err.Error()) > 3000 {
				t.Fatalf("malformed message %q", err)
			}
			return
		}
		checkSound(t, rec)
	})
}

// checkSound checks what Recording and Track promise.
func checkSound(t *testing.T, rec *Recording) {
	t.Helper()
	if rec.Tracks[0].Start() != 0 || !slices.IsSortedFunc(rec.Tracks, func(a, b Track) int { return cmp.Compare(a.Start(), b.Start()) }) {
		t.Fatal("the tracks are not in order from time 0")
	}
	within := func(lo, v, hi float64) bool { return lo <= v && v <= hi && math.Abs(v) <= maxCoordinate }
	for _, track := range rec.Tracks {
		if track.ID == "" || len(track.ID) > maxIDBytes || len(track.Times) != len(track.Points) || track.End() > rec.Duration {
			t.Fatalf("bad track %v", track)
		}
		for i, p := range track.Points {
			inBox := within(rec.Min.X, p.X, rec.Max.X) && within(rec.Min.Y, p.Y, rec.Max.Y) && within(rec.Min.Z, p.Z, rec.Max.Z)
			if !inBox || i > 0 && track.Times[i] <= track.Times[i-1] || track.At(track.Times[i]) != p {
				t.Fatalf("bad row %d of %q", i, track.ID)
			}
		}
	}
}
