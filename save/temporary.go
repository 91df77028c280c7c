package save

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const temporaryPattern = ".dunlin-*.tmp"

// createTemporary makes a file that removeLeftovers leaves alone, in any process, until release is called.
func createTemporary(folder string) (f *os.File, release func(), err error) {
	for {
		f, err = os.CreateTemp(folder, temporaryPattern)
		if err != nil {
			return nil, nil, err
		}
		release = hold(f.Name())
		_, err = os.Lstat(f.Name())
		if !errors.Is(err, fs.ErrNotExist) {
			return f, release, nil
		}
		// Another write took it for a leftover before it was held.
		release()
		_ = f.Close()
	}
}

// removeLeftovers removes the temporary files of writes that were cut off by a crash. What it
// cannot remove is no reason not to save.
func removeLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		temporary, _ := filepath.Match(temporaryPattern, entry.Name())
		if temporary && entry.Type().IsRegular() {
			removeUnlessHeld(filepath.Join(folder, entry.Name()))
		}
	}
}
