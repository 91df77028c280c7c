package ecs_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

type (
	position struct{ X, Y float64 }
	velocity struct{ X, Y float64 }
	health   struct{ HP int }
	label    struct{ Text string }
	frozen   struct{}
	team     struct{ N int }
)

var errNegativeTeam = errors.New("negative team")

func (t *team) Validate() error {
	if t.N < 0 {
		return errNegativeTeam
	}
	return nil
}

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ok(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func define(t failer, w *ecs.World, name string, parts ...any) *ecs.Template {
	t.Helper()
	template, err := w.Define(name, parts...)
	ok(t, err)
	return template
}

// mentions checks an error or the value of a panic.
func mentions(t failer, failure any, words ...string) {
	t.Helper()
	for _, word := range words {
		if failure == nil || !strings.Contains(fmt.Sprint(failure), word) {
			t.Fatalf("got %v, want a failure that mentions %q", failure, word)
		}
	}
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func parallelWorld(t testing.TB, workers int) *ecs.World {
	pool := ecs.NewWorkers(workers)
	t.Cleanup(pool.Close)
	return ecs.NewWorld(&ecs.Options{Workers: pool})
}
