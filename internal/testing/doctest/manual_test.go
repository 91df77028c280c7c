// Package doctest is the test of the manual: its code compiles, its quotes are true and its links lead somewhere.
// docs/contributing.md says how to write a block.
package doctest

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

var root, _ = filepath.Abs("../../..") // if it fails, no page is found

// contexts is the folder of the files that declare what a page's blocks take for granted.
const contexts = "internal/testing/doctest/testdata"

type manual struct{ pages []page }

func read(file string) (string, error) {
	text, err := os.ReadFile(filepath.Join(root, file))
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

// context returns the declarations behind a page, which most pages do without.
func (manual) context(page, extension string) block {
	name := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(page, "docs/"), ".md"), "/", "-")
	file := path.Join(contexts, name+"."+extension)
	code, _ := read(file) // what it should have declared is then reported as missing
	return block{file: file, line: 1, code: code}
}

// load reads every Markdown file of the project.
func load(t *testing.T) (m manual) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		// By listing each folder, the test has Go's cache run it again after a change to what only the compilers read.
		if name := entry.Name(); entry.IsDir() && (name[0] == '.' || name == "node_modules" || name == "dist") {
			return fs.SkipDir
		}
		if path.Ext(file) != ".md" || strings.Contains(file, "/testdata/") {
			return nil
		}
		text, err := read(file)
		if err != nil {
			return err
		}
		p, err := parsePage(file, text)
		m.pages = append(m.pages, p)
		return err
	})
	if err != nil || len(m.pages) == 0 {
		t.Fatalf("found %d pages, with the error %v", len(m.pages), err)
	}
	return m
}

// A check returns the faults of a manual, each as FILE:LINE: TEXT.
type check func(*testing.T, manual) ([]string, error)

var checks = map[string]check{
	"blocks": func(_ *testing.T, m manual) ([]string, error) { return checkBlocks(m), nil },
	"links":  func(_ *testing.T, m manual) ([]string, error) { return checkLinks(m), nil },
	"go":     func(_ *testing.T, m manual) ([]string, error) { return checkGo(m) },
	"scripts": func(t *testing.T, m manual) ([]string, error) {
		if _, err := os.Stat(tsc); err != nil {
			t.Skip("there is no tsc; make test installs it")
		}
		return checkScripts(m, t.TempDir())
	},
	"c": func(t *testing.T, m manual) ([]string, error) {
		if _, err := exec.LookPath("cc"); err != nil {
			t.Skip("there is no C compiler, which make test needs")
		}
		return checkC(m)
	},
}

func checkBlocks(m manual) (faults []string) {
	for _, p := range m.pages {
		for _, b := range p.blocks {
			if fault := labelFault(b); fault != "" {
				faults = append(faults, fault)
			}
			if b.quotes == "" {
				continue
			}
			if file, err := read(b.quotes); err != nil {
				faults = append(faults, b.fault("%v", err))
			} else if !quoted(b.code, file) {
				faults = append(faults, b.fault("%s does not have these lines", b.quotes))
			}
		}
	}
	return faults
}

func TestManual(t *testing.T) {
	m := load(t)
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			faults, err := check(t, m)
			if err != nil {
				t.Fatal(err)
			}
			if len(faults) > 0 {
				t.Errorf("docs/contributing.md says how the manual is checked\n%s", strings.Join(faults, "\n"))
			}
		})
	}
}
