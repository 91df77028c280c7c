package field

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// width returns how many numbers make up a value, or 0 if it has anything else in it.
func width(l *codec.Layout) (n int) {
	switch {
	case isNumber(l):
		return 1
	case l.Form == "array":
		return l.Len * width(l.Of)
	}
	for _, f := range l.Fields {
		w := width(f)
		if w == 0 {
			return 0
		}
		n += w
	}
	return n
}

// each calls f for the numbers of a value, in order.
func each(l *codec.Layout, at unsafe.Pointer, f func(*codec.Layout, unsafe.Pointer)) {
	switch {
	case l.Of != nil:
		first, n := items(l, at)
		for i := range uintptr(n) {
			each(l.Of, unsafe.Add(first, i*l.Of.Go.Size()), f)
		}
	case l.Fields != nil:
		for _, part := range l.Fields {
			each(part, unsafe.Add(at, part.Offset), f)
		}
	default:
		f(l, at)
	}
}

// nth returns the layout of one of the numbers of a value that has a width.
func nth(l *codec.Layout, i int) *codec.Layout {
	if l.Of != nil {
		return nth(l.Of, i%width(l.Of))
	}
	for _, f := range l.Fields {
		w := width(f)
		if i < w {
			return nth(f, i)
		}
		i -= w
	}
	return l
}

// shape returns the width of a list's items and how many there are. Any other value is its own one item.
func (v Value) shape() (numbers, n int, err error) {
	numbers, n = width(v.end), 1
	if v.end.Form == "list" {
		numbers, n = width(v.end.Of), (*list)(v.at).len
	}
	if numbers == 0 {
		err = v.wrongType("numbers alone")
	}
	return numbers, n, err
}

// Count returns how many numbers make up the value.
func (v Value) Count() (int, error) {
	numbers, n, err := v.shape()
	return numbers * n, err
}

// Numbers writes as many as Count has given.
func (v Value) Numbers(to []float64) {
	each(v.end, v.at, func(l *codec.Layout, at unsafe.Pointer) { to[0], to = read(l, at).float, to[1:] })
}

// SetNumbers is the reverse of Numbers. It gives a list the length that they fill.
func (v Value) SetNumbers(from []float64) error {
	numbers, _, err := v.shape()
	isList := v.end.Form == "list"
	switch {
	case err != nil:
	case isList && len(from)%numbers != 0:
		err = v.fail(Range, " takes %d numbers for each item, and %d are no multiple of that", numbers, len(from))
	case !isList && len(from) != numbers:
		err = v.forgive(v.fail(Range, " takes %d numbers, not %d", numbers, len(from)))
		from = from[:min(numbers, len(from))]
	}
	if err != nil {
		return err
	}
	for i, f := range from {
		l, n := nth(v.end, i), floating(f)
		if flaw := v.try(l, n); flaw != "" {
			if err := v.forgiveNumber(l, n, v.fail(Range, ": number %d%s", i, flaw)); err != nil {
				return err
			}
		}
	}
	if isList {
		if err := v.SetLen(len(from) / numbers); err != nil {
			return err
		}
	}
	each(v.end, v.at, func(l *codec.Layout, at unsafe.Pointer) {
		if len(from) > 0 {
			writeNearest(l, at, floating(from[0]))
			from = from[1:]
		}
	})
	return nil
}
