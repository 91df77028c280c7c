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
	Syntax              // the text is no path
	Type                // it is not of the kind asked for
	Absent              // a list or a map has no such item now
	Beyond              // a list or a map is declared too short to have such an item
	Short               // so is an array
	Range               // a value is outside the declaration
	NoRoom              // a map cannot take a key
)

// Error is the error of all functions here.
type Error struct {
	Fault Fault
	Text  string
}

func (e *Error) Error() string { return e.Text }

// NoSuchType returns the error for a path that starts with an unknown name.
func NoSuchType(kind, name string) error {
	return &Error{Name, fmt.Sprintf("the schema has no %s named %.200q", kind, name)}
}

// Path leads from a value to one of its parts. Its memory serves for one Parse after another.
type Path struct {
	// Lenient has a value that does not fit give way to the nearest that does. Forgiven is then the error that it would have been.
	Lenient  bool
	Forgiven error

	root, end *codec.Layout
	text      string
	steps     []step
	// holdsKey says that the end is a map's key, or has one in it.
	holdsKey bool
	// scratch is where a number is tried before it is written.
	scratch uint64
}

// step goes to a field, or to an item of a collection.
type step struct {
	offset uintptr
	// item is the index in a list, whose items lie elsewhere, or else negative.
	item int
	// inMap is set for a step to the value that has a key.
	inMap *codec.Layout
	key   key
}

// CutAlternative splits a text such as "Hull.Points|Health.HP" at its first bar that is not part of a key.
func CutAlternative(text string) (first, rest string, more bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '|':
			return text[:i], text[i+1:], true
		case '{':
			i += max(keyEnd(text[i:]), 0)
		}
	}
	return text, "", false
}

// Parse reads a text such as "Stops[2].At.X" or "Stock{ore}". An empty one leads to the value itself.
// A field is also found by its former names. The path keeps the text until Reset.
func (p *Path) Parse(root *codec.Layout, text string) error {
	p.Reset()
	*p = Path{Lenient: p.Lenient, root: root, end: root, text: text, steps: p.steps}
	for rest, more := text, text != ""; more; {
		length := strings.IndexAny(rest, ".[{")
		if length < 0 {
			length = len(rest)
		}
		err := p.parseField(rest[:length])
		if err != nil {
			return err
		}
		if rest, err = p.parseItems(rest[length:]); err != nil {
			return err
		}
		rest, more = strings.CutPrefix(rest, ".")
	}
	return nil
}

// Reset forgets the text, which may be in borrowed memory.
func (p *Path) Reset() {
	clear(p.steps)
	p.steps = p.steps[:0]
	p.text = ""
	p.Forgiven = nil
}

// End returns the part that the path leads to.
func (p *Path) End() *codec.Layout { return p.end }

func (p *Path) parseField(name string) error {
	i := slices.IndexFunc(p.end.Fields, func(f *codec.Layout) bool { return f.Name == name || slices.Contains(f.Was, name) })
	if i < 0 {
		return p.fail(Name, ": there is no field %.200q%s", name, choices(p.end))
	}
	p.holdsKey = p.holdsKey && i == keyField
	p.end = p.end.Fields[i]
	p.steps = append(p.steps, step{offset: p.end.Offset, item: -1})
	return nil
}

// parseItems reads the indexes and keys at the start of a text, and returns what follows them.
func (p *Path) parseItems(text string) (rest string, err error) {
	for err == nil && text != "" && text[0] != '.' {
		if text[0] == '{' {
			text, err = p.parseKey(text)
		} else {
			text, err = p.parseIndex(text)
		}
	}
	return text, err
}

func (p *Path) parseIndex(text string) (rest string, err error) {
	digits, rest, closed := strings.Cut(text[1:], "]")
	index, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case text[0] != '[' || !closed || err != nil:
		return "", p.fail(Syntax, ": an index must be a whole number in brackets")
	case p.end.Of == nil:
		return "", p.fail(Type, ": only a list, an array or a map has items")
	case int(index) >= p.end.Len && p.end.Form == "array":
		return "", p.fail(Short, ": there are at most %d items", p.end.Len)
	case int(index) >= p.end.Len:
		return "", p.fail(Beyond, ": there are at most %d items", p.end.Len)
	}
	next := step{offset: uintptr(index) * p.end.Of.Go.Size(), item: -1}
	if p.end.Form != "array" {
		next.item = int(index)
	}
	p.steps = append(p.steps, next)
	p.holdsKey = p.end.Form == "map"
	p.end = p.end.Of
	return rest, nil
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

// forgive returns nil in place of an error, if the path is lenient. The caller then does the nearest thing.
func (p *Path) forgive(err error) error {
	if !p.Lenient {
		return err
	}
	p.Forgiven = err
	return nil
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
	for i := range p.steps {
		var err error
		if value, err = p.steps[i].from(value); err != nil {
			return Value{}, err
		}
	}
	return Value{p, value}, nil
}

func (s *step) from(value unsafe.Pointer) (unsafe.Pointer, error) {
	switch {
	case s.inMap != nil:
		index, found := s.search(value)
		if !found {
			return nil, errNoKey
		}
		return s.valueAt(value, index), nil
	case s.item < 0:
		return unsafe.Add(value, s.offset), nil
	case s.item >= (*list)(value).len:
		return nil, errAbsent
	}
	return unsafe.Add((*list)(value).first, s.offset), nil
}

// Write calls set for the part of a value. Maps on the way gain the keys that they lack, unless it fails.
func (p *Path) Write(value unsafe.Pointer, set func(Value) error) error {
	if p.holdsKey {
		return p.fail(Type, ": a key cannot be set; name it in braces to set its value")
	}
	return p.writeAlong(p.steps, value, set)
}

func (p *Path) writeAlong(steps []step, value unsafe.Pointer, set func(Value) error) error {
	if len(steps) == 0 {
		return set(Value{p, value})
	}
	s := &steps[0]
	part, err := s.from(value)
	if err == nil {
		return p.writeAlong(steps[1:], part, set)
	}
	if s.inMap == nil {
		return err
	}
	index, err := p.insert(s, value)
	if err != nil {
		return err
	}
	if err = p.writeAlong(steps[1:], s.valueAt(value, index), set); err != nil {
		s.remove(value, index)
	}
	return err
}
