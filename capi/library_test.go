//go:build cgo && linux

package main

import (
	"context"
	"debug/elf"
	flags "flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/release"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

var sanitize = flags.Bool("sanitize", false, "build the library and the C programs with AddressSanitizer")

// built is the directory of the library.
var built string

func TestMain(m *testing.M) {
	built = must(os.MkdirTemp("", "libdunlin"))
	m.Run()
	check(os.RemoveAll(built))
}

var buildLibrary = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildmode=c-shared", fmt.Sprint("-asan=", *sanitize), "-o", filepath.Join(built, "libdunlin.so"), ".").CombinedOutput()
})

func library(t *testing.T) string {
	t.Helper()
	if out, err := buildLibrary(); err != nil {
		t.Fatalf("the library does not build: %v\n%s", err, out)
	}
	return filepath.Join(built, "libdunlin.so")
}

func run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin = strings.NewReader(stdin)
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(program), err, out)
	}
	return string(out)
}

// source reads a file, so that go test knows that its result depends on it.
func source(path string) string { return string(must(os.ReadFile(path))) }

// build returns a program that has compiled without a warning.
func build(t *testing.T, compiler, code string, options []string, libraries ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	args := slices.Concat(options, []string{"-Wall", "-Wextra", "-Werror", "-pedantic", "-I.", "-g", "-o", program, "-", "-xnone"}, libraries)
	if *sanitize {
		args = append(args, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	}
	run(t, code, compiler, args...)
	return program
}

var c99 = []string{"-std=c99", "-xc"}

// compile returns a C program that is linked to the library.
func compile(t *testing.T, code string) string {
	t.Helper()
	return build(t, "cc", code, c99, library(t), "-pthread", "-lm")
}

func compileTest(t *testing.T, code string) string {
	t.Helper()
	return compile(t, strings.Replace(code, `#include "check.h"`, source("testdata/check.h")+"#line 3", 1))
}

func TestCPrograms(t *testing.T) {
	for _, name := range []string{"fields", "session", "drawing", "misuse", "memory", "empty"} {
		t.Run(name, func(t *testing.T) {
			program := compileTest(t, source("testdata/"+name+".c"))
			both, plain := serve(t, newGame())
			args := []string{both}
			if name == "session" {
				args = append(args, plain)
			}
			if out := run(t, "", program, args...); out != "" {
				t.Errorf("the library must print nothing, but there is %q", out)
			}
		})
	}
}

// This goes by the header, so that it covers functions yet to be written.
func TestEveryFunctionRefusesAStaleClient(t *testing.T) {
	var calls []string
	for _, f := range must(parseHeader(source("dunlin.h"))).functions {
		if f.parameters[0] == "dunlin_client" {
			calls = append(calls, fmt.Sprintf(`FAILS(HANDLE, "stale", %s(c%s));`, f.name, strings.Repeat(", 0", len(f.parameters)-1)))
		}
	}
	if len(calls) < 40 {
		t.Fatalf("only %d functions take a client", len(calls))
	}
	run(t, "", compileTest(t, `#include "check.h"
		int main(void) { dunlin_client c = dial(""); OK(dunlin_destroy(c));`+strings.Join(calls, "\n")+`return 0; }`))
}

// The build itself has compared their parameters, and taken the structs from the header; see bridge.h.
func TestTheLibraryExportsWhatTheHeaderDeclares(t *testing.T) {
	file := must(elf.Open(library(t)))
	defer func() { check(file.Close()) }()
	var exported, declared []string
	for _, symbol := range must(file.DynamicSymbols()) {
		if strings.HasPrefix(symbol.Name, "dunlin") && symbol.Section != elf.SHN_UNDEF {
			exported = append(exported, symbol.Name)
		}
	}
	for _, f := range must(parseHeader(source("dunlin.h"))).functions {
		declared = append(declared, f.name)
	}
	slices.Sort(exported)
	if slices.Sort(declared); !slices.Equal(exported, declared) {
		t.Errorf("it exports\n%v\nbut the header declares\n%v", exported, declared)
	}
}

func TestTheHeaderSuitsCAndCPlusPlus(t *testing.T) {
	var major, minor, patch int
	must(fmt.Sscanf(release.Version, "%d.%d.%d", &major, &minor, &patch))
	code := fmt.Sprintf("#include \"dunlin.h\"\nint main(void) { uint32_t v = 0; return dunlin_get_version(&v) != DUNLIN_OK || v != %d; }\n",
		1_000_000*major+1000*minor+patch)
	// A struct without padding is the same to any compiler, and has no hidden room for a later field to fall into.
	for compiler, language := range map[string][]string{"cc": c99, "c++": {"-std=c++11", "-xc++"}} {
		run(t, "", build(t, compiler, code, slices.Concat(language, []string{"-Wpadded", "-Wshadow", "-Wconversion"}), library(t)))
	}
}

func TestTheLibraryCanBeLoadedWhileRunning(t *testing.T) {
	out := run(t, "", build(t, "cc", source("testdata/loaded.c"), c99, "-ldl"), library(t))
	if out != strings.Repeat("0x0 is not the handle of a client\n", 2) {
		t.Errorf("it printed %q", out)
	}
}

// serveBirds is the hello server at rest, on a free port.
func serveBirds(t *testing.T) string {
	s := must(server.New(gameSchema, &server.Options{Workers: 1}))
	bird := must(s.Define("bird", Health{100}))
	for i := range 100 {
		s.Spawn(bird, geom.V(float64(230+i%10*5), float64(230+i/10*5)))
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Center: geom.XY(250, 250), Radius: 50})
		return nil
	})
	l := must(ws.Listen("127.0.0.1:0", nil))
	background(t, func(ctx context.Context) error { return s.Serve(ctx, l) })
	return l.Addr().String()
}

func TestTheExample(t *testing.T) {
	out := run(t, "", compile(t, source("../examples/c/birds.c")), serveBirds(t))
	for _, want := range []string{`an actor shows bird \d+, with 100 HP, at 25000, -25000 cm`, `97 of 100 birds are instances; one is at 2\d[05]00, -2\d[05]00 cm`} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("it printed\n%s\nwithout %s", out, want)
		}
	}
}

func TestTheManualsFirstProgram(t *testing.T) {
	code := regexp.MustCompile("(?s)```c\n(.*?)```").FindStringSubmatch(source("../docs/reference/native.md"))[1]
	out := run(t, "", compile(t, code), serveBirds(t))
	if strings.Count(out, "a bird with 100 HP at ") != 100 || !strings.Contains(out, "at 230.0, 275.0\n") {
		t.Errorf("it printed\n%s", out)
	}
}
