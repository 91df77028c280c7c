package textfile

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// lineError is a fault at a line of the file, counted from 1.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

func (e *lineError) Unwrap() error { return e.cause }

// ErrorAt returns a fault at a line.
func ErrorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

// LineOf returns the line that an error is at, or 0.
func LineOf(err error) int {
	if at, ok := errors.AsType[*lineError](err); ok {
		return at.line
	}
	return 0
}

// InFile puts "name:line: " before an error, or "name: " when no line is at fault.
func InFile(name string, err error) error {
	if _, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%w", name, err)
	}
	if p, ok := errors.AsType[*os.PathError](err); ok {
		err = p.Err // it would repeat the name
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Show makes text from the file short and safe to print on a terminal.
func Show(s string) string {
	const most = 40
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "…"
	}
	return strconv.Quote(s)
}
