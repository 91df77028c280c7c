package ecs

import (
	"reflect"
	"slices"
)

// Term is one condition of a query, or in [System.Uses] one declared access.
// It is immutable and safe to share.
type Term struct {
	kind  termKind
	typ   reflect.Type // nil if the term goes by id
	id    ID
	terms []Term
}

type termKind uint8

const (
	termAll termKind = iota
	termRead
	termOptional
	termNone
	termAny
)

// All matches entities that have the component, tag or shared value T.
func All[T any]() Term { return Term{kind: termAll, typ: reflect.TypeFor[T]()} }

// AllID is [All] by id.
func AllID(id ID) Term { return Term{kind: termAll, id: id} }

// None matches entities that lack T.
func None[T any]() Term { return Term{kind: termNone, typ: reflect.TypeFor[T]()} }

// Any matches entities that match at least one of the terms.
func Any(terms ...Term) Term { return Term{kind: termAny, terms: slices.Clone(terms)} }

// Optional makes a query match with or without T, even if a type parameter or
// another term asks for it. Where T is absent, its slice or pointer is nil.
func Optional[T any]() Term { return Term{kind: termOptional, typ: reflect.TypeFor[T]()} }

// Read is like [All], and promises that T is only read, so that systems that
// read it can run side by side. Every other type in a query counts as written.
//
// In [System.Uses] it declares that the system reads T in some other way.
func Read[T any]() Term { return Term{kind: termRead, typ: reflect.TypeFor[T]()} }

// Write declares, in [System.Uses], that a system writes T other than through
// its queries. T need not be a component: any type can stand for something
// that systems share, such as a spatial index. In a query it is the same as [All].
func Write[T any]() Term { return All[T]() }

// filter is a term resolved against a world.
type filter struct {
	kind      termKind
	component *component
	any       []filter
}

func (w *World) filter(t Term) filter {
	f := filter{kind: t.kind}
	switch {
	case t.kind == termAny:
		for _, inner := range t.terms {
			f.any = append(f.any, w.filter(inner))
		}
	case t.typ != nil:
		f.component = w.component(t.typ)
	default:
		f.component = w.componentByID(t.id)
	}
	return f
}

func (f filter) matches(t *table) bool {
	switch f.kind {
	case termAny:
		return slices.ContainsFunc(f.any, func(inner filter) bool { return inner.matches(t) })
	case termNone:
		return !t.has(f.component)
	case termOptional:
		return true
	default:
		return t.has(f.component)
	}
}

// visit calls do for each type whose data f gives access to.
func (f filter) visit(do func(c *component, kind termKind)) {
	for _, inner := range f.any {
		inner.visit(do)
	}
	if f.kind != termAny && f.kind != termNone {
		do(f.component, f.kind)
	}
}
