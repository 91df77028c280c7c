package track

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

const (
	head  = "t,id,x,y\n"
	rows  = "0,a,1.5,-2\n0.5,a,3,4\n"
	plain = head + rows
)

func toUTF16(s string, bigEndian bool) string {
	var b []byte
	for _, u := range utf16.Encode([]rune(s)) {
		if bigEndian {
			u = u<<8 | u>>8
		}
		b = append(b, byte(u), byte(u>>8))
	}
	return string(b)
}

func mustRead(t *testing.T, text string) *Recording {
	t.Helper()
	rec, err := Read("f", strings.NewReader(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rec
}

// sameMotion compares two recordings, their notes aside.
func sameMotion(a, b *Recording) bool {
	return reflect.DeepEqual(a.Tracks, b.Tracks) && a.Duration == b.Duration && a.Min == b.Min && a.Max == b.Max
}

// dialects all hold the same recording as plain.
var dialects = map[string]string{
	"plain":               plain,
	"no final line end":   strings.TrimSpace(plain),
	"DOS":                 strings.ReplaceAll(plain, "\n", "\r\n") + "\x1a",
	"lone CR":             strings.ReplaceAll(plain, "\n", "\r"),
	"UTF-16 with BOM":     toUTF16("\ufeff"+plain, false),
	"decimal commas":      "t;id;x;y\n0;a;1,5;-2\n0,5;a;3;4\n",
	"quoted commas":       head + "0,a,\"1,5\",-2\n\"0,5\", \"a\" ,3,4\n",
	"sep line":            "sep=;\nt;id;x;y\n0;a;1.5;-2\n0.5;a;3;4\n",
	"aligned spaces":      "  Time (s)  id  x [m]  y [m]\n  0,0   a  1,5  -2 \n  0,5   a  3     4\n",
	"aligned tabs":        "t\t\tid\tx\t\ty\n0\t\ta\t1.5\t-2\n0.5\ta\t3\t\t4\n",
	"tabs, empty extra":   "t\tnote\tid\tx\ty\n0\t\ta\t1.5\t-2\n0.5\tb c\ta\t3\t4\n",
	"Markdown":            "| t | id | x | y |\n|---|---|---|---|\n| 0 | a | 1.5 | -2 |\n| 0.5 | a | 3 | 4 |\n",
	"code fence":          "```csv\n" + plain + "```\n",
	"synonyms":            "PosY,track_id,Timestamp,x position\n-2,a,0,1.5\n4,a,0.5,3\n",
	"plain name wins":     "t,id,x,y,time,name,x_min\n0,a,1.5,-2,7,b,0\n0.5,a,3,4,9,c,0\n",
	"index column":        ",t,id,x,y\n0,0,a,1.5,-2\n1,0.5,a,3,4\n",
	"units":               "timeMs,id,x/cm,y in mm\n0,a,150,-2000\n500,a,300,4000\n",
	"units row":           head + "ms,-,[cm],[cm]\n0,a,150,-200\n500,a,300,400\n",
	"commented header":    "# 25 fps\n# columns: t id x y\n# t is the time of id at x and y\n" + rows,
	"no header":           "Run one\n" + rows,
	"titles":              "The \"t id x y\" run, 12 03 2024\nt id x y of all\n,,,\n" + plain,
	"title with numbers":  "Corridor experiment 2013 480 people\nt id x y\n0 a 1.5 -2\n0.5 a 3 4\n",
	"unit words in prose": "Walking in step, filmed in US cities\n# 480 units, 25 frames per second in real time\n" + plain + "# goal in minute 5\n",
	"comments":            head + "# it's \"odd\n0,a,1.5,-2\n#0.2,a,9,9\n// c\n\"# a, b\",,,\n0.5,a,3,4\n",
	"joined files":        "\ufeffRun\n" + head + "0,a,1.5,-2\n\ufeffRun\nT,ID,X,Y\n0.5,a,3,4\n",
	"trailing":            "t,id,x,y,\n0,a,1.5,-2,,\n,,,\n0.5,a,3,4\n",
	"remarks":             "t,id,x,y,\"a\nnote\"\n0,a,1.5,-2\n0.5,a,3,4,\"one, \"\"two\"\"\nthree\"\n",
	"unsorted, repeated":  head + "0.5,a,3,4\n" + rows,
	"notation":            head + "-0,a,+15E-1,\u22122.\n.5,a,0.3e+1,4\n",
	"Unix time":           head + "1700000000.1,a,1.5,-2\n1700000000.6,a,3,4\n",
	"Unix nanoseconds":    "t_ns,id,x,y\n1700000000000000001,a,1.5,-2\n1700000000500000001,a,3,4\n",
	"dates":               head + "2024-05-17T23:59:59.75Z,a,1.5,-2\n2024-05-18 02:00:00.25+02:00,a,3,4\n",
}

func TestDialects(t *testing.T) {
	want := &Recording{
		Tracks:   []Track{{"a", []float64{0, 0.5}, []geom.Vec3{geom.V(1.5, -2), geom.V(3, 4)}}},
		Duration: 0.5, Min: geom.V(1.5, -2), Max: geom.V(3, 4),
	}
	for name, text := range dialects {
		t.Run(name, func(t *testing.T) {
			got, err := Read("f", iotest.OneByteReader(strings.NewReader(text)), Options{})
			if err != nil || !sameMotion(got, want) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		text     string
		id       string
		point    geom.Vec3
		duration float64
	}{
		{head + "0,Zoë €,1,2\n1,Zoë €,1,2\n", "Zoë €", geom.V(1, 2), 1},
		{head + "0,007,1.234,2\n", "007", geom.V(1.234, 2), 0},
		{"id,t,x,y\n\"#7\",0,1,2\n", "#7", geom.V(1, 2), 0},
		{"0,7,1,2,3\n0.5,7,1,2,3\n", "7", geom.Vec3{X: 1, Y: 2, Z: 3}, 0.5},
		{"t;id;x;y\n0;a;1,234;0,5\n", "a", geom.V(1.234, 0.5), 0},
		{"t;id;x;y\n0;a;1.234;5.411.000,25\n", "a", geom.V(1234, 5411000.25), 0},
		{head + "0,a,\"1,234\",\"2,000.5\"\n", "a", geom.V(1234, 2000.5), 0},
		{"t;id;x;y\n0.5;a;412.345,5;5 411 000\n", "a", geom.V(412345.5, 5411000), 0},
		{"t (h),id,x (ft),y (km)\n0,a,10,1e7\n0.000000000001,a,0,0\n", "a", geom.V(3.048, 1e10), 4e-9},
		{"t [min],id,x,y\n-1,a,0,0\n0.5,a,0,0\n", "a", geom.Vec3{}, 90},
	} {
		rec := mustRead(t, c.text)
		if got := rec.Tracks[0]; len(rec.Tracks) != 1 || got.ID != c.id || got.Points[0] != c.point || rec.Duration != c.duration {
			t.Errorf("%q: got %v", c.text, rec)
		}
	}
}

// refusals pairs a file with the start of its error.
var refusals = [][2]string{
	{"", "f:1: the file is empty"},
	{"\n,,,\n", "f:1: the file is empty"},
	{head, "f:1: there are no rows"},
	{"hello\n", `f:1: found "hello", and no header`},
	{"PK\x03\x04rest", "f:1: this is a spreadsheet"},
	{"\x1f\x8b\x08", "f:1: this file is compressed with gzip"},
	{plain + "\x00\x00", "f:4: this is binary data"},
	{toUTF16("\ufeff"+plain, false) + "1", "f:4: the bytes of this line do not fit the encoding UTF-16"},
	{toUTF16(plain, true), "f:1: this is binary data"},
	{plain + "1,\xc8\xe2\xe0\xed,1,2\n", "f:4: the bytes of this line do not fit the encoding UTF-8; name the right one with --encoding"},
	{"sep=:\n" + plain, `f:1: the separator ":"`},
	{"t,id,x\n0,a,1\n", `f:1: found no column for y; choose with --y; the columns are "t", "id", "x"`},
	{"# id frame x y\n1 1 2 3\n", `f:1: column "frame" holds frame numbers; say how many there are in a second with --fps`},
	{"a,b,c,d\n" + rows, `f:1: found no column for t, id, x, y; choose with --time, --id, --x, --y`},
	{"t,id,x,y,X\n0,a,1,2,3\n", `f:1: the columns "x" and "X" both mean x`},
	{"id,t,lane_id,x,y\n1,0,a,1,2\n2,1,a,1,2\n", `f:1: "id" differs in every row`},
	{"t,id,x (px),y (px)\n" + rows, `f:1: the unit "px"`},
	{"t (m),id,x,y\n" + rows, `f:1: the unit "m"`},
	{"t,id,x_cm,y\n" + rows, `f:1: column "x_cm" is in cm, but "y"`},
	{"t (s),id,x,y\nms,,m,m\n" + rows, `f:2: the unit "ms" contradicts`},
	{"# positions in cm\n" + plain, `f:1: this line mentions the unit "cm"`},
	{head + "# Units: ms, m\n" + rows, `f:2: this line mentions the unit "ms"`},
	{"# time in frames\n" + plain, `f:1: this line mentions the unit "frames"`},
	{"# Units: min, m\n" + plain, `f:1: this line mentions the unit "min"`},
	{plain + "# from here on in cm\n", `f:4: this line mentions the unit "cm"`},
	{plain + "\"# x, y in cm\",,,\n", `f:4: this line mentions the unit "cm"`},
	{"0,a,?,2\n" + plain, "f:1: this row stands above the header on line 2"},
	{plain + "t,id,y,x\n", "f:4: this header changes"},
	{plain + "# t,id,x_cm,y_cm\n", "f:4: this header changes"},
	{head + "0,a,?,?\n" + plain, `f:2: x is "?"`},
	{rows + plain, "f:1: this row stands above the header on line 3"},
	{"0,1,2,3\n1,1,2,3\n", "f:1: there is no header, and the values"},
	{"0.5,1.5,2,3\n", "f:1: there is no header, and the values"},
	{"0,a,1,2,3,4\n", "f:1: there is no header, and the row has 6"},
	{"0 a\n0.5 a 1 2\n", `f:1: "0 a" is neither`},
	{"t;id;x;y\n0;a;1,234;2\n", `f:2: "1,234" is ambiguous, and no other number settles it; write "1,2340"`},
	{"t;id;x;y\n0;a;1.234;2\n", `f:2: "1.234" is ambiguous`},
	{"t\tid\tx\ty\n0.5\ta\t1,234\t2\n", `f:2: "1,234" is ambiguous beside "0.5"`},
	{"t;id;x;y\n0.5;a;1.234.567;2\n", `f:2: "1.234.567" has '.' between thousands`},
	{plain + "1,a,1,-Inf\n", `f:4: y is "-Inf"`},
	{plain + "1,a,0x10,1\n", `f:4: x is "0x10"`},
	{plain + "1,a,1.2.3,1\n", `f:4: x is "1.2.3"`},
	{plain + "1,a,\x1b" + strings.Repeat("é", 99) + ",1\n", `f:4: x is "\x1b` + strings.Repeat("é", 19) + `…", not`},
	{plain + "1,,1,5\n", "f:4: the id is missing"},
	{plain + "1,#N/A,1,5\n", "f:4: the id is missing"},
	{plain + "Total,,4.5,2\n", `f:4: t is "Total"`},
	{plain + "#DIV/0!,a,1,5\n", `f:4: "#DIV/0!,a,1,5" may be a row`},
	{"#DIV/0!,a,1,5\n" + rows, `f:1: "#DIV/0!,a,1,5" may be a row`},
	{"id,t,x,y\n#7,0,1,5\n", `f:2: "#7,0,1,5" may be a row`},
	{head + "0,7,1,2\n1,7.0,1,2\n", `f:3: the id "7.0" may or may not be "7"`},
	{head + "0,O'Neil,1,2\n1,O’Neil,1,2\n", `f:3: the id "O’Neil" may or may not`},
	{plain + "1,a,1\n", "f:4: expected 4 cells"},
	{plain + "1,a,1,5,2,5\n", `f:4: expected 4 cells ("t,id,x,y"), found 6; with decimal commas`},
	{"t id x y speed\n0 a 2 9\n1 a 1 2 9\n", "f:2: expected 5 cells"},
	{plain + "1,a,1,", "f:4: the last row ends before its y"},
	{plain + "1,a,1", "f:4: the last row has 3 of 4 cells"},
	{head + strings.Repeat("0,a,1,2.25\n", 10) + "1,a,1,2.2", "f:12: the file seems cut short"},
	{plain + "1,\"a,1,2\n", "f:4: the quote that opens"},
	{plain + "1,\"a\"b,1,2\n", `f:4: "b,1,2" follows a closing quote`},
	{"t,id,x,y,note\n0,a,1,2,\"b\n1,a,1,2,c\"\n", "f:2: a quote on this line runs on"},
	{head + "0,\"a\nb\",1,2\n1,c,?,2\n", `f:4: x is "?"`},
	{plain + "2024-05-17T09:30:00Z,a,1,2\n", `f:4: t is "2024-05-17T09:30:00Z", a date`},
	{head + "9024-05-17T09:30:00Z,a,1,2\n", `f:2: t is "9024-05-17T09:30:00Z", more than`},
	{head + "17000000000,a,1,2\n", `f:2: t is "17000000000", beyond the limit`},
	{plain + "2678400.001,a,1,2\n", "f:4: this row comes later than the limit of 31 days"},
	{plain + "1,a,1.00001e10,2\n", `f:4: x is "1.00001e10", beyond the limit`},
	{plain + "1,a,1e999,2\n", `f:4: x is "1e999", beyond the limit`},
	{plain + "1," + strings.Repeat("a", maxIDBytes+1) + ",1,2\n", `f:4: the id "aaa`},
	{plain + strings.Repeat("#", maxLineBytes+1) + "\n", "f:4: the line is longer"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		if _, err := Read("f", strings.NewReader(c[0]), Options{}); err == nil || !strings.HasPrefix(err.Error(), c[1]) {
			t.Errorf("%s:\n got %v\nwant %s", textfile.Show(c[0]), err, c[1])
		}
	}
}

func TestAtTheLimits(t *testing.T) {
	id := strings.Repeat("a", maxIDBytes)
	rec := mustRead(t, plain+strings.Repeat("#", maxLineBytes)+"\r\n2678400,"+id+",-1e10,1e10\n")
	if rec.Tracks[1].ID != id || rec.Duration != 2678400 || rec.Min.X != -1e10 {
		t.Errorf("got %v", rec)
	}
}

func TestLongLineIsRefusedEarly(t *testing.T) {
	r := strings.NewReader(strings.Repeat("a", 16*maxLineBytes))
	if _, err := Read("f", r, Options{}); err == nil || r.Len() < 14*maxLineBytes {
		t.Errorf("got %v with %d bytes unread", err, r.Len())
	}
}

func TestReadErrorIsKept(t *testing.T) {
	r := io.MultiReader(strings.NewReader(head+strings.Repeat(rows, 99)), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := Read("f", r, Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "run.csv")
	if _, err := Load(path, Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	if _, err := Load(dir, Options{}); err == nil || !strings.HasPrefix(err.Error(), dir+": this is a directory") {
		t.Errorf("directory: %v", err)
	}
	if err := os.WriteFile(path, []byte(plain), 0o600); err != nil {
		t.Fatal(err)
	}
	if rec, err := Load(path, Options{}); err != nil || rec.Duration != 0.5 {
		t.Errorf("got %v, %v", rec, err)
	}
	if err := os.Truncate(path, maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path, Options{}); !errors.Is(err, textfile.ErrTooLarge) {
		t.Errorf("large file: %v", err)
	}
}

func TestAt(t *testing.T) {
	track := &mustRead(t, plain+"1,b,0,0\n2,b,4,2\n6,b,4,10\n").Tracks[1]
	if track.Start() != 1 || track.End() != 6 {
		t.Errorf("alive from %v to %v", track.Start(), track.End())
	}
	for time, want := range map[float64]geom.Vec3{
		0: {}, 1: {}, 1.25: geom.V(1, 0.5), 2: geom.V(4, 2), 5: geom.V(4, 8), 6: geom.V(4, 10), math.Inf(1): geom.V(4, 10),
	} {
		if got := track.At(time); got != want {
			t.Errorf("At(%v) = %v, want %v", time, got, want)
		}
	}
}
