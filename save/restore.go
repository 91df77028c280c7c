package save

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/save/internal/value"
	"github.com/dunlin-net/dunlin/server"
)

// Options configures a restore. The zero value and nil work.
type Options struct {
	// Renamed gives today's name for one in the file, or "" to drop what has it. The keys are like
	// "game.Health", "game.Health.HP" (whose value is just the field), "template ship" and
	// "variable score" (whose values lack the first word). A field's key has the name that its type
	// had when it was saved. Nil means that nothing was renamed.
	//
	// Pass the same map at every start. A save records the entries that its server was restored
	// with, and they do not touch the names that it was written under.
	Renamed map[string]string
	// Memory is about how many bytes the file and its world may take. Zero means 1 GiB and 256 times
	// the size of the file, which is enough for any file that this package writes.
	Memory int64
}

// Restore fills a server's world from a file. The server has its templates, systems and
// steering, but has neither spawned nor stepped. If there is no file, the error is fs.ErrNotExist.
//
// A saved value that today's game has no place for is an error, unless Options.Renamed, Skip or
// the tag `save:"-"` asks to drop it. The notes say what was dropped, and what got a default. They
// are logged as warnings too.
//
// After an error, nothing has changed. Until it has restored another file, the server will not
// write over the one that it failed to restore, unless that is damaged.
func Restore(s *server.Server, path string, o *Options) (notes []string, err error) {
	o = cmp.Or(o, &Options{})
	start := startOf(s.World())
	f, err := os.Open(path)
	if err == nil {
		notes, err = restore(s, f, o)
		_ = f.Close() // it was only read
	}
	switch {
	case err == nil:
		return notes, nil
	case errors.Is(err, fs.ErrNotExist):
		start.renamed = maps.Clone(o.Renamed)
	case !errors.Is(err, errCut) && !start.restored:
		start.protect(path)
	}
	if f == nil {
		return nil, fmt.Errorf("save: %w", err) // it has the path
	}
	return nil, fmt.Errorf("save: %s: %w", path, err)
}

// RestoreFrom is Restore for the bytes of a file.
func RestoreFrom(s *server.Server, r io.Reader, o *Options) (notes []string, err error) {
	if notes, err = restore(s, r, cmp.Or(o, &Options{})); err != nil {
		return nil, fmt.Errorf("save: %w", err)
	}
	return notes, nil
}

func restore(s *server.Server, file io.Reader, o *Options) ([]string, error) {
	start := startOf(s.World())
	if o.Memory < 0 {
		return nil, fmt.Errorf("the Memory option is %d, but must not be negative", o.Memory)
	}
	body, err := unpack(file, o.Memory)
	if err != nil {
		return nil, err
	}
	l := &loader{Reader: body, world: s.World(), renames: newRenames(o.Renamed)}
	if err := l.load(); err != nil {
		return nil, err
	}
	// The file's entries stay on record, or a tool that saves without them would have the game apply them twice.
	start.renamed = l.renames.inherited
	maps.Copy(start.renamed, o.Renamed)
	start.restored = true
	start.protected = nil
	for _, note := range l.notes.lines {
		s.Options().Logger.Warn("the restored world differs from the saved one", "note", note)
	}
	return l.notes.lines, nil
}

// loader reads and checks all of a file before it changes anything.
type loader struct {
	*value.Reader
	world   *ecs.World
	renames *renames
	decoder *value.Decoder
	// notes are the differences that a restore goes on with, and refusals those that stop it.
	notes, refusals findings
	// inOwnSection says that the values being read are Dunlin's, whose changes are not the game's to settle.
	inOwnSection bool
}

// section is one keeper's part of a file.
type section struct {
	*loader
	name string
	typ  int
	data []byte
}

func (l *loader) load() error {
	l.decoder = value.NewDecoder(l.Reader, l)
	sections := make([]section, l.Count(3, sectionCost))
	for i := range sections {
		sections[i] = section{l, l.Text(), l.decoder.Type(), l.Bytes()}
	}
	generations := make([]uint32, l.Count(1, generationCost))
	for i := range generations {
		generations[i] = l.Uint32()
	}
	groups := readGroups(l, len(generations))
	if l.End(); l.Err() != nil {
		return l.Err()
	}
	sections = l.takeRenamed(sections)
	applies, err := l.keepers(sections)
	if err != nil {
		return l.withRefusals(err)
	}
	batches := newMatcher(l, groups).batches(groups, generations)
	if l.Err() == nil {
		l.checkUnusedRenames()
	}
	if err := l.withRefusals(l.Err()); err != nil {
		return err
	}
	return keep.Of(l.world).Restore(generations, batches, func() {
		for _, apply := range applies {
			apply()
		}
	})
}

// keepers has each load its section, and returns what they will do.
func (l *loader) keepers(sections []section) (applies []func(), err error) {
	const essential = "server"
	unserved := keepersOf(l.world)
	for _, s := range sections {
		name := s.name
		if name != essential {
			name = l.sectionName(s.name)
		}
		if name == "" {
			l.Note("%.200q is dropped", s.name)
			continue
		}
		i := slices.IndexFunc(unserved, func(k keep.Keeper) bool { return k.Name() == name })
		if i < 0 {
			l.refuse(s.name, "the file has %.200q, and this server has no place for it as %.200q: "+
				"call save.Keep, Map.Keep or steer.New before restoring", s.name, name)
			continue
		}
		apply, err := unserved[i].Load(s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		applies = append(applies, apply)
		unserved = slices.Delete(unserved, i, i+1)
	}
	for _, k := range unserved {
		if k.Name() == essential {
			return nil, errors.New("the file is damaged: it has no time and no rules of secrecy")
		}
		l.Note("%q is new, and stays as it is", k.Name())
		l.renames.defaulted[k.Name()] = true
	}
	return applies, nil
}

// sectionName returns today's name of a section, or "" if it is to be dropped.
func (l *loader) sectionName(saved string) string {
	inUse := hasKeeper(l.world, saved)
	if !strings.HasPrefix(saved, variablePrefix) {
		return l.renames.today("", saved, inUse)
	}
	today, renamed := l.renames.lookUp(saved, inUse)
	switch {
	case !renamed:
		return saved
	case today == "":
		return ""
	}
	return variablePrefix + today
}

func hasKeeper(w *ecs.World, name string) bool {
	return slices.ContainsFunc(keep.Of(w).Keepers(), func(k keep.Keeper) bool { return k.Name() == name })
}

// Decode implements keep.Saved.
func (s section) Decode(into any) error {
	v := reflect.ValueOf(into)
	s.inOwnSection = !strings.HasPrefix(s.name, variablePrefix)
	s.decoder.Decode(s.data, s.typ, v.Type().Elem(), s.name, v.UnsafePointer(), 1)
	s.inOwnSection = false
	return s.Err()
}

// Reserve implements keep.Saved.
func (s section) Reserve(bytes int) error {
	s.Reader.Reserve(bytes, 1)
	return s.Err()
}
