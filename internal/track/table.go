package track

import (
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/textfile"
)

// table reads the rows of a file.
type table struct {
	*layout
	group    byte // the mark between thousands in doubtful numbers, or 0
	entities []entity
	byID     map[string]int
	rows     int

	// What follows is evidence about the file as a whole.
	numbers        textfile.NumberStyle
	form           timeForm
	fractionalTime bool
	decimals       int // in the last cell of every row so far, or -1 if they differ
	lastNumeric    int // the rightmost column that has held a number
	shortest       struct{ cells, line int }
}

func newTable(l *layout, group byte) *table {
	t := &table{layout: l, group: group, byID: map[string]int{}}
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
	if h, _ := readHeader(c, textfile.Separators); h.complete() && len(h.names) == len(t.names) {
		return t.checkRepeat(&h)
	}
	return t.checkNote(c.Peek(), c.Line)
}

// excuse returns nil if a line that failed as a row is a repeated header, or a
// comment that a spreadsheet has put in quotes.
func (t *table) excuse(c textfile.Cursor, cells []string, cause error) error {
	if h, _ := readHeader(c, textfile.Separators); h.complete() {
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
		if c.index != first.index || c.unitName != first.unitName && units[c.unitName] != first.unit {
			return textfile.ErrorAt(h.line, "this header changes the place or unit of %s; use the same columns throughout", role(r))
		}
	}
	return nil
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

	nanos, err := t.time(cells[t.columns[roleT].index], line)
	if err != nil {
		return err
	}
	var xyz [3]float64
	for r := roleX; r <= roleZ; r++ {
		c := t.columns[r]
		if c.index < 0 {
			continue
		}
		n, err := t.number(r, cells[c.index], line)
		if err != nil {
			return err
		}
		var ok bool
		if xyz[r-roleX], ok = metres(n, c.unit); !ok {
			return textfile.ErrorAt(line, "%s is %s, beyond the limit of ±%g m", r, textfile.Show(cells[c.index]), maxCoordinate)
		}
	}
	if err := t.checkEnd(cells, line, ended); err != nil {
		return err
	}
	e, err := t.entity(cells[t.columns[roleID].index], line)
	if err != nil {
		return err
	}
	e.samples = append(e.samples, sample{nanos, geom.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]}, line})
	t.rows++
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
	const habit = 10 // rows that show a fixed number of decimals to be no accident
	switch {
	case !ended && t.rows >= habit && decimals < t.decimals && textfile.IsNumber(last):
		return textfile.ErrorAt(line, "the file seems cut short: it ends in %s, where every other row has %d decimals; if it is whole, end it with a line break", textfile.Show(last), t.decimals)
	case t.rows == 0:
		t.decimals = decimals
	case decimals != t.decimals:
		t.decimals = -1
	}
	return nil
}

func (t *table) number(r role, cell string, line int) (textfile.Number, error) {
	n, ok := textfile.ParseNumber(cell)
	if !ok {
		fix := "write a finite number, or remove the row to leave a gap"
		if t.line == 0 {
			fix = "without a header, the columns must be t, id, x, y and maybe z"
		} else if r == roleT && strings.Contains(cell, ":") {
			fix = "write seconds, or a date and time like 2024-05-17T09:30:00.25Z"
		}
		if cell == "" {
			return n, textfile.ErrorAt(line, "%s is empty; %s", r, fix)
		}
		return n, textfile.ErrorAt(line, "%s is %s, not a number; %s", r, textfile.Show(cell), fix)
	}
	t.numbers.Note(n, cell, line)
	return n.Grouped(t.group), nil
}

func (t *table) time(cell string, line int) (int64, error) {
	var nanos int64
	date, form, ok := parseDate(cell)
	if ok {
		if date.Sub(time.Unix(0, 0)).Abs() > maxNanos {
			return 0, textfile.ErrorAt(line, "t is %s, more than 285 years from 1970", textfile.Show(cell))
		}
		nanos, t.fractionalTime = date.UnixNano(), true
	} else {
		n, err := t.number(roleT, cell, line)
		if err != nil {
			return 0, err
		}
		if nanos, ok = nanoseconds(n, t.columns[roleT].unit); !ok {
			return 0, textfile.ErrorAt(line, "t is %s, beyond the limit of ±%g s; %s", textfile.Show(cell), maxNanos/1e9, timeUnitFix)
		}
		form, t.fractionalTime = asNumber, t.fractionalTime || !n.IsWhole()
	}
	if t.form != "" && t.form != form {
		return 0, textfile.ErrorAt(line, "t is %s, %s, but in the rows above it is %s", textfile.Show(cell), form, t.form)
	}
	t.form = form
	return nanos, nil
}
