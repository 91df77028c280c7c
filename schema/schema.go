// Package schema declares which Go types a server and its clients exchange, and how.
//
// Declare plain structs once, in a package that both sides import:
//
//	type Health struct{ HP uint8 }
//	type Cargo struct {
//		Ore float64 `net:"min=0,max=5000,step=0.5,to=owner"`
//	}
//
//	var Schema = schema.Must(schema.Component[Health](), schema.Component[Cargo]())
//
// What is not declared never leaves the server. A field's net tag takes these keys:
//
//	min, max    the range of an integer or a float; values outside it are clamped and reported
//	step        the spacing of a float's values, or of an angle's or rotation's, in radians
//	tolerance   how far a float, angle or rotation may drift before it is sent again
//	angle       a float is in radians, and wraps
//	enum=a|b|c  the names of an integer's values from 0 up, or the values of a string
//	len         the most bytes in a string or a type's own encoding, or items in a slice or a map
//	default     the value where the other side's build lacks the field; zero if it is not given
//	was=a|b     the names that the field had in earlier builds
//	to          who receives a component's field: owner, team or a group; everyone by default
//	band        the farthest network band that carries a component's field: high, medium, low or 0 to 7
//	-           the field is not replicated; unexported fields must say so
//
// docs/reference/schema.md is the full reference, and docs/reference/patching.md says how the two sides may differ.
package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Decl declares one type, for New. It is a plain value, safe to copy and share.
type Decl struct {
	name        string
	formerNames []string
	kind        codec.Kind
	goType      reflect.Type
}

// Component declares a component that replicates from the server's entities to the clients'.
// A struct without fields is a tag: only its presence replicates.
func Component[T any]() Decl { return declare[T](codec.Component) }

// Shared declares a shared value: one set of parameters for many entities.
func Shared[T any]() Decl { return declare[T](codec.Shared) }

// Command declares a message from a client to the server.
func Command[T any]() Decl { return declare[T](codec.Command) }

// Input declares what a player's controls say in one tick. Unlike a command, it may be lost,
// and never waits for an earlier one. A schema has at most one, of at most 64 bytes.
func Input[T any]() Decl { return declare[T](codec.Input) }

// Event declares a message from the server to clients.
func Event[T any]() Decl { return declare[T](codec.Event) }

func declare[T any](kind codec.Kind) Decl {
	t := reflect.TypeFor[T]()
	return Decl{name: t.Name(), kind: kind, goType: t}
}

// Named returns d under another name than its Go type's. The two sides match types by name, so
// use it when two packages have a type of the same name.
func (d Decl) Named(name string) Decl {
	d.name = name
	return d
}

// Was returns d with names that the type had in earlier builds, so that it still matches theirs.
func (d Decl) Was(names ...string) Decl {
	d.formerNames = slices.Concat(d.formerNames, names)
	return d
}

// Schema is a checked set of declarations. A nil *Schema is an empty one.
// It never changes, so it is safe to share.
type Schema struct{ sealedSet }

type sealedSet = sealed.Value[*codec.Set]

// New checks declarations, given in any order. A type goes by its Go name, without the package,
// unless [Decl.Named] gives it another. Each name and each Go type may appear once.
//
// A bad declaration is an error, and so is an unknown, misplaced or malformed tag. The error names
// each type at fault, and the field. [Must] panics with that error instead.
func New(decls ...Decl) (*Schema, error) {
	types := make([]*codec.Type, len(decls))
	errs := make([]error, len(decls))
	for i, d := range decls {
		if d.goType == nil {
			errs[i] = fmt.Errorf("declaration %d was not made by Component, Shared, Command, Input or Event", i+1)
			continue
		}
		types[i], errs[i] = codec.Declare(d.name, d.kind, d.goType, d.formerNames...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return of(types)
}

// Must is like New, but panics on an error. It suits a package-level variable.
func Must(decls ...Decl) *Schema {
	s, err := New(decls...)
	if err != nil {
		panic(err)
	}
	return s
}

// Join returns a schema with the declarations of both a and b, which must have no name or type in common.
func Join(a, b *Schema) (*Schema, error) {
	return of(slices.Concat(codec.SetOf(a).Types, codec.SetOf(b).Types))
}

func of(types []*codec.Type) (*Schema, error) {
	set, err := codec.NewSet(types...)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	s := new(Schema)
	*sealed.Open(&s.sealedSet) = set
	return s, nil
}
