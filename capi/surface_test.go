//go:build cgo && linux && (amd64 || arm64)

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/testing/promise"
)

// surfaceRecord holds what programs that are already built rely on. make promise adds to it.
const surfaceRecord = "testdata/surface.txt"

// surfaceOf returns a line for each fact of a header, with its numbers as the C compiler gives them.
func surfaceOf(t *testing.T, text string) []string {
	t.Helper()
	h, err := parseHeader(text)
	if err != nil {
		t.Fatal(err)
	}
	var code strings.Builder
	say := func(format string, values ...string) {
		fmt.Fprintf(&code, `printf("%s\n"`, format)
		for _, v := range values {
			fmt.Fprintf(&code, ", (long)%s", v)
		}
		code.WriteString(");\n")
	}
	for _, name := range h.constants {
		say("constant "+name+" = %ld", name)
	}
	for _, a := range h.aliases {
		say("type " + a.name + " = " + a.typ)
	}
	for _, s := range h.structs {
		if s.fields[0].name != "struct_size" {
			say("struct "+s.name+" has %ld bytes", "sizeof("+s.name+")")
		}
		for _, f := range s.fields {
			if f.name != "reserved" { // which is there to be given a name
				say(fmt.Sprintf("field %s.%s is %s, %%ld bytes at %%ld", s.name, f.name, f.typ),
					fmt.Sprintf("sizeof(((%s *)0)->%s)", s.name, f.name), fmt.Sprintf("offsetof(%s, %s)", s.name, f.name))
			}
		}
	}
	for _, f := range h.functions {
		say(fmt.Sprintf("function %s(%s) gives %s", f.name, strings.Join(f.parameters, ", "), f.result))
	}
	program := filepath.Join(t.TempDir(), "surface")
	run(t, text+"#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n"+code.String()+"}\n", "cc", "-o", program, "-xc", "-")
	return lines(run(t, "", program))
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// lacking returns the lines of a that b lacks.
func lacking(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
}

func TestPromisedC(t *testing.T) { promise.Hold(t, surfaceRecord, surfaceOf(t, source("dunlin.h"))) }

func TestTheRecordCatchesBreaksAndAllowsAdditions(t *testing.T) {
	text, recorded := source("dunlin.h"), lines(source(surfaceRecord))
	for _, c := range []struct{ from, to, breaks string }{
		{"DUNLIN_DONE = 1", "DUNLIN_DONE = 100", "constant DUNLIN_DONE"},
		{"typedef uint64_t dunlin_mesh", "typedef int64_t dunlin_mesh", "type dunlin_mesh"},
		{"int64_t tick;", "double tick;", "field dunlin_status.tick"},
		{"int64_t tick;", "int64_t early; int64_t tick;", "field dunlin_status.hero"},
		{"char name[264]", "char name[272]", "field dunlin_event.name"},
		{"double x, y, z, w;", "double w, x, y, z;", "field dunlin_quat.w"},
		{"double heading;", "double heading; double pitch;", "struct dunlin_pose"},
		{"double seconds", "float seconds", "function dunlin_update_at"},
		{"const char *address", "char *address", "function dunlin_connect"},
		{"dunlin_result dunlin_destroy(dunlin_client client);", "", "function dunlin_destroy"},

		{"DUNLIN_DONE = 1,", "DUNLIN_DONE = 1, DUNLIN_NEW = 99,", ""},
		{"} dunlin_status;", "double more; } dunlin_status;", ""},
		{"uint32_t reserved;", "uint32_t flags;", ""},
		{"double seconds);", "double now); dunlin_result dunlin_new(dunlin_client client);", ""},
	} {
		if !strings.Contains(text, c.from) {
			t.Fatalf("the header has no %q", c.from)
		}
		now := surfaceOf(t, strings.Replace(text, c.from, c.to, 1))
		broken := strings.Join(lacking(recorded, now), "\n")
		if (broken == "") != (c.breaks == "") || !strings.Contains(broken, c.breaks) || broken == "" && len(lacking(now, recorded)) == 0 {
			t.Errorf("%q as %q breaks %q, want %q", c.from, c.to, broken, c.breaks)
		}
	}
	if _, err := parseHeader(text + "#define DUNLIN_LIMIT 9\n"); err == nil {
		t.Error("a macro went unnoticed")
	}
}
