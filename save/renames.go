package save

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/save/internal/value"
)

const templatePrefix = "template "

// renames applies Options.Renamed to one file.
type renames struct {
	entries map[string]string
	// settled are the keys of the entries that the file's writer had too. Its names are those after them.
	settled map[string]bool
	// inherited are all the entries that the file's writer had.
	inherited map[string]string
	// used are the keys that the file has.
	used map[string]bool
	// defaulted are the components, fields and variables that the file has no values for, named as in keys.
	defaulted map[string]bool
}

func newRenames(entries map[string]string) *renames {
	return &renames{
		entries:   entries,
		settled:   map[string]bool{},
		inherited: map[string]string{},
		used:      map[string]bool{},
		defaulted: map[string]bool{},
	}
}

// lookUp returns the entry for a name in the file, if one applies. inUse says that today's game has
// that name too. After a swap, or a drop to change a type, it then means the same as in the file.
func (r *renames) lookUp(key string, inUse bool) (today string, renamed bool) {
	today, renamed = r.entries[key]
	if !renamed || r.settled[key] && inUse {
		return "", false
	}
	r.used[key] = true
	return today, true
}

// today returns today's name for a saved one, whose key has some prefix, or "" if it is to be dropped.
func (r *renames) today(prefix, saved string, inUse bool) string {
	if today, renamed := r.lookUp(prefix+saved, inUse); renamed {
		return today
	}
	return saved
}

// takeRenamed reads the section that lists the entries of the file's writer, and returns the others.
func (l *loader) takeRenamed(sections []section) []section {
	i := slices.IndexFunc(sections, func(s section) bool { return s.name == renamedSection })
	if i < 0 {
		return sections
	}
	var saved []savedRename
	_ = sections[i].Decode(&saved) // the reader keeps the error
	for _, entry := range saved {
		l.renames.inherited[entry.Old] = entry.New
		if today, ok := l.renames.entries[entry.Old]; ok && today == entry.New {
			l.renames.settled[entry.Old] = true
		}
	}
	return slices.Delete(sections, i, i+1)
}

// checkUnusedRenames looks for mistakes among the entries that did nothing. Such an entry may well
// be right: the file may have had no entity with that component, or have today's names already.
func (l *loader) checkUnusedRenames() {
	r := l.renames
	for _, key := range slices.Sorted(maps.Keys(r.entries)) {
		today := r.entries[key]
		switch {
		case r.used[key] || r.settled[key]:
		case today != "" && !l.hasTarget(key, today):
			l.refusals.add("Options.Renamed has %q: %q, but this server has nothing called %q", key, today, today)
		case l.decoder.Has(key): // a type within another, or a part of something that was dropped
		case today != "" && (r.defaulted[today] || r.defaulted[keyPrefix(key)+today]):
			l.refusals.add("Options.Renamed has %q: %q, but the file has neither name: correct the key, or remove the entry", key, today)
		default:
			l.Note("Options.Renamed has %q, which matches nothing in the file", key)
		}
	}
}

// keyPrefix returns the part of a key that its value lacks, should it be of a template, a variable or a field.
func keyPrefix(key string) string {
	for _, prefix := range []string{templatePrefix, variablePrefix} {
		if strings.HasPrefix(key, prefix) {
			return prefix
		}
	}
	return key[:strings.LastIndex(key, ".")+1]
}

// hasTarget reports whether the game has what an entry gives as today's name.
func (l *loader) hasTarget(key, today string) bool {
	prefix := keyPrefix(key)
	switch prefix {
	case templatePrefix:
		return l.world.Template(today) != nil
	case variablePrefix:
		return hasKeeper(l.world, variablePrefix+today)
	}
	types := typeSet{}
	types.add(linked(strings.TrimSuffix(prefix, ".")))
	for _, info := range keep.Of(l.world).Types() {
		if !info.Omitted {
			types.add(info.Type)
		}
	}
	for _, k := range keep.Of(l.world).Keepers() {
		if v, ok := k.(interface{ valueType() reflect.Type }); ok {
			types.add(v.valueType())
		}
	}
	for t := range types {
		if value.Name(t) == today {
			return true
		}
		if t.Kind() == reflect.Struct {
			if _, ok := t.FieldByName(today); ok {
				return true
			}
		}
	}
	return false
}
