//go:build !unix || aix || solaris

package save

import (
	"io/fs"
	"os"
	"time"
)

// hold has nothing to do, since Windows does not remove a file that is open.
func hold(string) (release func()) { return func() {} }

// leftoverAge covers the time between closing a temporary file and renaming it.
const leftoverAge = 10 * time.Minute

func removeUnlessHeld(path string) {
	if file, err := os.Stat(path); err == nil && time.Since(file.ModTime()) > leftoverAge {
		_ = os.Remove(path)
	}
}

// copyAccess gives a new file the mode of an old one.
func copyAccess(f *os.File, old fs.FileInfo) {
	_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
}

// syncFolder does nothing, since Windows cannot sync a folder.
func syncFolder(string) error { return nil }
