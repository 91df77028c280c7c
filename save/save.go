// Package save writes a server's world to a file, and restores it into a server that has been set
// up in the same way but has not yet spawned or stepped.
//
//	err := save.Write(s, "world.save")
//	notes, err := save.Restore(s, "world.save", nil)
//
// A file describes its own types, so it opens after the game has added or removed fields and
// components, and in all later releases. docs/reference/saves.md is the manual.
//
// Unless it says otherwise, each function belongs to the server's goroutine.
package save

import (
	"context"
	"fmt"
	"reflect"

	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/server"
)

// Write saves a world to a file, and returns once that is on the disk. After
// an error, or a crash, a file that was there before is whole.
func Write(s *server.Server, path string) error {
	snapshot, err := Take(s)
	if err != nil {
		return err
	}
	return snapshot.WriteFile(path)
}

// WriteLive is Write for any goroutine but that of a server which is being stepped.
// The next step takes the snapshot, and the caller does the rest. ctx ends the wait for that step,
// and so does the server's closing, with server.ErrClosed.
func WriteLive(ctx context.Context, s *server.Server, path string) error {
	var snapshot *Snapshot
	taken := make(chan error, 1)
	if err := s.Post(func() {
		var err error
		snapshot, err = Take(s)
		taken <- err
	}); err != nil {
		return fmt.Errorf("save: %w", err)
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("save: waiting for a step: %w", context.Cause(ctx))
	case <-s.Context().Done():
		return fmt.Errorf("save: waiting for a step: %w", context.Cause(s.Context()))
	case err := <-taken:
		if err != nil {
			return err
		}
		return snapshot.WriteFile(path)
	}
}

// Declare makes a component known that no template has, and that entities only gain later. A
// restore finds such a component among the program's types, so Declare is needed only if
// several of those have its name, or if the file was saved while a template had it.
func Declare[T any](s *server.Server) { keep.Of(s.World()).Declare(reflect.TypeFor[T]()) }

// Skip leaves a component or shared value out of saves. A restored entity has its template's,
// or none. To leave out one field, give it the tag `save:"-"`.
func Skip[T any](s *server.Server) { keep.Of(s.World()).Omit(reflect.TypeFor[T]()) }

// Keep has one of the game's own variables saved and restored with the world, by the
// same rules as a component. It takes the place of any other of that name.
func Keep[T any](s *server.Server, name string, v *T) {
	if v == nil {
		panic(fmt.Sprintf("save: the variable %q is a nil pointer", name))
	}
	keep.Of(s.World()).Keep(variable[T]{name, v})
}

type variable[T any] struct {
	name string
	at   *T
}

const variablePrefix = "variable "

func (v variable[T]) Name() string { return variablePrefix + v.name }

func (variable[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

func (v variable[T]) Save() (any, error) { return v.at, nil }

func (v variable[T]) Load(from keep.Saved) (apply func(), err error) {
	staged := *v.at
	return func() { *v.at = staged }, from.Decode(&staged)
}
