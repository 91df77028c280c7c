package doctest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const module = "github.com/dunlin-net/dunlin/"

// A library is the module's packages and all that they import, as the compiler left them.
type library struct {
	exports map[string]string // by import path, the file with its types
	paths   map[string]string // by name, the package that a fragment means
	files   map[string]bool   // the module's own sources
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	list := exec.Command("go", "list", "-e", "-export", "-deps", "-json=ImportPath,Name,Export,Dir,GoFiles,TestGoFiles,XTestGoFiles", "./...")
	list.Dir = root
	out, err := list.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return nil, fmt.Errorf("go list: %s", exit.Stderr)
	} else if err != nil {
		return nil, err
	}
	l := &library{exports: map[string]string{}, paths: map[string]string{}, files: map[string]bool{}}
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var p struct {
			ImportPath, Name, Export, Dir      string
			GoFiles, TestGoFiles, XTestGoFiles []string
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(p.GoFiles, p.TestGoFiles, p.XTestGoFiles) {
			l.files[filepath.Join(p.Dir, name)] = true
		}
		if p.Name == "main" || private.MatchString(p.ImportPath) {
			continue
		}
		l.exports[p.ImportPath] = p.Export
		if other, taken := l.paths[p.Name]; !taken || cmp.Or(rank(p.ImportPath)-rank(other), len(p.ImportPath)-len(other)) < 0 {
			l.paths[p.Name] = p.ImportPath
		}
	}
	l.paths["rand"] = "math/rand/v2"
	return l, nil
})

var private = regexp.MustCompile(`(^|/)(internal|vendor)(/|$)`)

// rank settles which of several packages a name means: Dunlin's, then the standard library's, then any other.
func rank(path string) int {
	ours, ok := strings.CutPrefix(path, module)
	switch first, _, _ := strings.Cut(ours, "/"); {
	case ok && !slices.Contains([]string{"examples", "cmd", "bench", "tools"}, first):
		return 0
	case !ok && !strings.Contains(first, "."):
		return 1
	}
	return 2
}

// names are what earlier code has declared.
type names map[string]types.Object

type goChecker struct {
	*library
	positions *token.FileSet
	importer  types.Importer
	faults    []string
}

func checkGo(m manual) ([]string, error) {
	l, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	c := &goChecker{library: l, positions: token.NewFileSet()}
	c.importer = importer.ForCompiler(c.positions, "gc", func(path string) (io.ReadCloser, error) {
		if l.exports[path] == "" {
			return nil, errors.New("it is internal, does not build, or is not used by the module")
		}
		return os.Open(l.exports[path])
	})
	common := names{}
	c.check(asFragment(m.context("common", "go")), common, true)
	for _, p := range m.pages {
		fragments, packages := maps.Clone(common), map[string]names{}
		c.check(asFragment(m.context(p.file, "go")), fragments, true)
		for _, b := range p.in("go") {
			before := len(c.faults)
			if name := packageOf(b.code); name == "" {
				c.check(b, fragments, true)
			} else {
				if packages[name] == nil {
					packages[name] = names{}
				}
				c.check(b, packages[name], false)
			}
			if b.quotes != "" { // it may need the rest of its package, but still declares names for later blocks
				c.faults = c.faults[:before]
				if !l.files[filepath.Join(root, b.quotes)] {
					c.faults = append(c.faults, b.fault("%s is not in a package that the module builds", b.quotes))
				}
			}
		}
	}
	return c.faults, nil
}

// asFragment takes off the package clause that a context has for gofmt's sake.
func asFragment(context block) block {
	context.code = strings.Replace(context.code, "package context\n", "\n", 1)
	return context
}

// packageOf returns the name in the package clause of a whole file, or "" for a fragment.
func packageOf(code string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly)
	if err != nil {
		return ""
	}
	return file.Name.Name
}

// check type-checks a block among the known names, to which it adds the block's own.
// A fragment gets its imports for free, and may leave a variable unused.
func (c *goChecker) check(b block, known names, fragment bool) {
	if b.code == "" {
		return
	}
	source := lineDirective(b.file, b.line) + b.code
	if fragment {
		source = c.complete(b, known)
	}
	file, err := parser.ParseFile(c.positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		c.faults = append(c.faults, err.Error())
		return
	}
	// Every block's package has the same path, so that one can reach another's unexported fields.
	pkg := types.NewPackage("manual", file.Name.Name)
	own := declared(file)
	for name, object := range known {
		if !own[name] {
			pkg.Scope().Insert(object)
		}
	}
	info := &types.Info{Scopes: map[ast.Node]*types.Scope{}}
	config := &types.Config{Importer: c.importer, DisableUnusedImportCheck: fragment, Error: func(err error) {
		if !fragment || !strings.Contains(err.Error(), "declared and not used") {
			c.faults = append(c.faults, err.Error())
		}
	}}
	_ = types.NewChecker(config, c.positions, pkg, info).Files([]*ast.File{file}) // Error has had each one
	scopes := []*types.Scope{pkg.Scope()}
	if fragment {
		scopes = append(scopes, info.Scopes[file.Decls[len(file.Decls)-1].(*ast.FuncDecl).Type])
	}
	for _, scope := range scopes {
		for _, name := range scope.Names() {
			known[name] = scope.Lookup(name)
		}
	}
}

// declared returns the names that a file declares at its top level.
func declared(file *ast.File) map[string]bool {
	own := map[string]bool{}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			own[decl.Name.Name] = own[decl.Name.Name] || decl.Recv == nil
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					own[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						own[name.Name] = true
					}
				}
			}
		}
	}
	return own
}

func lineDirective(file string, line int) string { return fmt.Sprintf("\n//line %s:%d\n", file, line) }

var (
	qualifier = regexp.MustCompile(`\b([a-z]\w*)\.[A-Z]`)
	function  = regexp.MustCompile(`^func (\([^)]*\) )?\w+[\[(]`)
)

// complete makes a file of a fragment. Its statements become the body of the file's last function.
func (c *goChecker) complete(b block, known names) string {
	var imports, top, body string
	for _, part := range split(b) {
		text := lineDirective(b.file, part.line) + part.code
		word, _, _ := strings.Cut(part.code, " ")
		expression, _ := parser.ParseExpr(part.code)
		_, literal := expression.(*ast.CompositeLit)
		switch {
		case word == "import":
			imports += text
		case word == "type", word == "const", word == "var" && body == "", function.MatchString(part.code):
			top += text
		case literal:
			body += "\n_ =" + text
		default:
			body += text
		}
	}
	for _, m := range qualifier.FindAllStringSubmatch(b.code, -1) {
		if path := c.paths[m[1]]; path != "" && known[m[1]] == nil && !strings.Contains(imports, `"`+path+`"`) {
			imports += lineDirective(b.file, b.line) + fmt.Sprintf("import %q", path)
		}
	}
	return "package fragment\n" + imports + top + "\nfunc _() error {" + body + "\nreturn nil\n}"
}

// split cuts a fragment into its declarations and statements. An ellipsis stands for statements that are left out.
func split(b block) (parts []block) {
	code := strings.ReplaceAll(b.code, "…", "for{}") // it ends a function of any type, and is no expression
	file := token.NewFileSet().AddFile("", -1, len(code))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(code), nil, 0)
	for depth, start := 0, token.NoPos; ; {
		at, kind, text := tokens.Scan()
		if start == token.NoPos {
			start = at
		}
		switch kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		if kind == token.EOF || depth == 0 && kind == token.SEMICOLON && text == "\n" {
			parts = append(parts, block{line: b.line + file.Line(start) - 1, code: code[file.Offset(start):file.Offset(at)]})
			start = token.NoPos
		}
		if kind == token.EOF {
			return parts
		}
	}
}
