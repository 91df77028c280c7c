package track

import (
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
	notes  []sighting // the other lines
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
	unitsLine := 0
	for ; !body.done(); body = body.skip() {
		if isEmpty(body.peek()) {
			continue
		}
		line, commented := cutComment(body.peek())
		if unitsLine == 0 {
			ok, err := l.takeUnits(trimEnd(splitLine(line, l.sep)), body.line)
			if err != nil {
				return nil, start, err
			}
			if ok {
				unitsLine = body.line
				continue
			}
		}
		if !commented || l.hidesRow(line) {
			break
		}
	}
	if body.done() {
		return nil, start, errorAt(l.line, "there are no rows below the header")
	}
	l.adaptTo(body.peek(), t.seps)
	if err := l.resolveUnits(); err != nil {
		return nil, start, err
	}
	for _, n := range t.notes {
		if n.line >= body.line || n.line == unitsLine {
			continue
		}
		if _, commented := cutComment(n.text); !commented && l.numericCells(splitLine(n.text, l.sep)) >= 2 {
			return nil, start, errorAt(n.line, "this row stands above the header on line %d; move the header to the top", l.line)
		}
		if err := l.checkNote(n); err != nil {
			return nil, start, err
		}
	}
	for c := start; c.line < body.line; c = c.skip() {
		l.above[c.peek()] = true
	}
	return l, body, nil
}

// scanTop looks for the header. Titles can resemble one, so the last before the
// rows wins, and a plain line wins over a comment.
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
		if _, isRow := guessSeparator(line, t.seps); isRow && !commented && !h.complete() && t.header.complete() {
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
	t.notes = slices.DeleteFunc(t.notes, func(n sighting) bool { return n.line == t.header.line && t.header.complete() })
	return t, nil
}

// yieldsTo reports whether a later complete header replaces h.
func (h *header) yieldsTo(later *header) bool { return h.commented || !later.commented }

// cutSepLine reads the "sep=;" line that Excel understands.
func cutSepLine(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=")
	if !ok || rest == "" || strings.Trim(rest[1:], separators+`"`) != "" {
		return "", false
	}
	return rest[:1], true
}

// guessSeparator returns the separator that makes a line look like a row of data.
func guessSeparator(line, seps string) (byte, bool) {
	for _, sep := range []byte(seps) {
		cells := splitLine(line, sep)
		if len(cells) >= 3 && len(slices.DeleteFunc(cells, func(s string) bool { return !isNumber(s) })) >= 2 {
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
		sep, ok = guessSeparator(text, t.seps)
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

// hidesRow reports whether the text of a comment may be a row whose first cell,
// such as the id #7, begins with the comment mark.
func (l *layout) hidesRow(comment string) bool {
	for r, c := range l.columns {
		if c.index == 0 && role(r) != roleID {
			return false
		}
	}
	return !strings.HasPrefix(comment, " ") && l.numericCells(splitLine(comment, l.sep)) == 3
}
