package track

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/textfile"
)

// column says where a role is found, and in which unit.
type column struct {
	index    int    // -1 if there is no such column
	unitName string // "" if the file states none
	unit     unit
}

// header is a line that names columns.
type header struct {
	line      int // 0 if the file has no header
	commented bool
	sep       byte
	names     []string
	columns   [roles]column
	twin      [roles]string // another name with the same claim to the role
	otherID   string        // a name for the id that lost to a better one
}

// label is what comments put before the names, as in "# columns: t id x y".
var label = regexp.MustCompile(`^\s*[\pL ]+[:=]`)

// readHeader reads the line at c as a header, with whichever separator gives the
// most known names, and returns the start of the next line.
func readHeader(c textfile.Cursor, seps string) (best header, next textfile.Cursor) {
	best, next = newHeader(nil), c.Skip()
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
		if h := newHeader(textfile.TrimEnd(names)); h.score() > best.score() {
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

func newHeader(names []string) header {
	h := header{names: names}
	for r := range roles {
		h.columns[r] = column{index: -1, unit: metre}
	}
	h.columns[roleT].unit = second
	var ranks [roles]int
	var ids []int
	for i, name := range names {
		m, unitName, ok := parseName(name)
		if !ok {
			continue
		}
		if m.role == roleID {
			ids = append(ids, i)
		}
		switch c := &h.columns[m.role]; {
		case c.index < 0 || m.rank < ranks[m.role]:
			c.index, c.unitName, ranks[m.role], h.twin[m.role] = i, unitName, m.rank, ""
		case m.rank == ranks[m.role]:
			h.twin[m.role] = name
		}
	}
	if i := slices.IndexFunc(ids, func(i int) bool { return i != h.columns[roleID].index }); i >= 0 {
		h.otherID = names[ids[i]]
	}
	return h
}

// score counts the required columns that h has.
func (h *header) score() int {
	n := 0
	for _, c := range h.columns[:roleZ] {
		if c.index >= 0 {
			n++
		}
	}
	return n
}

func (h *header) complete() bool { return h.score() == int(roleZ) }

// check reports missing and duplicate columns.
func (h *header) check() error {
	for r := range roles {
		if h.twin[r] != "" {
			return textfile.ErrorAt(h.line, "the columns %s and %s both mean %s; remove or rename one", textfile.Show(h.names[h.columns[r].index]), textfile.Show(h.twin[r]), r)
		}
		if h.columns[r].index >= 0 || r == roleZ {
			continue
		}
		all := strings.Join(h.names, ",")
		fix := "a recording needs t, id, x and y"
		if lower := strings.ToLower(all); r == roleT && strings.Contains(lower, "frame") {
			fix = "divide the frame numbers by the frame rate and name that column t"
		} else if r >= roleX && strings.Contains(lower, "lat") && strings.Contains(lower, "lon") {
			fix = "project latitude and longitude to metres, such as UTM, and name them x and y"
		}
		return textfile.ErrorAt(h.line, "the header %s has no %s column; %s", textfile.Show(all), r, fix)
	}
	return nil
}

// takeUnits adopts a row of units, such as "s,-,cm,cm". It reports false if cells is something else.
func (h *header) takeUnits(cells []string, line int) (bool, error) {
	if len(cells) > len(h.names) {
		return false, nil
	}
	var stated [roles]string
	for r, c := range h.columns {
		if c.index < 0 || c.index >= len(cells) || role(r) == roleID {
			continue
		}
		stated[r] = bareUnit(cells[c.index])
		if _, known := units[stated[r]]; !known && stated[r] != "" {
			return false, nil
		}
	}
	for r, name := range stated {
		c := &h.columns[r]
		if name == "" {
			continue
		}
		if c.unitName != "" && units[c.unitName] != units[name] {
			return false, textfile.ErrorAt(line, "the unit %s contradicts %s in the header", textfile.Show(name), textfile.Show(h.names[c.index]))
		}
		c.unitName = name
	}
	// Without a single unit, only dashes tell such a row from one that lost its numbers.
	dashes := !slices.ContainsFunc(cells, func(s string) bool { return bareUnit(s) != "" })
	return stated != [roles]string{} || dashes && len(cells) > 0, nil
}

// resolveUnits turns the stated units into factors.
func (h *header) resolveUnits() error {
	for r := range roles {
		c := &h.columns[r]
		if c.unitName == "" || r == roleID || r == roleT && c.unitName == "utc" {
			continue
		}
		if c.unit = units[c.unitName]; c.unit.factor == 0 || c.unit.isTime != (r == roleT) {
			known := "m, km, cm, mm, ft, yd or in"
			if r == roleT {
				known = "s, ms, us, ns, min or h"
			}
			return textfile.ErrorAt(h.line, "the unit %s of column %s cannot be converted; use %s", textfile.Show(c.unitName), textfile.Show(h.names[c.index]), known)
		}
	}
	for _, c := range h.columns[roleX:] {
		for _, other := range h.columns[roleX:] {
			if c.index >= 0 && c.unitName == "" && other.unit != metre {
				return textfile.ErrorAt(h.line, "column %s is in %s, but %s states no unit; give each coordinate its unit",
					textfile.Show(h.names[other.index]), other.unitName, textfile.Show(h.names[c.index]))
			}
		}
	}
	return nil
}

// unitMention finds "in cm", "(cm)" and "x/cm", but not "every 40 ms" or "in km/h".
var unitMention = regexp.MustCompile(`(?:\bin\s+|[(\[]|\b[txyz]/)([\pL/]+)`)

// rate finds "frames per second", which is no column's unit.
var rate = regexp.MustCompile(`\pL+\s+per\b`)

// everyday holds the units that are also common words, as in "walking in step" or "filmed in US cities".
// They count only in a line where quantity finds something for them to measure.
var (
	everyday = strings.Fields("us h min mins minute minutes hour hours days frame frames tick ticks step steps foot yard mi")
	quantity = regexp.MustCompile(`\b([txyz]|time\w*|position\w*|coord\w*|length\w*|distance\w*|values?)\b|\bunits?\s*([:=]|(is|are|of)\b)`)
)

// checkNote refuses a title or comment that speaks of a unit which the columns do not state:
// prose cannot be trusted to convert by, nor can it be ignored.
func (h *header) checkNote(text string, line int) error {
	text = rate.ReplaceAllString(strings.ToLower(text), "")
	measures := quantity.MatchString(text)
	var mentioned []string
	if w := words(text); slices.Contains(w, "unit") || slices.Contains(w, "units") {
		mentioned = w
	}
	for _, m := range unitMention.FindAllStringSubmatch(text, -1) {
		mentioned = append(mentioned, m[1])
	}
	for _, name := range mentioned {
		u, known := units[name]
		if !known || u.isBase() || name == "in" || !measures && slices.Contains(everyday, name) {
			continue
		}
		r, base := roleX, "m"
		if u.isTime {
			r, base = roleT, "s"
		}
		if h.columns[r].unitName == "" {
			return textfile.ErrorAt(line, `this line mentions the unit %s, but the header states none; name the columns with their units, as in "%s (%s)" or "%[2]s (%[4]s)"`, textfile.Show(name), r, name, base)
		}
	}
	return nil
}
