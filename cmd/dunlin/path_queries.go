package main

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
	"github.com/dunlin-net/dunlin/nav"
)

// The limits, as docs/reference/cli.md states them.
const (
	maxQueryCoordinate = 1e9
	maxLinesAbove      = 1000
)

var queryFile = textfile.Kind{SaveAs: "CSV", MaxBytes: 64 << 20, MaxLineBytes: textfile.MaxRowBytes}

// querySeparators has blanks before commas, so that "1,5 200,5" is not read as 1 and 5 200 and 5.
const querySeparators = ";\t| ,"

type query struct{ from, to geom.Vec3 }

func (q query) path(mesh *nav.Mesh) nav.Path {
	return mesh.PathBetween(nav.At(q.from), nav.At(q.to))
}

// queryLevel is what the reader of queries needs to know of the level.
type queryLevel struct {
	// grid, if there is one, is what a scenario must fit.
	grid *nav.Grid
	// storeys has heights read. Elsewhere they choose nothing, so a fault in one must not stop a run.
	storeys bool
}

// queryCells has a row's cell for each of queryColumns.
type queryCells [len(queryColumns)]string

func loadQueries(path string, encoding textfile.Encoding, level queryLevel) ([]query, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	if err := queryFile.Check(f); err != nil {
		return nil, textfile.InFile(path, err)
	}
	queries, err := readQueries(f, encoding, level)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	return queries, nil
}

// readQueries reads rows that begin sx sy gx gy, or that have those columns under a header.
// It also reads a Moving AI scenario.
func readQueries(r io.Reader, encoding textfile.Encoding, level queryLevel) ([]query, error) {
	text, err := queryFile.Read(r, encoding)
	if err != nil {
		return nil, err
	}
	start := textfile.Cursor{Text: text, Line: 1}
	version, found := findScenario(start)
	if found {
		return readScenario(version, level.grid)
	}
	t := &queryTable{above: map[string]bool{}, heights: level.storeys}
	body, err := t.readTop(start)
	if err != nil {
		return nil, err
	}
	queries, err := t.readRows(body, 0)
	if err != nil {
		if t.names == 0 {
			err = cmp.Or(titleInScenario(version, body), err)
		}
		return nil, err
	}
	group, err := t.numbers.Settle(t.sep)
	if err != nil {
		return nil, err
	}
	if group != 0 {
		return t.readRows(body, group)
	}
	return queries, nil
}

// queryTable is what is known of a file's layout.
type queryTable struct {
	queryHeader
	// heights says whether a header may name sz and gz.
	heights bool
	// above holds the lines above the first row, which come again where files were joined.
	above map[string]bool
	// sep and width, the number of filled cells, are those of the first row.
	sep     byte
	width   int
	numbers textfile.NumberStyle
}

// readTop passes over titles, takes the header and returns the first row.
func (t *queryTable) readTop(c textfile.Cursor) (textfile.Cursor, error) {
	t.queryHeader = positional
	var title textfile.Sighting
	plainHeader := false
	for seen := 0; !c.Done() && seen < maxLinesAbove; c = c.Skip() {
		line := c.Peek()
		if textfile.IsEmpty(line) {
			continue
		}
		seen++
		text, commented := textfile.CutComment(line)
		header, err := readQueryHeader(text, t.heights)
		switch {
		case err != nil && !commented:
			return c, textfile.ErrorAt(c.Line, "%v", err)
		case header.names > 0 && (!commented || t.names == 0):
			t.queryHeader, plainHeader = header, !commented
		case !commented && resemblesQuery(line), isSpreadsheetError(line),
			!commented && plainHeader && !isUnits(line) && !strings.HasPrefix(line, `"# `):
			return c, nil
		case title.Line == 0:
			title = textfile.Sighting{Text: line, Line: c.Line}
		}
		t.above[line] = true
	}
	switch {
	case t.names > 0:
		return c, nil
	case title.Line == 0:
		return c, errors.New("the file is empty")
	}
	return c, textfile.ErrorAt(title.Line, "found %s, and no row that begins with the four numbers sx sy gx gy", textfile.Show(title.Text))
}

var asNumbers = strings.NewReplacer(`"`, "", "nan", "0", "inf", "0")

// resemblesQuery tells a row, even a broken one, from a title.
func resemblesQuery(line string) bool {
	for _, sep := range []byte(querySeparators) {
		cells := textfile.Filled(textfile.SplitLine(asNumbers.Replace(strings.ToLower(line)), sep))
		if n := countNumbers(cells); n >= 2 && (textfile.IsNumber(cells[0]) || 2*n > len(cells) || n >= 4) {
			return true
		}
	}
	return false
}

// isSpreadsheetError reports whether what looks like a comment is a row that begins with #REF! or the like.
func isSpreadsheetError(line string) bool {
	return slices.ContainsFunc([]string{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"}, func(code string) bool {
		return strings.HasPrefix(line, code)
	})
}

func countNumbers(cells []string) int {
	n := 0
	for _, cell := range cells {
		if textfile.IsNumber(cell) {
			n++
		}
	}
	return n
}

// readRows takes group, if it is not 0, for the mark between thousands in numbers like 1,234.
func (t *queryTable) readRows(c textfile.Cursor, group byte) ([]query, error) {
	var queries []query
	for !c.Done() {
		line := c.Peek()
		// A spreadsheet puts quotes round a comment.
		_, commented := textfile.CutComment(strings.Replace(line, `"# `, "# ", 1))
		if textfile.IsEmpty(line) || t.above[line] || commented && !isSpreadsheetError(line) {
			c = c.Skip()
			continue
		}
		cells, next, err := t.split(c)
		if err != nil {
			if h, _ := readQueryHeader(line, t.heights); h.names == 0 || h.columns != t.columns {
				return nil, err
			}
			c = c.Skip()
			continue
		}
		var v [len(queryColumns)]float64
		for i, cell := range cells {
			if t.columns[i] == noColumn {
				continue
			}
			n, _ := textfile.ParseNumber(cell)
			t.numbers.Note(n, cell, c.Line)
			var ok bool
			if v[i], ok = n.Grouped(group).Float(0); !ok || math.Abs(v[i]) > maxQueryCoordinate {
				return nil, textfile.ErrorAt(c.Line, "%s is %s, beyond the limit of ±%g", queryColumns[i], textfile.Show(cell), maxQueryCoordinate)
			}
		}
		queries = append(queries, query{
			from: geom.Vec3{X: v[0], Y: v[1], Z: v[4]},
			to:   geom.Vec3{X: v[2], Y: v[3], Z: v[5]},
		})
		c = next
	}
	return queries, nil
}

// split returns the numbers of the row at c. A row typed by hand may have a separator of its own.
func (t *queryTable) split(c textfile.Cursor) (numbers queryCells, next textfile.Cursor, err error) {
	best, line := -1, c.Peek()
	for _, sep := range []byte(querySeparators) {
		if sep != textfile.Blanks && strings.IndexByte(line, sep) < 0 {
			continue
		}
		cells, next, fault := c.Split(sep, nil)
		score := countNumbers(cells)
		if sep == textfile.Blanks && slices.ContainsFunc(cells[:min(3, len(cells))], func(s string) bool { return strings.HasSuffix(s, ",") }) {
			continue // commas with a space after them
		}
		if fault == nil {
			numbers, fault = t.pick(cells, sep, c, next)
		}
		if fault == nil {
			if t.sep == 0 {
				t.sep, t.width = sep, len(textfile.Filled(cells))
			}
			return numbers, next, nil
		}
		if score > best {
			best, err = score, fault
		}
		if score >= 4 && sep != textfile.Blanks {
			break // blanks would hide an empty cell between tabs
		}
	}
	return numbers, c, err
}

// pick finds the numbers among the cells of the row that reaches from c to next.
func (t *queryTable) pick(cells []string, sep byte, c, next textfile.Cursor) (numbers queryCells, err error) {
	fault := func(format string, args ...any) (queryCells, error) {
		return numbers, textfile.ErrorAt(c.Line, format, args...)
	}
	asWideAsHeader := len(cells) == t.span || len(textfile.TrimEnd(cells)) == t.span
	cells = textfile.TrimEnd(cells)
	filled, columns := textfile.Filled(cells), t.columns
	width := max(t.names, t.width)
	if width == 0 {
		width = len(textfile.Filled(textfile.SplitLine(next.Peek(), sep)))
	}
	// Empty cells are only padding in a row that has as many values as the others.
	if len(filled) >= width && !asWideAsHeader {
		cells, columns = filled, t.packed
	}
	raw := c.Text[:len(c.Text)-len(next.Text)]
	if !strings.HasSuffix(raw, "\n") && len(filled) < t.width && len(cells) <= slices.Max(columns[:])+1 {
		return fault("the last row has %d of %d cells; the file seems cut short; if it is whole, end it with a line break", len(filled), t.width)
	}
	for i, column := range columns {
		switch {
		case column == noColumn:
			continue
		case column >= len(cells) && i >= neededColumns:
			return fault("%s has no %s, the height that the header names", textfile.Show(c.Peek()), queryColumns[i])
		case column >= len(cells):
			return fault("%s has no %s; a row begins with the four numbers sx sy gx gy", textfile.Show(c.Peek()), queryColumns[i])
		}
		if numbers[i] = cells[column]; !textfile.IsNumber(numbers[i]) {
			return fault("%s is %s, not a number", queryColumns[i], textfile.Show(numbers[i]))
		}
	}
	if _, more, _ := strings.Cut(raw, "\n"); slices.ContainsFunc(strings.Split(more, "\n"), resemblesQuery) {
		return fault("a quote on this line runs on over the next row; close or remove it")
	}
	if t.names > 0 && countNumbers(cells) > t.span && (sep == ',' && !strings.Contains(raw, ".") || t.packed != positional.packed) {
		return fault("the row has %d cells and the header %d; name every column, and put numbers with decimal commas in quotes", len(cells), t.span)
	}
	return numbers, nil
}
