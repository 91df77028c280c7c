package main

// #include "bridge.h"
import "C"

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// lenience is what a lenient client has let pass. It cannot tell a misspelt name from one of another build, so it reports each.
type lenience struct {
	reported map[string]bool
	// untold wait for the next update, since the program may have drained the events of this one.
	untold []forgiven
}

type forgiven struct{ path, text string }

// maxReported bounds the memory that a program which makes up names can take.
const maxReported = 4096

func hasFault(err error, faults ...field.Fault) bool {
	if err == nil {
		return false
	}
	f, ok := errors.AsType[*field.Error](err)
	return ok && slices.Contains(faults, f.Fault)
}

// forgiveRead has a lenient client answer with zero for what the server lacks. Otherwise it returns the error.
func (s *session) forgiveRead(message *declared, path string, err error, zero func() error) error {
	if !s.path.Lenient || !hasFault(err, field.Name, field.Short) {
		return err
	}
	s.report(message, path, err)
	return zero()
}

// forgiveWrite has a lenient client leave out what the server has no place for.
func (s *session) forgiveWrite(message *declared, path string, err error) error {
	if !s.path.Lenient || !hasFault(err, field.Name, field.Short, field.Beyond, field.NoRoom) {
		return err
	}
	s.report(message, path, err)
	return nil
}

// itemSelector matches an index or a key.
var itemSelector = regexp.MustCompile(`(?s)\[\d+\]|\{(?:\\.|[^\\}])*\}`)

// report queues an event for an error that was forgiven, if there is one and it is the first for that field.
// The message is nil if the path starts with its type.
func (l *lenience) report(message *declared, path string, err error) {
	if err == nil || len(l.reported) == maxReported {
		return
	}
	if message != nil {
		path = message.Name + "." + path
	}
	if strings.ContainsAny(path, "[{") {
		path = itemSelector.ReplaceAllString(path, "[]")
	}
	if l.reported[path] {
		return
	}
	path = strings.Clone(path)
	l.reported[path] = true
	l.untold = append(l.untold, forgiven{path, err.Error()})
}

func (s *session) tellForgiven() {
	for _, f := range s.untold {
		s.tell(event{kind: C.DUNLIN_EVENT_FORGIVEN, name: f.path, message: s.newReason(f.text)})
	}
	s.untold = nil
}

// standIn returns a type without fields for a command or an input that the server lacks, or nil if none could have that name.
func standIn(names string) *declared {
	name, _, _ := field.CutAlternative(names)
	if name == "" || len(name) > codec.MaxName {
		return nil
	}
	t := &codec.Type{Names: codec.Names{Name: strings.Clone(name)}, Kind: codec.Command, Go: reflect.TypeFor[struct{}]()}
	return &declared{Type: t, layout: t.Layout(), lacking: true}
}
