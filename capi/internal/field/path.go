// Package field reads and writes the parts of a value by their names, for callers without Go types.
package field

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Fault is the kind of an Error.
type Fault uint8

// The faults.
const (
	Name   Fault = iota // there is no such field
	Type                // it is not of the kind asked for
	Absent              // a list has no such item now
	Range               // a value is outside the declaration
)

// Error is the error of all functions here.
type Error struct {
	Fault Fault
	Text  string
}

func (e *Error) Error() string { return e.Text }

// Path leads from a value to one of its parts. Its memory serves for one Parse after another.
type Path struct {
	root, end *codec.Layout
	text      string
	steps     []step
	// scratch is where a number is tried before it is written.
	scratch uint64
}

// step goes to a field, or to an item of a list or an array.
type step struct {
	offset uintptr
	// item is the index in a list, whose items lie elsewhere, or else negative.
	item int
}

// Parse reads a text such as "Stops[2].At.X". An empty one leads to the value itself. The path keeps the text until Reset.
func (p *Path) Parse(root *codec.Layout, text string) error {
	*p = Path{root: root, end: root, text: text, steps: p.steps[:0]}
	for rest, more := text, text != ""; more; {
		var part string
		part, rest, more = strings.Cut(rest, ".")
		name, _, _ := strings.Cut(part, "[")
		i := slices.IndexFunc(p.end.Fields, func(f *codec.Layout) bool { return f.Name == name })
		if i < 0 {
			return p.fail(Name, ": there is no field %.200q%s", name, choices(p.end))
		}
		p.end = p.end.Fields[i]
		p.steps = append(p.steps, step{p.end.Offset, -1})
		if err := p.parseIndexes(part[len(name):]); err != nil {
			return err
		}
	}
	return nil
}

// Reset forgets the text, which may be in borrowed memory.
func (p *Path) Reset() { p.text = "" }

func (p *Path) parseIndexes(text string) error {
	for text != "" {
		digits, rest, closed := strings.Cut(text[1:], "]")
		index, err := strconv.ParseUint(digits, 10, 31)
		switch {
		case text[0] != '[' || !closed || err != nil:
			return p.fail(Name, ": an index must be a whole number in brackets")
		case p.end.Of == nil:
			return p.fail(Type, ": only a list or an array has items")
		case int(index) >= p.end.Len:
			return p.fail(Absent, ": there are at most %d items", p.end.Len)
		}
		next := step{uintptr(index) * p.end.Of.Go.Size(), -1}
		if p.end.Form == "list" {
			next.item = int(index)
		}
		p.steps, p.end, text = append(p.steps, next), p.end.Of, rest
	}
	return nil
}

func choices(l *codec.Layout) string {
	if len(l.Fields) == 0 {
		return ""
	}
	names := make([]string, len(l.Fields))
	for i, f := range l.Fields {
		names[i] = f.Name
	}
	return ", only " + strings.Join(names, ", ")
}

// fail returns an error whose text starts with the path's.
func (p *Path) fail(fault Fault, format string, args ...any) error {
	name := p.root.Name
	if p.text != "" {
		name = fmt.Sprintf("%s.%.200s", name, p.text)
	}
	return &Error{fault, name + fmt.Sprintf(format, args...)}
}

func (p *Path) wrongType(want string) error {
	return p.fail(Type, " is of the type %s, which cannot be taken as %s", p.end.Form, want)
}

// list is the layout of every Go slice.
type list struct {
	first    unsafe.Pointer
	len, cap int
}

var errAbsent = &Error{Absent, "the list is too short to have that item"}

// In returns the part of a value of the path's type.
func (p *Path) In(value unsafe.Pointer) (Value, error) {
	for _, s := range p.steps {
		if s.item >= 0 {
			l := (*list)(value)
			if s.item >= l.len {
				return Value{}, errAbsent
			}
			value = l.first
		}
		value = unsafe.Add(value, s.offset)
	}
	return Value{p, value}, nil
}
