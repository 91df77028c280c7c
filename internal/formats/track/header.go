package track

import (
	"regexp"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// label is what comments put before the names, as in "# columns: t id x y".
var label = regexp.MustCompile(`^\s*[\pL ]+[:=]`)

// readHeader reads the line at c as a header, with whichever separator gives the
// most known names, and returns the start of the next line.
func readHeader(c textfile.Cursor, seps string, o Options) (best header, next textfile.Cursor) {
	best, next = newHeader(nil, o), c.Skip()
	text, commented := textfile.CutComment(c.Peek())
	for _, sep := range []byte(seps) {
		var names []string
		after := c.Skip()
		if commented {
			names = textfile.SplitLine(strings.TrimLeft(label.ReplaceAllString(text, ""), " \t"), sep)
		} else if cells, end, err := c.Split(sep, nil); err == nil {
			names, after = cells, end
		}
		if sep == textfile.Blanks {
			names = attachUnits(names)
		}
		if h := newHeader(textfile.TrimEnd(names), o); h.score() > best.score() {
			h.line, h.commented, h.sep = c.Line, commented, sep
			best, next = h, after
		}
	}
	return best, next
}

// attachUnits mends "x [m]" after it was split at blanks.
func attachUnits(cells []string) []string {
	var names []string
	for i := 0; i < len(cells); i++ {
		name := cells[i]
		if i+1 < len(cells) && strings.IndexAny(cells[i+1], "([{") == 0 {
			i++
			name += " " + cells[i]
		}
		names = append(names, name)
	}
	return names
}
