package save

import (
	"io/fs"
	"os"
	"sync"
)

// history orders this process's snapshots, and its writes of them. The writes are a list that
// is linked forwards, so each is freed with the last snapshot that was taken before it.
var history = struct {
	// taking guards taken, and is never held during a call to the file system, since a tick waits for it.
	taking sync.Mutex
	taken  uint64
	// writing is held from the look at a file until it is replaced. Changing last needs both locks.
	writing sync.Mutex
	last    *write
}{last: &write{}}

// write says that a file was given the snapshot with some number.
type write struct {
	file     fs.FileInfo
	snapshot uint64
	next     *write
}

// age is a snapshot's place in the history. It counts from when the snapshot was taken,
// and not in game time, so that a world which was restored from an older file is the newer.
type age struct {
	number uint64
	// before is the last write before the snapshot was taken.
	before *write
}

func newAge() age {
	history.taking.Lock()
	defer history.taking.Unlock()
	history.taken++
	return age{history.taken, history.last}
}

// install renames a temporary file to a path, unless the file there has a newer snapshot. Then it removes it.
func (a age) install(temporary, path string) error {
	history.writing.Lock()
	defer history.writing.Unlock()
	if a.supersededAt(path) {
		return os.Remove(temporary)
	}
	file, err := identify(temporary)
	if err != nil {
		return err
	}
	if err := renameWhenFree(temporary, path); err != nil {
		return err
	}
	history.taking.Lock()
	defer history.taking.Unlock()
	history.last.next = &write{file: file, snapshot: a.number}
	history.last = history.last.next
	return nil
}

func (a age) supersededAt(path string) bool {
	file, err := identify(path)
	if err != nil {
		return false
	}
	var holds uint64
	for w := a.before.next; w != nil; w = w.next {
		if sameVersion(w.file, file) {
			holds = w.snapshot
		}
	}
	return holds > a.number
}

// identify returns what tells a file from all others, however its path is spelt.
func identify(path string) (fs.FileInfo, error) {
	file, err := os.Stat(path)
	if err == nil {
		os.SameFile(file, file) // on Windows this reads the file's id, which has to happen while the path still leads to it
	}
	return file, err
}

// sameVersion reports whether two looks found the same file, unchanged. A new file may get the id of a deleted one.
func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
