package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/release"
)

const (
	module  = "github.com/dunlin-net/dunlin"
	starter = "examples/starter"
)

// source is the absolute path of Dunlin's module. A new game is copied from there, and not
// from this program, so that it fits the packages that it will be compiled with.
type source string

// findSource checks the folder that was given, or else looks for one.
func findSource(given string) (source, error) {
	if given != "" {
		folder, err := filepath.Abs(given)
		if err == nil && !isSource(folder) {
			err = fmt.Errorf("--source is %s, but must be the top folder of a clone of Dunlin, with go.mod and %s", given, starter)
		}
		return source(folder), err
	}
	places := likelySources()
	if i := slices.IndexFunc(places, isSource); i >= 0 {
		return source(places[i]), nil
	}
	return "", errors.New("cannot find Dunlin's source, which a game needs since the module is not published; name a clone with --source FOLDER")
}

// likelySources are the working folder and those above it, the copy that
// an archive has beside the program, and the clone that the program was built in.
func likelySources() (places []string) {
	if folder, err := os.Getwd(); err == nil {
		for ; !slices.Contains(places, folder); folder = filepath.Dir(folder) {
			places = append(places, folder)
		}
	}
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			places = append(places, filepath.Join(filepath.Dir(program), "source"))
		}
	}
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) { // it is not, after -trimpath
		places = append(places, filepath.Join(file, "../../.."))
	}
	return places
}

func isSource(folder string) bool {
	mod, errMod := os.ReadFile(filepath.Join(folder, "go.mod"))
	_, errStarter := os.Stat(filepath.Join(folder, starter, "main.go"))
	return errMod == nil && errStarter == nil && directive(mod, "module") == module
}

// directive returns the word that follows another at the start of a line of a go.mod, or "".
func directive(mod []byte, word string) string {
	if found := regexp.MustCompile(`(?m)^\s*(?:require\s+)?` + regexp.QuoteMeta(word) + `[ \t]+(\S+)`).FindSubmatch(mod); found != nil {
		return string(found[1])
	}
	return ""
}

// game returns the files of a new game, by their paths.
func (s source) game(name string) (map[string][]byte, error) {
	mod, errMod := os.ReadFile(filepath.Join(string(s), "go.mod"))
	sums, errSums := os.ReadFile(filepath.Join(string(s), "go.sum"))
	files := map[string][]byte{"go.mod": s.goMod(name, mod), "go.sum": sums}
	template := os.DirFS(filepath.Join(string(s), starter))
	err := fs.WalkDir(template, ".", func(file string, _ fs.DirEntry, err error) error {
		// A clone may also hold a built program, or an editor's files.
		if err != nil || !slices.Contains([]string{".go", ".html", ".js", ".md"}, path.Ext(file)) {
			return err
		}
		text, err := fs.ReadFile(template, file)
		files[file] = bytes.ReplaceAll(text, []byte("Starter"), []byte(name))
		return err
	})
	if err = errors.Join(errMod, errSums, err); err != nil {
		return nil, fmt.Errorf("reading Dunlin's source in %s: %w", s, err)
	}
	return files, nil
}

// goMod lists all that the starter compiles, at Dunlin's versions, so that it runs without "go mod tidy".
// The prefix of its path keeps a game called "log" apart from the standard library.
func (s source) goMod(name string, ours []byte) []byte {
	mod := fmt.Appendf(nil, "module example.com/%s\n\ngo %s\n\nrequire %s v%s\n\nrequire (\n", name, directive(ours, "go"), module, release.Version)
	for _, needed := range []string{"github.com/coder/websocket", "golang.org/x/sys"} {
		mod = fmt.Appendf(mod, "\t%s %s // indirect\n", needed, directive(ours, needed))
	}
	return fmt.Appendf(mod, ")\n\nreplace %s => %q\n", module, filepath.ToSlash(string(s)))
}
