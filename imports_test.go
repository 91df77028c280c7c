package dunlin_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const module = "github.com/dunlin-net/dunlin/"

// rows orders the packages: each imports only from rows with lower numbers.
// "dir/*" stands for every package below dir.
var rows = [][]string{
	0:  {base + "*", "audience", "geom", "ecs", "transport", "internal/protocol/bitio", "internal/formats/textfile", "nav/internal/plane", "transport/internal/origin"},
	1:  {"lod", "motion", "nav", "spatial", "transport/cert", "transport/sim", "transport/ws", "internal/protocol/clock", "internal/protocol/codec", "internal/formats/track"},
	2:  {"schema", "internal/receive/smoothing", "transport/webtransport", "nav/mapfile", "steer/internal/*", "save/internal/*"},
	3:  {"fog", "represent", "smooth", "internal/protocol/wire"},
	4:  {"steer", "internal/protocol/reliable", "internal/replicate/vision", "internal/replicate/carry", "internal/replicate/page", "internal/receive/learner"},
	5:  {"tactics", "internal/replicate/publish", "internal/replicate/region", "internal/receive/mirror", "replay/internal/*"},
	6:  {"internal/serve/accept", "internal/serve/bubble", "internal/serve/missed", "internal/serve/shed"},
	7:  {"internal/serve/stream", "internal/serve/tap"},
	8:  {"internal/serve/session"},
	9:  {"internal/relay/pagecopy", "internal/relay/trunk", "internal/serve/probe"},
	10: {"internal/relay/gateway", "internal/relay/hub"},
	11: {"server", "client", "web"},
	12: {"dunlintest", "replay", "save", "host", "inspect"},
	13: {"cluster", "metrics", "ticket"},
	14: {"internal/tooling/*", "internal/testing/*"},
	15: {"bench/*", "capi", "capi/*", "cmd/*", "examples/*", "tools/*", "web/test/*"},
}

// base holds small parts that know nothing of Dunlin. They import only each other, and any row may import them.
const base = "internal/base/"

// Up to lastPureRow, packages read no clock and open no socket, but for those at the edge.
// Time is an argument there, so a seed replays any run.
const lastPureRow = 10

var atTheEdge = []string{"transport/cert", "transport/internal/origin", "transport/webtransport", "transport/ws", base + "profiles", "internal/serve/accept"}

var clocks = map[string][]string{
	"time":    {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTicker", "NewTimer"},
	"context": {"WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause"},
}

func rowOf(pkg string) int {
	return slices.IndexFunc(rows, func(row []string) bool {
		return slices.ContainsFunc(row, func(pattern string) bool {
			dir, below := strings.CutSuffix(pattern, "*")
			return pkg == pattern || below && strings.HasPrefix(pkg, dir)
		})
	})
}

// sameProgram reports whether two packages are parts of one command or example,
// which may import each other.
func sameProgram(a, b string) bool {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	n := min(len(x), 2)
	return rowOf(a) == len(rows)-1 && len(y) >= n && slices.Equal(x[:n], y[:n])
}

func mustBePure(pkg string) bool {
	return rowOf(pkg) <= lastPureRow && !slices.Contains(atTheEdge, pkg)
}

// faults checks every Go file that is not a test, whatever its build constraints.
func faults(t *testing.T, tree fs.FS) (found []string, files int) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if base := entry.Name(); entry.IsDir() && (base == "testdata" || base == "node_modules" || base[0] == '.' || base[0] == '_') {
			return fs.SkipDir
		}
		if entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files++
		for _, fault := range fileFaults(path.Dir(name), file) {
			found = append(found, name+": "+fault)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found, files
}

func fileFaults(pkg string, file *ast.File) (found []string) {
	row := rowOf(pkg)
	if row < 0 {
		return []string{"its package is missing from the table in imports_test.go"}
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if ours, ok := strings.CutPrefix(imported, module); ok && !strings.HasPrefix(ours, base) && rowOf(ours) >= row && !sameProgram(pkg, ours) {
			found = append(found, fmt.Sprintf("row %d imports %s of row %d", row, ours, rowOf(ours)))
		}
		if !mustBePure(pkg) {
			continue
		}
		if imported == "net" || strings.HasPrefix(imported, "net/") && imported != "net/netip" {
			found = append(found, "imports "+imported)
		}
		found = append(found, clockFaults(file, imported, spec.Name)...)
	}
	return found
}

func clockFaults(file *ast.File, imported string, alias *ast.Ident) (found []string) {
	banned, name := clocks[imported], imported
	if banned == nil {
		return nil
	}
	if alias != nil {
		name = alias.Name
	}
	if name == "." {
		return []string{"hides its uses of " + imported + " behind a dot import"}
	}
	for node := range ast.Preorder(file) {
		if use, ok := node.(*ast.SelectorExpr); ok && slices.Contains(banned, use.Sel.Name) {
			if x, ok := use.X.(*ast.Ident); ok && x.Name == name {
				found = append(found, "uses the clock through "+imported+"."+use.Sel.Name)
			}
		}
	}
	return found
}

func TestImportOrder(t *testing.T) {
	found, files := faults(t, os.DirFS("."))
	if files == 0 {
		t.Error("found no Go files")
	}
	for _, fault := range found {
		t.Error(fault)
	}
}

func TestImportCheckerFindsFaults(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"schema/a.go", `import "` + module + `geom"`, ""},
		{"geom/a.go", `import "` + module + `schema"`, "row 0 imports schema of row 2"},
		{"server/a.go", `import "` + module + `client"`, "row 11 imports client of row 11"},
		{"geom/a_test.go", `import "` + module + `server"`, ""},
		{"stray/a.go", ``, "missing from the table"},
		{"ecs/sub/a.go", ``, "missing from the table"},
		{"examples/hello/server/a.go", `import "` + module + `server"`, ""},
		{"examples/hello/server/a.go", `import "` + module + `examples/hello"`, ""},
		{"capi/a.go", `import "` + module + `capi/internal/field"`, ""},
		{"capi/a.go", `import "` + module + `examples/hello"`, "row 15 imports examples/hello of row 15"},
		{"examples/hello/a.go", `import "` + module + `examples/other"`, "row 15 imports examples/other of row 15"},
		{"transport/ws/a.go", `import "` + module + `transport/sim"`, "row 1 imports transport/sim of row 1"},
		{"dunlintest/a.go", `import "` + module + `internal/tooling/bench"`, "row 12 imports internal/tooling/bench of row 14"},
		{"ecs/a.go", `import "net"`, "imports net"},
		{"ecs/a.go", `import "net/http"`, "imports net/http"},
		{"ecs/a.go", `import "time"; var d time.Duration`, ""},
		{"internal/receive/mirror/a.go", `import "time"; var now = time.Now`, "time.Now"},
		{"ecs/a.go", `import clock "time"; func f() { clock.Sleep(1) }`, "time.Sleep"},
		{"ecs/a.go", `import . "time"`, "dot import"},
		{"ecs/a.go", `import "context"; var f = context.WithTimeout`, "context.WithTimeout"},
		{"transport/sim/a.go", `import "time"; var t = time.NewTimer(1)`, "time.NewTimer"},
		{"transport/ws/a.go", `import ("net"; "time"); var t = time.Now()`, ""},
		{"server/a.go", `import ("net"; "time"); var t = time.Now()`, ""},
	} {
		found, _ := faults(t, fstest.MapFS{c.file: {Data: []byte("package p; " + c.source)}})
		if got := strings.Join(found, "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: found %q, want %q", c.file, c.source, got, c.want)
		}
	}
}

func TestAPlainServerCompilesNoOptionalLibrary(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./server", "./client", "./host", "./transport/ws", "./web").Output()
	if err != nil || !strings.Contains(string(out), "coder/websocket") {
		t.Fatalf("go list gives %q, with the error %v", out, err)
	}
	for _, library := range []string{"quic-go", "prometheus", "golang-jwt", "nats-io", "net/http/pprof"} {
		if strings.Contains(string(out), library) {
			t.Errorf("%s is among its dependencies", library)
		}
	}
}
