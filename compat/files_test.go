package compat_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/dunlin-net/dunlin/internal/testing/promise"
)

// TestPromisedFiles keeps the saves and replays of releases from being written again. The tests beside each file open it.
func TestPromisedFiles(t *testing.T) {
	var facts []string
	tree := os.DirFS("..")
	for _, pattern := range []string{"replay/testdata/v[0-9]*", "save/testdata/version*"} {
		names, err := fs.Glob(tree, pattern)
		check(t, err)
		for _, name := range names {
			file, err := fs.ReadFile(tree, name)
			check(t, err)
			facts = append(facts, fmt.Sprintf("%s %x", name, sha256.Sum256(file)))
		}
	}
	promise.Hold(t, "files.txt", facts)
}
