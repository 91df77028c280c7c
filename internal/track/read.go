package track

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// The limits, as docs/recordings.md states them.
const (
	maxFileBytes  = 256 << 20
	maxLineBytes  = 64 << 10
	maxTitleLines = 1000
	maxIDBytes    = 256
	maxCoordinate = 1e10
	// Up to this span, a float64 of seconds still tells nanoseconds apart.
	maxDays = 31
)

// Load reads the recording in the file at path.
func Load(path string) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, fileError(path, err)
	case info.IsDir():
		return nil, fileError(path, errors.New("this is a directory; name a recording inside it"))
	case info.Size() > maxFileBytes:
		return nil, fileError(path, errTooLarge)
	}
	return Read(path, f)
}

// Read reads a recording from r. Errors begin "name:line: ", or "name: " when no line is at fault.
func Read(name string, r io.Reader) (*Recording, error) {
	rec, err := read(r)
	if err != nil {
		return nil, fileError(name, err)
	}
	return rec, nil
}

func read(r io.Reader) (*Recording, error) {
	text, err := readText(r)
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
	group, err := t.numbers.settle(l.sep)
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

// lineError is a fault at a line of the file, counted from 1.
type lineError struct {
	line  int
	cause string
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

func fileError(name string, err error) error {
	if _, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%w", name, err)
	}
	if p, ok := errors.AsType[*os.PathError](err); ok {
		err = p.Err // it would repeat the name
	}
	return fmt.Errorf("%s: %w", name, err)
}

// show makes text from the file short and safe to print on a terminal.
func show(s string) string {
	const most = 40
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "…"
	}
	return strconv.Quote(s)
}
