package track

import (
	"io"
	"os"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// The limits, as docs/reference/recordings.md states them.
const (
	maxFileBytes  = 256 << 20
	maxLineBytes  = textfile.MaxRowBytes
	maxTitleLines = 1000
	maxIDBytes    = 256
	maxCoordinate = 1e10
	// A longer span is likely to come from a clock that was not set, and began at 1970.
	maxYears = 30
	// A longer span of plain numbers is likely to be in another unit than seconds.
	maxDays = 31
)

var kind = textfile.Kind{SaveAs: "CSV", MaxBytes: maxFileBytes, MaxLineBytes: maxLineBytes}

// Load reads the recording in the file at path.
func Load(path string, o Options) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	if err := kind.Check(f); err != nil {
		return nil, textfile.InFile(path, err)
	}
	return Read(path, f, o)
}

// Read reads a recording from r. Errors begin "name:line: ", or "name: " when no line is at fault.
func Read(name string, r io.Reader, o Options) (*Recording, error) {
	rec, err := read(r, o)
	if err != nil {
		return nil, textfile.InFile(name, err)
	}
	return rec, nil
}

func read(r io.Reader, o Options) (*Recording, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	text, err := kind.Read(r, o.Encoding)
	if err != nil {
		return nil, err
	}
	t, err := readTable(text, o)
	if err != nil {
		return nil, err
	}
	better, err := t.betterID()
	if err != nil {
		return nil, err
	}
	if better != "" {
		o.ID = better
		if t, err = readTable(text, o); err != nil {
			return nil, err
		}
		t.choices[roleID] = "" // the user has not vouched for these ids
	}
	return t.recording()
}

// readTable reads the rows, of which at least one has a position.
func readTable(text string, o Options) (*table, error) {
	l, body, err := findLayout(text, o)
	if err != nil {
		return nil, err
	}
	t := newTable(l, 0)
	if err := t.read(body); err != nil {
		return nil, err
	}
	group, err := t.numbers.Settle(l.sep)
	if err != nil {
		return nil, err
	}
	if group != 0 {
		// Numbers such as 1,234 were taken for decimals, and turned out to be thousands.
		t = newTable(l, group)
		if err := t.read(body); err != nil {
			return nil, err
		}
	}
	if t.inDegrees() {
		t.dropPlaceholders()
	}
	if len(t.entities) == 0 {
		return nil, textfile.ErrorAt(body.Line, "no row has a position in %s and %s; choose other columns with --x and --y; %s", t.show(roleX), t.show(roleY), t.listColumns())
	}
	return t, t.checkOrder()
}

func (t *table) inDegrees() bool { return t.columns[roleX].unit == degree }

// recording settles what only the whole file can show, and notes it.
func (t *table) recording() (*Recording, error) {
	if err := t.settleTimes(t.options.DateOrder); err != nil {
		return nil, err
	}
	origin, err := t.origin()
	if err != nil {
		return nil, err
	}
	var n notes
	n.columns(t)
	if t.inDegrees() {
		n.projection(t.project())
	}
	newestFirst := t.newestFirst()
	duplicates := t.sortRows(newestFirst)
	if err := t.checkIDs(); err != nil {
		return nil, err
	}
	sharing, step := t.sharedStamps(origin)
	if sharing > 0 {
		n.sharing(t, sharing, step, newestFirst)
	}
	n.count(duplicates, "repeats another, and is left out", "repeat others, and are left out")
	n.count(t.unplaced, "has no position, and is a gap", "have no position, and are gaps")
	n.count(t.heightless, "has no height, and takes it from its neighbours", "have no height, and take it from their neighbours")

	rec := t.assemble(origin, step)
	if t.columns[roleX].unitName == "" && resemblesDegrees(rec) {
		n.add("x and y are read as metres, but hardly change; if they are longitude and latitude, give %s %s", t.flagWithUnit(roleX, "deg"), t.flagWithUnit(roleY, "deg"))
	}
	rec.Notes = n
	return rec, nil
}
