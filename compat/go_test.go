package compat_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/internal/testing/promise"
)

func TestPromisedGo(t *testing.T) {
	var paths, facts []string
	for _, p := range publicPackages(t) {
		paths = append(paths, p.ImportPath)
	}
	compiled := map[string]string{}
	for _, p := range list(t, append([]string{"-export", "-deps"}, paths...)...) {
		compiled[p.ImportPath] = p.Export
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range paths {
		p, err := loader.Import(path)
		check(t, err)
		facts = append(facts, describe(p)...)
	}
	for _, fact := range facts {
		if leaks(fact) {
			t.Errorf("a type that is not public shows in %s", fact)
		}
	}
	if !t.Failed() {
		promise.Hold(t, "go.txt", facts)
	}
}

func factsOf(t *testing.T, source string) []string {
	t.Helper()
	places := token.NewFileSet()
	file, err := parser.ParseFile(places, "p.go", "package p; "+source, 0)
	check(t, err)
	p, err := new(types.Config).Check(module+"p", places, []*ast.File{file}, nil)
	check(t, err)
	return describe(p)
}

func TestBreaksAreToldFromAdditions(t *testing.T) {
	const method = "type T struct{}; func (T) M() {}"
	for want, changes := range map[string][][2]string{
		"break": {
			{"func F() {}", "func f() {}"},
			{"func F(int) {}", "func F(int, ...int) {}"},
			{"func F([]int) {}", "func F(...int) {}"},
			{"func F(func(int)) {}", "func F(func(int) error) {}"},
			{"func F[T any]() {}", "func F[T comparable]() {}"},
			{"const A, B = 0, 1", "const A, B = 1, 0"},
			{"const A = 1", "const A int = 1"},
			{"var V int", "var V int64"},
			{"type T int", "type T uint"},
			{"type T[A any] struct{}", "type T[A, B any] struct{}"},
			{"type T struct{ A int }", "type T struct{ A int; b []int }"},
			{"type T struct{ A int `net:\"max=1\"` }", "type T struct{ A int `net:\"max=2\"` }"},
			{"type T struct{ *u }; type u struct{ A int }", "type T struct{ *u }; type u struct{ B int }"},
			{"type T struct{ u }; type u struct{}; func (u) M() {}", "type T struct{ u }; type u struct{}"},
			{method, "type T struct{}; func (*T) M() {}"},
			{"type I interface{ A() }", "type I interface{ A(); B() }"},
			{"type I interface{ A() }", "type I interface{ A(); b() }"},
			{"type I interface{ A() }", "type I interface{ A(int) }"},
		},
		"addition": {
			{"func F() {}", "func F() {}; func G() {}"},
			{"type T struct{ A int }", "type T struct{ B, A int }"},
			{"type Options struct{ A int }", "type Options struct{ A int; B []int }"},
			{method, method + "; func (T) N() {}"},
			{"type I interface{ a() }", "type I interface{ a(); B() }"},
		},
		"nothing": {
			{"func F(a func(b int)) (c int) { return }", "func F(x func(y int)) int { return 0 }"},
			{"type T struct{ a int }", "type T struct{ b string }"},
		},
	} {
		for _, change := range changes {
			before, after, got := factsOf(t, change[0]), factsOf(t, change[1]), "nothing"
			if slices.ContainsFunc(before, func(fact string) bool { return !slices.Contains(after, fact) }) {
				got = "break"
			} else if len(after) > len(before) {
				got = "addition"
			}
			if got != want {
				t.Errorf("from %s to %s: %s, want %s", change[0], change[1], got, want)
			}
		}
	}
}

func TestLeaksAreFound(t *testing.T) {
	for fact, want := range map[string]bool{
		"p.F func(*internal/protocol/wire.Format)":               true,
		"p.A const internal/protocol/wire.Code = 1":              true,
		factsOf(t, "type t int; func F() []t { return nil }")[0]: true,
		factsOf(t, "type t int; const A t = 0")[0]:               false,
		"p.F func() github.com/some/library.Type":                false,
	} {
		if leaks(fact) != want {
			t.Errorf("%s: want %v", fact, want)
		}
	}
}
