//go:build unix && !aix && !solaris

package save

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// hold locks a file until release is called, or the process ends in whatever way. On a file
// system without locks it does nothing, and there removeUnlessHeld removes nothing.
func hold(path string) (release func()) {
	f, err := lock(path, syscall.LOCK_EX)
	if err != nil {
		return func() {}
	}
	return func() { _ = f.Close() }
}

func removeUnlessHeld(path string) {
	if f, err := lock(path, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		_ = os.Remove(path)
		_ = f.Close()
	}
}

func lock(path string, how int) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR, 0) // NFS locks only what is open for writing
	if err != nil {
		return nil, err
	}
	err = syscall.EINTR
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Flock(int(f.Fd()), how)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// copyAccess gives a new file the owner, the group and the mode of an old one, as far as this user may.
func copyAccess(f *os.File, old fs.FileInfo) {
	mode := old.Mode().Perm()
	ids := old.Sys().(*syscall.Stat_t)
	if f.Chown(-1, int(ids.Gid)) != nil {
		mode &^= 0o070 // those rights were meant for another group
	}
	_ = f.Chmod(mode)             // some file systems have no modes
	_ = f.Chown(int(ids.Uid), -1) // only root may give a file away
}

// syncFolder makes a rename last.
func syncFolder(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
