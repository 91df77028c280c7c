package track

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// Options says what a file does not. Its fields are the flags of dunlin play, which errors name.
// The zero value leaves everything to the file. It is a plain value.
type Options struct {
	// Time, ID, X, Y and Z choose a column by its name, or by its number from 1. A unit may follow
	// in brackets. Time may be two names, as in "day+clock". ID and Z may be "none".
	Time, ID, X, Y, Z string
	// FPS is the number of frames in a second, for times that are frame numbers.
	FPS       float64
	DateOrder DateOrder
	Encoding  textfile.Encoding
}

const (
	minFPS = 1e-6
	maxFPS = 1e6
	// noColumn chooses no column, for a role that a recording can do without.
	noColumn = "none"
)

// Check returns an error that names the first option at fault, or nil.
func (o Options) Check() error {
	if o.FPS != 0 && !(o.FPS >= minFPS && o.FPS <= maxFPS) {
		return fmt.Errorf("--fps is %g, but must be from %g to %g", o.FPS, minFPS, maxFPS)
	}
	return o.Encoding.Check()
}

// choices returns what the flags say of each role.
func (o Options) choices() [roles]choice {
	return [roles]choice{choice(o.Time), choice(o.ID), choice(o.X), choice(o.Y), choice(o.Z)}
}

// choice is the value of a flag that chooses a column. It is empty if the flag was not given.
type choice string

// split returns the name or number, and the unit in brackets after it.
func (c choice) split() (name, unitName string) {
	name = string(c)
	if i := strings.LastIndexAny(name, "(["); i > 0 {
		return strings.TrimSpace(name[:i]), bareUnit(name[i:])
	}
	return name, ""
}

// index returns the column's index, if it is chosen by its number.
func (c choice) index() (int, bool) {
	name, _ := c.split()
	number, err := strconv.Atoi(name)
	return number - 1, err == nil && number > 0
}

// omits reports whether c says that a role has no column.
func (c choice) omits(r role) bool { return c == noColumn && (r == roleID || r == roleZ) }
