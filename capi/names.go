package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// kinds are those of the types that a call takes. An error calls them by the word.
type kinds struct {
	word string
	all  []codec.Kind
}

var (
	componentKinds = kinds{"component", []codec.Kind{codec.Component, codec.Shared}}
	outgoingKinds  = kinds{"command", []codec.Kind{codec.Command, codec.Input}}
	commandKinds   = kinds{"command", []codec.Kind{codec.Command}}
	inputKinds     = kinds{"input", []codec.Kind{codec.Input}}
	allKinds       = kinds{"type", slices.Concat(componentKinds.all, outgoingKinds.all, []codec.Kind{codec.Event})}
)

func (k kinds) have(d *declared) bool { return d != nil && slices.Contains(k.all, d.Kind) }

func (k kinds) check(d *declared) error {
	if !k.have(d) {
		return fail(C.DUNLIN_ERROR_TYPE, "%s is declared as %s, not as %s", d.Name, d.Kind, k.word)
	}
	return nil
}

// firstKnown tries the alternatives of a text such as "Hull|Health" until the server knows one. If it knows none, the error is the first's.
func firstKnown(text string, find func(string) (*declared, error)) (*declared, error) {
	var unknown error
	for more := true; more; {
		var alternative string
		alternative, text, more = field.CutAlternative(text)
		d, err := find(alternative)
		if !hasFault(err, field.Name) {
			return d, err
		}
		unknown = cmp.Or(unknown, err)
	}
	return nil, unknown
}

// named returns the type that has, or once had, one of some names.
func (s *schema) named(names string, k kinds) (*declared, error) {
	return firstKnown(names, func(name string) (*declared, error) { return s.lookUp(name, k) })
}

func (s *schema) lookUp(name string, k kinds) (*declared, error) {
	switch d := s.byName[name]; {
	case s.set == nil:
		return nil, errNoSchema
	case d == nil:
		return nil, field.NoSuchType(k.word, name)
	default:
		return d, k.check(d)
	}
}

// parse sets the schema's path to one of some that start with a type, and returns that type.
func (s *schema) parse(paths string, k kinds) (*declared, error) {
	return firstKnown(paths, func(path string) (*declared, error) {
		// A name may itself have dots, so the longest wins.
		name := path
		for !k.have(s.byName[name]) && strings.Contains(name, ".") {
			name = name[:strings.LastIndexByte(name, '.')]
		}
		d, err := s.lookUp(name, k)
		if err != nil {
			return nil, err
		}
		return d, s.path.Parse(d.layout, strings.TrimPrefix(path[len(name):], "."))
	})
}

// parseWithin is parse for paths that start with a field of a message.
func (s *schema) parseWithin(d *declared, paths string) error {
	_, err := firstKnown(paths, func(path string) (*declared, error) { return d, s.path.Parse(d.layout, path) })
	return err
}

//export dunlin_match_name
func dunlin_match_name(client C.dunlin_client, name, yours *C.const_char, same *C.uint32_t) C.dunlin_result {
	return with(client, func(s *session) error {
		switch {
		case name == nil:
			return null("name")
		case yours == nil:
			return null("yours")
		case same == nil:
			return null("same")
		}
		defer s.path.Reset()
		if _, err := s.parse(view(yours), allKinds); err != nil {
			return s.forgiveRead(nil, view(yours), err, func() error { return put(same, 0, "same") })
		}
		wanted := s.path.End()
		_, err := s.parse(view(name), allKinds)
		*same = flag(err == nil && s.path.End() == wanted)
		return nil
	})
}
