package track

import (
	"cmp"
	"slices"
	"strings"
)

// layout is what the top of a file says about its rows.
type layout struct {
	header
	// above holds the lines above the first row, which come again where files were joined.
	above map[string]bool
}

// top is the part of a file that is searched for a header.
type top struct {
	seps   string
	header header     // the best one found, complete or not
	body   cursor     // the line after it
	notes  []sighting // the lines that are not empty
}

// findLayout returns the layout of a file and the start of its rows.
func findLayout(text string) (*layout, cursor, error) {
	start := cursor{text, 1}
	t, err := scanTop(start)
	if err != nil {
		return nil, start, err
	}
	l := &layout{header: t.header, above: map[string]bool{}}
	body := t.body
	if l.complete() {
		err = l.check()
	} else {
		l.header, body, err = t.assumeHeader(start)
	}
	if err != nil {
		return nil, start, err
	}
	body, unitsLine, err := l.skipToRows(body)
	if err != nil {
		return nil, start, err
	}
	l.adaptTo(body.peek(), t.seps)
	if err := l.resolveUnits(); err != nil {
		return nil, start, err
	}
	for c := start; c.line < body.line; c = c.skip() {
		line := c.peek()
		l.above[line] = true
		if c.line == l.line || c.line == unitsLine {
			continue
		}
		if _, commented := cutComment(line); !commented && l.resemblesRow(line) {
			return nil, start, errorAt(c.line, "this row stands above the header on line %d; move the header to the top", l.line)
		}
		if err := cmp.Or(l.checkComment(line, c.line), l.checkNote(line, c.line)); err != nil {
			return nil, start, err
		}
	}
	return l, body, nil
}

// skipToRows passes over the comments and the row of units below the header.
func (l *layout) skipToRows(c cursor) (first cursor, unitsLine int, err error) {
	for ; !c.done(); c = c.skip() {
		if isEmpty(c.peek()) {
			continue
		}
		text, commented := cutComment(c.peek())
		if unitsLine == 0 {
			ok, err := l.takeUnits(trimEnd(splitLine(text, l.sep)), c.line)
			if err != nil {
				return c, 0, err
			}
			if ok {
				unitsLine = c.line
				continue
			}
		}
		if !commented || l.checkComment(c.peek(), c.line) != nil {
			return c, unitsLine, nil
		}
	}
	return c, 0, errorAt(max(l.line, 1), "there are no rows below the header")
}

// scanTop looks for the header. Titles can resemble one, so it goes on to the first row.
func scanTop(c cursor) (top, error) {
	t := top{seps: separators, header: newHeader(nil)}
	for seen := 0; !c.done() && seen <= maxTitleLines; {
		line := c.peek()
		if isEmpty(line) {
			c = c.skip()
			continue
		}
		seen++
		if sep, ok := cutSepLine(line); ok {
			if len(sep) != 1 || !strings.Contains(separators, sep) {
				return t, errorAt(c.line, "the separator %s is not supported; use comma, semicolon, tab, bar or space", show(sep))
			}
			t.seps, c = sep, c.skip()
			continue
		}
		h, next := readHeader(c, t.seps)
		_, commented := cutComment(line)
		if _, isRow := guessSeparator(c, t.seps); isRow && !commented && !h.complete() && t.header.complete() {
			break
		}
		if h.score() > t.header.score() || h.complete() && t.header.yieldsTo(&h) {
			t.header, t.body = h, next
		}
		t.notes = append(t.notes, sighting{line, c.line})
		if c = c.skip(); h.complete() {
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
	return h.sep == blanks && (later.sep != blanks || len(later.names) < len(h.names))
}

// cutSepLine reads the "sep=;" line that Excel understands.
func cutSepLine(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=")
	if !ok || rest == "" || strings.Trim(rest[1:], separators+`"`) != "" {
		return "", false
	}
	return rest[:1], true
}

// guessSeparator returns the separator that makes the line at c look like a row of data.
func guessSeparator(c cursor, seps string) (byte, bool) {
	for _, sep := range []byte(seps) {
		cells, _, err := c.split(sep, nil)
		if err == nil && len(cells) >= 3 && len(slices.DeleteFunc(cells, func(s string) bool { return !isNumber(s) })) >= 2 {
			return sep, true
		}
	}
	return 0, false
}

// assumeHeader takes a file without a complete header for t, id, x, y and maybe z,
// unless something above its first row looks like an attempt at a header.
func (t *top) assumeHeader(c cursor) (header, cursor, error) {
	if len(t.notes) == 0 {
		return header{}, c, errorAt(1, "the file is empty")
	}
	var sep byte
	first := slices.IndexFunc(t.notes, func(n sighting) bool {
		text, commented := cutComment(n.text)
		var ok bool
		sep, ok = guessSeparator(cursor{text: text}, t.seps)
		return ok && !commented
	})
	near := &t.header
	if first < 0 {
		if near.score() >= 2 {
			return header{}, c, near.check()
		}
		return header{}, c, errorAt(t.notes[0].line, "found %s, and no header such as t,id,x,y in the first %d lines", show(t.notes[0].text), maxTitleLines)
	}
	row := t.notes[first]
	width := len(trimEnd(splitLine(row.text, sep)))
	if near.score() >= 2 && (!near.commented || len(near.names) == width) {
		return header{}, c, near.check()
	}
	for _, n := range t.notes[:first] {
		cells := filled(splitLine(n.text, sep))
		isTitle := len(cells) == 1 || sep == blanks && len(cells) > 0 && len(cells) != width
		if _, commented := cutComment(n.text); !commented && (!isTitle || countDigits(cells[0]) > 0) {
			return header{}, c, errorAt(n.line, "%s is neither a row nor a known header; name the columns t, id, x and y", show(n.text))
		}
	}
	if width != 4 && width != 5 {
		return header{}, c, errorAt(row.line, "there is no header, and the row has %d cells; add a line that names the columns t, id, x and y", width)
	}
	h := newHeader([]string{"t", "id", "x", "y", "z"}[:width])
	h.sep = sep
	for c.line < row.line {
		c = c.skip()
	}
	return h, c, nil
}

// adaptTo fits the layout to the first row, since a header that was typed by
// hand is often spaced or separated in its own way.
func (l *layout) adaptTo(row, seps string) {
	if names := filled(l.names); l.sep == '\t' && len(names) < len(l.names) && len(filled(splitLine(row, '\t'))) == len(names) {
		for r, c := range l.columns {
			if c.index >= 0 {
				l.columns[r].index = len(filled(l.names[:c.index]))
			}
		}
		l.names = names
	}
	for _, sep := range []byte(string(l.sep) + seps) {
		// Blanks cannot show an empty cell, so they must not stand in for tabs that do.
		cells := splitLine(row, sep)
		if l.numericCells(cells) == 3 && (sep == l.sep || len(trimEnd(cells)) == len(l.names)) {
			l.sep = sep
			return
		}
	}
}

// numericCells counts which of t, x and y hold a value in cells.
func (l *layout) numericCells(cells []string) int {
	n := 0
	for _, r := range [...]role{roleT, roleX, roleY} {
		if i := l.columns[r].index; i < len(cells) {
			if _, _, isDate := parseDate(cells[i]); isDate || isNumber(cells[i]) {
				n++
			}
		}
	}
	return n
}

// resemblesRow tells a row, even one with a broken cell, from a title that holds numbers.
func (l *layout) resemblesRow(line string) bool {
	cells := splitLine(line, l.sep)
	n := l.numericCells(cells)
	return n == 3 || n == 2 && len(trimEnd(cells)) <= len(l.names)
}

// checkComment refuses a comment that may be a row whose first cell begins with
// the comment mark, such as the id #7 or the spreadsheet error #DIV/0!.
func (l *layout) checkComment(line string, number int) error {
	text, commented := cutComment(line)
	if !commented || strings.HasPrefix(text, " ") {
		return nil
	}
	// A mark before a good number has only disabled its row.
	if n := l.numericCells(splitLine(line, l.sep)); n < 2 || n == 2 && l.numericCells(splitLine(text, l.sep)) == 3 {
		return nil
	}
	return errorAt(number, "%s may be a row or a comment; mend or quote its first cell, or put a space after the comment mark", show(line))
}
