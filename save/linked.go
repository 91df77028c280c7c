package save

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/save/internal/value"
)

// Package reflect has no public way from a name to a type. Its source marks these two
// as open to other packages, with signatures that are not to change: go.dev/issue/67401.

//go:linkname typesByString reflect.typesByString
func typesByString(name string) []unsafe.Pointer

//go:linkname toType reflect.toType
func toType(descriptor unsafe.Pointer) reflect.Type

// linked returns the program's only type of some name. It is nil if there is none, if there
// are several, or if the type could not be a component.
func linked(name string) reflect.Type {
	// The linker lists only types without a name, but among them a pointer to each that has one.
	var found []reflect.Type
	for _, pointer := range typesByString("*" + name) {
		found = append(found, toType(pointer).Elem())
	}
	for _, unnamed := range typesByString(name) {
		found = append(found, toType(unnamed))
	}
	found = slices.Compact(found)
	if len(found) != 1 || found[0].Kind() == reflect.Interface {
		return nil
	}
	parts := typeSet{}
	parts.add(found[0])
	for t := range parts {
		if t.PkgPath() == "internal/runtime/sys" { // it marks what reflect panics at allocating
			return nil
		}
	}
	return found[0]
}

// registerLinked makes a world know the program's types of some names, unless it has others of those names.
func registerLinked(w *ecs.World, names map[string]bool) {
	for _, info := range keep.Of(w).Types() {
		delete(names, value.Name(info.Type))
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if t := linked(name); t != nil {
			w.ID(t)
		}
	}
}

// typeSet holds types, and all that their saved values are made of.
type typeSet map[reflect.Type]bool

func (set typeSet) add(t reflect.Type) {
	if t == nil || set[t] {
		return
	}
	set[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("save") != "-" {
				set.add(f.Type)
			}
		}
	case reflect.Map:
		set.add(t.Key())
		set.add(t.Elem())
	case reflect.Array, reflect.Slice, reflect.Pointer:
		set.add(t.Elem())
	}
}
