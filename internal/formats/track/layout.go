package track

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// layout is what the top of a file says about its rows.
type layout struct {
	header
	options Options
	// above holds the lines above the first row, which come again where files were joined.
	above map[string]bool
}

// top is the part of a file that is searched for a header.
type top struct {
	options Options
	seps    string
	header  header              // the best one found, complete or not
	body    textfile.Cursor     // the line after it
	notes   []textfile.Sighting // the lines that are not empty
}

// findLayout returns the layout of a file and the start of its rows.
func findLayout(text string, o Options) (*layout, textfile.Cursor, error) {
	start := textfile.Cursor{Text: text, Line: 1}
	t, err := scanTop(start, o)
	if err != nil {
		return nil, start, err
	}
	l := &layout{header: t.header, options: o, above: map[string]bool{}}
	body := t.body
	if !l.complete() {
		if l.header, body, err = t.assumeHeader(start); err != nil {
			return nil, start, err
		}
	}
	if err := l.settle(); err != nil {
		return nil, start, err
	}
	body, unitsLine, err := l.skipToRows(body)
	if err != nil {
		return nil, start, err
	}
	l.adaptTo(body.Peek(), t.seps)
	if err := l.resolveUnits(); err != nil {
		return nil, start, err
	}
	for c := start; c.Line < body.Line; c = c.Skip() {
		line := c.Peek()
		l.above[line] = true
		if c.Line == l.line || c.Line == unitsLine {
			continue
		}
		if _, commented := textfile.CutComment(line); !commented && l.resemblesRow(line) {
			return nil, start, textfile.ErrorAt(c.Line, "this row stands above the header on line %d; move the header to the top", l.line)
		}
		if err := cmp.Or(l.checkComment(line, c.Line), l.checkNote(line, c.Line)); err != nil {
			return nil, start, err
		}
	}
	return l, body, nil
}

// skipToRows passes over the comments and the row of units below the header.
func (l *layout) skipToRows(c textfile.Cursor) (first textfile.Cursor, unitsLine int, err error) {
	for ; !c.Done(); c = c.Skip() {
		if textfile.IsEmpty(c.Peek()) {
			continue
		}
		text, commented := textfile.CutComment(c.Peek())
		if unitsLine == 0 {
			ok, err := l.takeUnits(textfile.TrimEnd(textfile.SplitLine(text, l.sep)), c.Line)
			if err != nil {
				return c, 0, err
			}
			if ok {
				unitsLine = c.Line
				continue
			}
		}
		if !commented || l.checkComment(c.Peek(), c.Line) != nil {
			return c, unitsLine, nil
		}
	}
	return c, 0, textfile.ErrorAt(max(l.line, 1), "there are no rows below the header")
}

// scanTop looks for the header. Titles can resemble one, so it goes on to the first row.
func scanTop(c textfile.Cursor, o Options) (top, error) {
	t := top{options: o, seps: textfile.Separators, header: newHeader(nil, o)}
	for seen := 0; !c.Done() && seen <= maxTitleLines; {
		line := c.Peek()
		if textfile.IsEmpty(line) {
			c = c.Skip()
			continue
		}
		seen++
		if sep, ok := textfile.CutSepLine(line); ok {
			if len(sep) != 1 || !strings.ContainsAny(sep, textfile.Separators) {
				return t, textfile.ErrorAt(c.Line, "the separator %s is not supported; use comma, semicolon, tab, bar or space", textfile.Show(sep))
			}
			t.seps, c = sep, c.Skip()
			continue
		}
		h, next := readHeader(c, t.seps, o)
		_, commented := textfile.CutComment(line)
		if _, isRow := guessSeparator(c, t.seps); isRow && !commented && !h.complete() && t.header.complete() {
			break
		}
		if h.score() > t.header.score() || h.complete() && t.header.yieldsTo(&h) {
			t.header, t.body = h, next
		}
		t.notes = append(t.notes, textfile.Sighting{Text: line, Line: c.Line})
		if c = c.Skip(); h.complete() {
			c = next
		}
	}
	return t, nil
}

// yieldsTo reports whether a later complete header replaces h.
// A plain line beats a comment; otherwise the likelier prose loses.
func (h *header) yieldsTo(later *header) bool {
	switch {
	case h.commented != later.commented:
		return h.commented
	case h.commented:
		return len(later.names) <= len(h.names)
	}
	return h.sep == textfile.Blanks && (later.sep != textfile.Blanks || len(later.names) < len(h.names))
}

// guessSeparator returns the separator that makes the line at c look like a row of data.
func guessSeparator(c textfile.Cursor, seps string) (byte, bool) {
	for _, sep := range []byte(seps) {
		cells, _, err := c.Split(sep, nil)
		if err == nil && len(cells) >= 3 && len(slices.DeleteFunc(cells, func(s string) bool { return !textfile.IsNumber(s) })) >= 2 {
			return sep, true
		}
	}
	return 0, false
}

// adaptTo fits the layout to the first row, since a header that was typed by
// hand is often spaced or separated in its own way.
func (l *layout) adaptTo(row, seps string) {
	if names := textfile.Filled(l.names); l.sep == '\t' && len(names) < len(l.names) && !l.usesEmptyName() && len(textfile.Filled(textfile.SplitLine(row, '\t'))) == len(names) {
		l.dropEmptyNames()
	}
	for _, sep := range []byte(string(l.sep) + seps) {
		// Blanks cannot show an empty cell, so they must not stand in for tabs that do.
		cells := textfile.SplitLine(row, sep)
		if l.numericCells(cells) == 3 && (sep == l.sep || len(textfile.TrimEnd(cells)) == len(l.names)) {
			l.sep = sep
			return
		}
	}
}

// usesEmptyName reports whether a flag has chosen a column that has no name.
func (l *layout) usesEmptyName() bool {
	return slices.ContainsFunc(l.columns[:], func(c column) bool { return c.index >= 0 && l.names[c.index] == "" })
}

// dropEmptyNames closes up a header that was lined up with runs of tabs.
func (l *layout) dropEmptyNames() {
	closeUp := func(index *int) {
		if *index >= 0 {
			*index = len(textfile.Filled(l.names[:*index]))
		}
	}
	for r := range roles {
		closeUp(&l.columns[r].index)
		for i := range l.candidates[r] {
			closeUp(&l.candidates[r][i].index)
		}
	}
	for i := range l.dates {
		closeUp(&l.dates[i])
	}
	l.names = textfile.Filled(l.names)
}

// numericCells counts which of t, x and y hold a value in cells.
func (l *layout) numericCells(cells []string) int {
	n := 0
	for _, r := range [...]role{roleT, roleX, roleY} {
		if i := l.columns[r].index; i < len(cells) {
			if textfile.IsNumber(cells[i]) || isDateTime(cells[i]) {
				n++
			}
		}
	}
	return n
}

// resemblesRow tells a row, even one with a broken cell, from a title that holds numbers.
func (l *layout) resemblesRow(line string) bool {
	cells := textfile.SplitLine(line, l.sep)
	n := l.numericCells(cells)
	return n == 3 || n == 2 && len(textfile.TrimEnd(cells)) <= len(l.names)
}

// checkComment refuses a comment that may be a row whose first cell begins with
// the comment mark, such as the id #7 or the spreadsheet error #DIV/0!.
func (l *layout) checkComment(line string, number int) error {
	text, commented := textfile.CutComment(line)
	if !commented || strings.HasPrefix(text, " ") {
		return nil
	}
	// A mark before a good number has only disabled its row.
	if n := l.numericCells(textfile.SplitLine(line, l.sep)); n < 2 || n == 2 && l.numericCells(textfile.SplitLine(text, l.sep)) == 3 {
		return nil
	}
	return textfile.ErrorAt(number, "%s may be a row or a comment; mend or quote its first cell, or put a space after the comment mark", textfile.Show(line))
}
