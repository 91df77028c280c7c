package mapfile

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"
	"unicode/utf16"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

var walls = &Options{Blocked: []string{"Walls"}}

// read loads text as the file "maps/f". The others are pairs of a name and its text.
func read(text string, o *Options, others ...string) (*nav.Level, error) {
	files := fstest.MapFS{"maps/f": {Data: []byte(text)}}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	return LoadFS(files, "maps/f", o)
}

func mustRead(t *testing.T, text string, o *Options, others ...string) *nav.Level {
	t.Helper()
	level, err := read(text, o, others...)
	if err != nil {
		t.Fatalf("%v, in %.300q", err, text)
	}
	return level
}

func refused(t *testing.T, text string, o *Options, want string, others ...string) {
	t.Helper()
	if _, err := read(text, o, others...); err == nil || !strings.HasPrefix(err.Error(), "maps/f:") || !strings.Contains(err.Error(), want) {
		t.Errorf("%.300q:\n got %v\nwant %s", text, err, want)
	}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// drawn shows a grid as rows of . and @, with a bar between them.
func drawn(g *nav.Grid) string {
	var b strings.Builder
	for i, blocked := range g.Blocked {
		if i > 0 && i%g.Width == 0 {
			b.WriteByte('|')
		}
		b.WriteByte(map[bool]byte{false: '.', true: '@'}[blocked])
	}
	return b.String()
}

// savedForms returns a text as editors save it.
func savedForms(text string) map[string]string {
	wide := func(bom string, high int) string {
		b := []byte(bom)
		for _, unit := range utf16.Encode([]rune(text)) {
			b = append(b, byte(unit>>(8*high)), byte(unit>>(8-8*high)))
		}
		return string(b)
	}
	return map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"BOM": "\ufeff" + text, "UTF-16LE": wide("\xff\xfe", 0), "UTF-16BE": wide("\xfe\xff", 1),
		"blank lines": "\n" + strings.ReplaceAll(text, "\n", "\n\n"), "padded": strings.ReplaceAll(text, "\n", " \t\n  "),
		"no last line end": strings.TrimSuffix(text, "\n"),
	}
}

func inside(polygon nav.Polygon, p geom.Vec2) bool {
	in := false
	for i, a := range polygon {
		if b := polygon[(i+1)%len(polygon)]; a.Y > p.Y != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
			in = !in
		}
	}
	return in
}

// walkable tests a point against a grid or an outline, at one unit to the cell.
func walkable(l *nav.Level, x, y float64) bool {
	for _, o := range l.Obstacles {
		if inside(o, geom.Vec2{X: x, Y: y}) {
			return false
		}
	}
	if g := l.Grid; g != nil {
		return x > 0 && y > 0 && int(x) < g.Width && int(y) < g.Height && !g.Blocked[int(y)*g.Width+int(x)]
	}
	return inside(l.Outline, geom.Vec2{X: x, Y: y})
}

// fuzz checks that any input gives a well-formed level or a printable error.
func fuzz(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := read(text, walls, linkedFiles...)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "maps/f:") || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		if g := l.Grid; g != nil && (g.Width < 1 || len(g.Blocked) != g.Width*g.Height) {
			t.Fatalf("a grid of %d × %d has %d cells", g.Width, g.Height, len(g.Blocked))
		}
		polygons := l.Obstacles
		if l.Floor != nil {
			for _, face := range l.Floor.Faces {
				var polygon nav.Polygon
				for _, i := range face {
					polygon = append(polygon, l.Floor.Vertices[i].XY())
				}
				polygons = append(polygons, polygon)
			}
		} else if l.Grid == nil {
			polygons = append(polygons, l.Outline)
		}
		for _, polygon := range polygons {
			for _, p := range polygon {
				if len(polygon) < 2 || math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) {
					t.Fatalf("a polygon is %v", polygon)
				}
			}
		}
	})
}
