package doctest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A quote may be any part of a file. But whoever follows the tutorial must end up with all of each.
func TestTheTutorialHasItsWholeProgram(t *testing.T) {
	const folder = "examples/tutorial"
	typed := map[string]string{}
	for _, p := range load(t).pages {
		for _, b := range p.blocks {
			if p.file == "docs/tutorial.md" {
				typed[b.quotes] += b.code + "\n"
			}
		}
	}
	files, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range files {
		file := folder + "/" + entry.Name()
		if text, err := read(file); err != nil || text != strings.TrimSuffix(typed[file], "\n") {
			t.Errorf("docs/tutorial.md does not have all of %s, in order (error: %v)", file, err)
		}
	}
}
