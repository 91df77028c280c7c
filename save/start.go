package save

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
)

// start is what a world's later saves need to know of its attempts to restore. It is held among
// the world's keepers, and its section lists the entries of Options.Renamed.
type start struct {
	// knownTypes counts the types that the world knew at its first attempt, and so will know at
	// the next start of the same build. It is zero if that is not known.
	knownTypes int
	// renamed is the Options.Renamed of the attempt that succeeded or found no file, and the file's own entries.
	renamed  map[string]string
	restored bool
	// protected are the files that could not be restored, and may be the only copy of a game.
	protected []fs.FileInfo
}

// savedRename is an entry of Options.Renamed. The names of these fields are in files, and never change.
type savedRename struct{ Old, New string }

const renamedSection = "renamed"

// startOf notes an attempt to restore a world, and returns its start.
func startOf(w *ecs.World) *start {
	s := findStart(w)
	if !hasKeeper(w, renamedSection) {
		keep.Of(w).Keep(s)
		if w.Len() == 0 { // otherwise the set-up is long over, and the attempt fails
			s.knownTypes = len(keep.Of(w).Types())
		}
	}
	return s
}

// findStart returns a world's start, which is empty if nobody has tried to restore it.
func findStart(w *ecs.World) *start {
	for _, k := range keep.Of(w).Keepers() {
		if s, ok := k.(*start); ok {
			return s
		}
	}
	return &start{}
}

// keepersOf returns a new list of a world's keepers, without its start.
func keepersOf(w *ecs.World) []keep.Keeper {
	all := slices.Clone(keep.Of(w).Keepers())
	return slices.DeleteFunc(all, func(k keep.Keeper) bool { return k.Name() == renamedSection })
}

// declares reports whether the same build knows a type by the time that it restores.
func (s *start) declares(info keep.Type) bool {
	if s.knownTypes == 0 {
		return info.Declared
	}
	return int(info.ID) <= s.knownTypes
}

// protect keeps the world's saves from replacing a file.
func (s *start) protect(path string) {
	if file, err := identify(path); err == nil { // otherwise a write fails in the same way
		s.protected = append(s.protected, file)
	}
}

func (*start) Name() string { return renamedSection }

func (s *start) Save() (any, error) {
	var entries []savedRename
	for _, old := range slices.Sorted(maps.Keys(s.renamed)) {
		entries = append(entries, savedRename{old, s.renamed[old]})
	}
	return &entries, nil
}

// Load is never needed, since the loader has to read this section before it matches any other.
func (*start) Load(keep.Saved) (apply func(), err error) { return nil, errors.ErrUnsupported }
