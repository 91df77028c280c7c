package save

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WriteFile writes the snapshot to a file, and returns once that is on the disk. After an error, or
// a crash, a file that was there before is whole. A new file is for its owner alone to read.
//
// If this process has written a snapshot to the file that was taken later, that one stays, and
// there is no error.
func (s *Snapshot) WriteFile(path string) error {
	if err := s.replace(path, s); err != nil {
		return fmt.Errorf("save: %s: %w", path, err)
	}
	return nil
}

// replace gives a file new contents, all at once or not at all.
func (s *Snapshot) replace(path string, contents io.WriterTo) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	old, err := s.replaceable(path)
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	removeLeftovers(folder)
	f, release, err := createTemporary(folder)
	if err != nil {
		return err
	}
	defer release()
	_, err = contents.WriteTo(f)
	if old != nil {
		copyAccess(f, old)
	}
	if err == nil {
		err = f.Sync()
	}
	err = errors.Join(err, f.Close())
	if err == nil {
		err = s.age.install(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return syncFolder(folder)
}

// replaceable returns the file at a path, or nil if there is none. It is an error if the file has to stay.
func (s *Snapshot) replaceable(path string) (fs.FileInfo, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case slices.ContainsFunc(s.protected, func(file fs.FileInfo) bool { return sameVersion(file, old) }):
		return nil, errors.New("this server failed to restore the file, so it will not write over it; to start afresh, move the file away")
	}
	return old, nil
}

// maxLinks is how many symbolic links in a row are taken for a loop.
const maxLinks = 255

// followLinks returns where a path leads, since a rename would replace a link itself.
// Unlike filepath.EvalSymlinks, it also follows a link to a file that is not there yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		// The path must not be cleaned first: "link/.." is not the folder that holds the link.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		file, err := os.Lstat(path)
		if err != nil || file.Mode()&fs.ModeSymlink == 0 {
			return path, nil // the caller meets the error again
		}
		path, err = os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path
		}
	}
	return "", errors.New("its symbolic links form a loop")
}
