package track

import (
	"slices"
	"strconv"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// assumeHeader deals with a file in which no line names all the columns. It returns the line that looks
// most like an attempt at a header or, if there is none, a header that goes by the order of the columns.
func (t *top) assumeHeader(start textfile.Cursor) (header, textfile.Cursor, error) {
	if len(t.notes) == 0 {
		return header{}, start, textfile.ErrorAt(1, "the file is empty")
	}
	first, sep := t.firstRow()
	near := t.header
	if first < 0 {
		if near.score() >= 2 {
			return near, t.body, nil
		}
		return header{}, start, textfile.ErrorAt(t.notes[0].Line, "found %s, and no header such as t,id,x,y in the first %d lines", textfile.Show(t.notes[0].Text), maxTitleLines)
	}
	row := t.notes[first]
	rowCells := textfile.SplitLine(row.Text, sep)
	width := len(textfile.TrimEnd(rowCells))
	mayBeProse := near.commented || near.sep == textfile.Blanks && near.score() < 3
	if near.score() >= 2 && (!mayBeProse || len(near.names) == width) {
		return near, t.body, nil
	}

	for _, n := range t.notes[:first] {
		if _, commented := textfile.CutComment(n.Text); commented {
			continue
		}
		names := textfile.TrimEnd(textfile.SplitLine(n.Text, sep))
		if len(names) >= width && len(names) <= len(rowCells) && !slices.ContainsFunc(names, textfile.IsNumber) {
			h := newHeader(names, t.options)
			h.line = n.Line
			h.sep = sep
			return h, skipTo(start, n.Line+1), nil
		}
		cells := textfile.Filled(names)
		isTitle := len(cells) == 1 || sep == textfile.Blanks && len(cells) > 0 && len(cells) != width
		if !isTitle || textfile.CountDigits(cells[0]) > 0 {
			return header{}, start, textfile.ErrorAt(n.Line, "%s is neither a row nor a known header; name the columns t, id, x and y, or choose them with --time, --id, --x and --y", textfile.Show(n.Text))
		}
	}

	h, ok := positionalHeader(width, t.options)
	if !ok {
		return h, start, textfile.ErrorAt(row.Line, "there is no header, and the row has %d cells; add a line that names the columns t, id, x and y, or give their numbers with --time, --id, --x and --y", width)
	}
	h.sep = sep
	return h, skipTo(start, row.Line), nil
}

// firstRow returns the index of the first note that looks like a row, or -1, and its separator.
func (t *top) firstRow() (int, byte) {
	for i, n := range t.notes {
		text, commented := textfile.CutComment(n.Text)
		if sep, ok := guessSeparator(textfile.Cursor{Text: text}, t.seps); ok && !commented {
			return i, sep
		}
	}
	return -1, 0
}

func skipTo(c textfile.Cursor, line int) textfile.Cursor {
	for c.Line < line {
		c = c.Skip()
	}
	return c
}

// positionalHeader names the columns that flags choose by number. The others are t, id, x, y and z in
// turn, unless the flags have chosen all that are needed. It reports false if that leaves too few or too many.
func positionalHeader(width int, o Options) (header, bool) {
	names := make([]string, width)
	var open []role
	for r, c := range o.choices() {
		if i, numbered := c.index(); numbered && i < width {
			names[i] = role(r).String()
		} else if c == "" {
			open = append(open, role(r))
		}
	}
	allChosen := len(open) == 0 || open[0] == roleZ
	for i, name := range names {
		switch {
		case name != "":
		case allChosen:
			names[i] = strconv.Itoa(i + 1)
		case len(open) == 0:
			return header{}, false
		default:
			names[i] = open[0].String()
			open = open[1:]
		}
	}
	return newHeader(names, o), len(open) == 0 || open[0] == roleZ
}
