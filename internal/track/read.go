package track

import (
	"io"
	"os"

	"github.com/dunlin-net/dunlin/internal/textfile"
)

// The limits, as docs/recordings.md states them.
const (
	maxFileBytes  = 256 << 20
	maxLineBytes  = textfile.MaxRowBytes
	maxTitleLines = 1000
	maxIDBytes    = 256
	maxCoordinate = 1e10
	// Up to this span, a float64 of seconds still tells nanoseconds apart.
	maxDays = 31
)

var kind = textfile.Kind{SaveAs: "CSV", MaxBytes: maxFileBytes, MaxLineBytes: maxLineBytes}

// Load reads the recording in the file at path.
func Load(path string) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	if err := kind.Check(f); err != nil {
		return nil, textfile.InFile(path, err)
	}
	return Read(path, f)
}

// Read reads a recording from r. Errors begin "name:line: ", or "name: " when no line is at fault.
func Read(name string, r io.Reader) (*Recording, error) {
	rec, err := read(r)
	if err != nil {
		return nil, textfile.InFile(name, err)
	}
	return rec, nil
}

func read(r io.Reader) (*Recording, error) {
	text, err := kind.Read(r)
	if err != nil {
		return nil, err
	}
	l, body, err := findLayout(text)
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
	if err := t.checkIDs(); err != nil {
		return nil, err
	}
	return assemble(t.entities)
}
