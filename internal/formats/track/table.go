package track

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// habit is how many times something must happen in a file to be no accident.
const habit = 10

// table reads the rows of a file.
type table struct {
	*layout
	group     byte // the mark between thousands in doubtful numbers, or 0
	namesDate bool // the name of the time's column speaks of a date
	entities  []entity
	byID      map[string]int

	rows       int
	unplaced   int // rows without a position
	heightless int // rows with a position but no height

	// What follows is evidence about the file as a whole.
	numbers     textfile.NumberStyle
	times       timeline
	decimals    int // in the last cell of every row so far, or -1 if they differ
	lastNumeric int // the rightmost column that has held a number
	shortest    struct{ cells, line int }
}

func newTable(l *layout, group byte) *table {
	t := &table{layout: l, group: group, namesDate: l.timeNamesDate(), byID: map[string]int{}}
	t.times = timeline{precision: dayLength, calendar: calendar{byText: map[string]int{}}}
	t.shortest.cells = len(l.names)
	return t
}

func (t *table) read(c textfile.Cursor) error {
	var buf []string
	for !c.Done() {
		line := c.Peek()
		if textfile.IsEmpty(line) || t.above[line] {
			c = c.Skip()
			continue
		}
		if _, commented := textfile.CutComment(line); commented {
			if err := t.readComment(c); err != nil {
				return err
			}
			c = c.Skip()
			continue
		}
		cells, next, err := c.Split(t.sep, buf)
		if err != nil {
			return err
		}
		buf = cells
		raw := c.Text[:len(c.Text)-len(next.Text)]
		if len(raw) > len(line)+1 && t.swallowsRows(raw) {
			return textfile.ErrorAt(c.Line, "a quote on this line runs on over the next row; close or remove it")
		}
		if err := t.addRow(cells, c.Line, strings.HasSuffix(raw, "\n")); err != nil {
			if err = t.excuse(c, cells, err); err != nil {
				return err
			}
		}
		c = next
	}
	if t.rows == 0 {
		return textfile.ErrorAt(max(t.line, 1), "there are no rows below the header")
	}
	// Leaving out a remark at the end is harmless. With a number, nobody can tell which one is gone.
	if t.shortest.cells <= t.lastNumeric {
		return t.widthError(t.shortest.cells, t.shortest.line)
	}
	return nil
}

// readComment refuses a comment among the rows that may be a row, or may change what they mean.
func (t *table) readComment(c textfile.Cursor) error {
	if err := t.checkComment(c.Peek(), c.Line); err != nil {
		return err
	}
	if h, _ := readHeader(c, textfile.Separators, t.options); h.complete() && len(h.names) == len(t.names) {
		return t.checkRepeat(&h)
	}
	return t.checkNote(c.Peek(), c.Line)
}

// excuse returns nil if a line that failed as a row is a repeated header, or a
// comment that a spreadsheet has put in quotes.
func (t *table) excuse(c textfile.Cursor, cells []string, cause error) error {
	if h, _ := readHeader(c, textfile.Separators, t.options); h.complete() {
		return t.checkRepeat(&h)
	}
	if cells = textfile.TrimEnd(cells); len(cells) == 1 && strings.HasPrefix(cells[0], "#") {
		return t.checkNote(cells[0], c.Line)
	}
	return cause
}

func (t *table) checkRepeat(h *header) error {
	for r, c := range h.columns {
		first := t.columns[r]
		if c.index != first.index || c.unitName != first.unitName && !sameAsAssumed(c.unitName, first) {
			return textfile.ErrorAt(h.line, "this header changes the place or unit of %s; use the same columns throughout", role(r))
		}
	}
	return nil
}

// sameAsAssumed reports whether a repeated header's unit leaves a column as the first header had it.
func sameAsAssumed(unitName string, first column) bool {
	return units[unitName] == first.unit || unitName == utc || unitName == "" && first.unit == frame
}

// swallowsRows reports whether a row of several lines is really several rows between stray quotes.
func (t *table) swallowsRows(raw string) bool {
	rows := 0
	for i, line := range strings.Split(raw, "\n") {
		// Take out the quote that opens the cell, and the one that closes it.
		if q := strings.LastIndexByte(line, '"'); i == 0 && q >= 0 {
			line = line[:q] + line[q+1:]
		} else if strings.Count(line, `"`)%2 == 1 {
			line = strings.Replace(line, `"`, "", 1)
		}
		if t.numericCells(textfile.SplitLine(line, t.sep)) == 3 {
			rows++
		}
	}
	return rows > 1
}

// addRow adds one row; ended says whether a line end follows it.
func (t *table) addRow(cells []string, line int, ended bool) error {
	width := len(t.names)
	if len(cells) > width {
		cells = cells[:max(width, len(textfile.TrimEnd(cells)))]
	}
	if len(cells) > width && t.sep == '\t' && len(textfile.Filled(cells)) == width {
		cells = textfile.Filled(cells) // lined up with runs of tabs
	}
	if len(cells) < width && !ended {
		return textfile.ErrorAt(line, "the last row has %d of %d cells; the file seems cut short", len(cells), width)
	}
	if len(cells) > width || slices.ContainsFunc(t.columns[:], func(c column) bool { return c.index >= len(cells) }) {
		return t.widthError(len(cells), line)
	}

	point, err := t.position(cells, line)
	placed := !math.IsNaN(point.X) && !math.IsNaN(point.Y)
	var when stamp
	// A row without a position may lack its time too. A fault in the time is the more telling, so it comes first.
	if placed || !isBlank(cells[t.columns[roleT].index]) {
		var timeErr error
		when, timeErr = t.time(cells, line)
		err = cmp.Or(timeErr, err)
	}
	if err != nil {
		return err
	}
	if err := t.checkEnd(cells, line, ended); err != nil {
		return err
	}
	t.rows++
	if !placed {
		t.unplaced++
		return nil
	}
	e, err := t.entity(cells, line)
	if err != nil {
		return err
	}
	if err := t.checkRestart(e, when, cells, line); err != nil {
		return err
	}
	if lacksHeight(point) {
		t.heightless++
	}
	e.samples = append(e.samples, sample{when, point, line})
	return nil
}

func (t *table) widthError(cells, line int) error {
	fix := ""
	if cells > len(t.names) && t.sep == ',' {
		fix = "; with decimal commas, separate the cells by semicolons or put them in quotes"
	} else if cells > len(t.names) {
		fix = "; put cells that hold the separator in quotes"
	}
	return textfile.ErrorAt(line, "expected %d cells (%s), found %d%s", len(t.names), textfile.Show(strings.Join(t.names, ",")), cells, fix)
}

// checkEnd watches the ends of rows for lost cells and digits.
func (t *table) checkEnd(cells []string, line int, ended bool) error {
	if len(cells) < t.shortest.cells {
		t.shortest.cells, t.shortest.line = len(cells), line
	}
	for i := len(cells) - 1; i > t.lastNumeric; i-- {
		if textfile.IsNumber(cells[i]) {
			t.lastNumeric = i
		}
	}
	last, decimals := cells[len(cells)-1], 0
	if i := strings.LastIndexAny(last, ".,"); i >= 0 {
		decimals = textfile.CountDigits(last[i+1:])
	}
	switch {
	case !ended && t.rows >= habit && decimals < t.decimals && textfile.IsNumber(last):
		return textfile.ErrorAt(line, "the file seems cut short: it ends in %s, where every other row has %d decimals; if it is whole, end it with a line break", textfile.Show(last), t.decimals)
	case !ended && last == "" && t.columns[roleY].index == len(cells)-1 && !isBlank(cells[t.columns[roleX].index]):
		return textfile.ErrorAt(line, "the last row ends before its y; the file seems cut short; if it is whole, end it with a line break")
	case t.rows == 0:
		t.decimals = decimals
	case decimals != t.decimals:
		t.decimals = -1
	}
	return nil
}
