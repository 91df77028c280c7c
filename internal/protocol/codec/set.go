package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dunlin-net/dunlin/internal/base/sealed"
)

// Limits on a schema, whether declared or parsed.
const (
	MaxTypes       = 4096    // in a set
	MaxFields      = 64      // at the top level of a type, so that a mask of them fits in a word
	MaxValueBytes  = 1 << 20 // in the longest encoding of a type
	MaxDescription = 1 << 20 // bytes
	MaxInputBytes  = 64      // in the longest encoding of an input, which is sent many times

	maxValueBits = 8 * MaxValueBytes
	maxDepth     = 16
	MaxName      = 128
	maxBand      = 7
)

var (
	errTooLarge = errors.New("can take more than the limit of 1 MiB")
	errTooDeep  = fmt.Errorf("is nested more than %d deep", maxDepth)
)

// checkNames checks that names are distinct, and fit to print.
func checkNames(what string, names ...string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		switch {
		case name == "" || len(name) > MaxName:
			return fmt.Errorf("%s name %.32q must have 1 to %d bytes", what, name, MaxName)
		case strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsPrint(c) || c == utf8.RuneError || c == '|' }):
			return fmt.Errorf("%s name %q must be printable, without |", what, name)
		case seen[name]:
			return fmt.Errorf("%s name %q is used twice", what, name)
		}
		seen[name] = true
	}
	return nil
}

// newType checks and completes a type whose fields have To, Band and a prepared value.
func newType(names Names, kind Kind, goType reflect.Type, fields []*Field) (*Type, error) {
	name := names.Name
	if len(fields) > MaxFields {
		return nil, fmt.Errorf("%s: has %d fields, above the limit of %d; group some in a struct", name, len(fields), MaxFields)
	}
	var all node
	for _, f := range fields {
		f.Names, f.MaxBits = f.value.Names, f.value.maxBits
		f.HasRefs, f.HasItems, f.HasMap = f.value.hasRefs, f.value.hasItems, f.value.hasMap
		f.path = name + "." + f.Name
		all.Fields = append(all.Fields, f.value)
		if f.To == "" {
			continue
		}
		if err := checkNames("audience", f.To); err != nil {
			return nil, at(f.path, err)
		}
	}
	if err := all.sumFields(); err != nil {
		return nil, at(name, err)
	}
	if kind == Input && all.maxBits > 8*MaxInputBytes {
		return nil, fmt.Errorf("%s: can take %d bytes, above an input's limit of %d", name, (all.maxBits+7)/8, MaxInputBytes)
	}
	return &Type{Names: names, Kind: kind, Go: goType, Fields: fields, Flat: all.flat, HasRefs: all.hasRefs, MaxBits: all.maxBits}, nil
}

// Set is the types that two sides agree on. The zero value is empty. It never changes, so it is safe to share.
type Set struct {
	Types []*Type // sorted by name, so that the order of declaration does not matter
	Input *Type   // the one of that kind, or nil

	index map[reflect.Type]int
}

// NewSet returns a set of types. No two may have the same name or Go type.
func NewSet(types ...*Type) (*Set, error) {
	if len(types) > MaxTypes {
		return nil, fmt.Errorf("%d types, above the limit of %d", len(types), MaxTypes)
	}
	s := &Set{Types: slices.Clone(types), index: make(map[reflect.Type]int, len(types))}
	slices.SortStableFunc(s.Types, func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	for i, t := range s.Types {
		if err := checkNames("type", t.Name); err != nil {
			return nil, err
		}
		if j, ok := s.index[t.Go]; ok {
			first := s.Types[j]
			return nil, fmt.Errorf("%s is declared twice, as %s %s and as %s %s", t.Go, first.Kind, first.Name, t.Kind, t.Name)
		}
		if i > 0 && s.Types[i-1].Name == t.Name {
			if t.Go == nil {
				return nil, fmt.Errorf("two types are named %s", t.Name)
			}
			return nil, fmt.Errorf("%s and %s are both named %s; rename one with Named", s.Types[i-1].Go, t.Go, t.Name)
		}
		if t.Kind == Input {
			if s.Input != nil {
				return nil, fmt.Errorf("%s and %s are both inputs; a schema has one, so make them fields of a struct", s.Input.Name, t.Name)
			}
			s.Input = t
		}
		if t.Go != nil {
			s.index[t.Go] = i
		}
	}
	if err := checkDistinct("type", s.Types); err != nil {
		return nil, err
	}
	if size := len(s.Describe()); size > MaxDescription {
		return nil, errLongDescription(size)
	}
	return s, nil
}

// Of returns the place of a Go type in Types.
func (s *Set) Of(t reflect.Type) (index int, ok bool) {
	index, ok = s.index[t]
	return index, ok
}

// SetOf returns the Set of a *schema.Schema. A nil or zero one has an empty Set.
func SetOf[S any, P interface {
	*S
	sealed.Holder[*Set]
}](schema P) *Set {
	if schema == nil || *sealed.Open(schema) == nil {
		return new(Set)
	}
	return *sealed.Open(schema)
}
