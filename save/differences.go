package save

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dunlin-net/dunlin/ecs"
)

// findings lists differences between a file and the game, each once.
type findings struct {
	lines []string
	seen  map[string]bool
}

// maxFindings keeps a file from flooding the log.
const maxFindings = 1000

func (f *findings) add(format string, args ...any) {
	if len(f.lines) > maxFindings {
		return
	}
	line := fmt.Sprintf(format, args...)
	if f.seen[line] {
		return
	}
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	f.seen[line] = true
	if len(f.lines) == maxFindings {
		line = "there are more differences than these"
	}
	f.lines = append(f.lines, line)
}

// Note implements value.Game and keep.Saved.
func (l *loader) Note(format string, args ...any) { l.notes.add(format, args...) }

// refuse records saved values that would be lost, with their key in Options.Renamed. The
// restore reads on, so that one error names them all.
func (l *loader) refuse(key, format string, args ...any) {
	l.refusals.add("%s (in Options.Renamed, give %.4100q its new name, or drop it with %.4100q: \"\")", fmt.Sprintf(format, args...), key, key)
}

// withRefusals returns one error for all refusals and for the error, if any, that ended the reading.
func (l *loader) withRefusals(err error) error {
	refusals := strings.Join(l.refusals.lines, "; ")
	switch {
	case refusals == "":
		return err
	case err == nil:
		return errors.New(refusals)
	}
	return fmt.Errorf("%w; %s", err, refusals)
}

// Field implements value.Game.
func (l *loader) Field(typ, name string, inUse bool) string {
	if len(l.renames.entries) == 0 {
		return name
	}
	return l.renames.today(typ+".", name, inUse)
}

// FieldAdded implements value.Game.
func (l *loader) FieldAdded(typ, name, label string) {
	if l.inOwnSection {
		return
	}
	l.Note("%s: the field is new, and has its default", label)
	if len(l.renames.entries) > 0 && l.Reserve(len(typ)+len(name), 2) {
		l.renames.defaulted[typ+"."+name] = true
	}
}

// FieldGone implements value.Game.
func (l *loader) FieldGone(typ, name, today string) {
	key := typ + "." + name
	switch {
	case l.inOwnSection:
		l.Note("%s: this release of Dunlin has no use for the field", key)
	case today != name:
		l.refuse(key, "%s was renamed to %q, but the type has no such field, or another saved field goes there", key, today)
	default:
		l.refuse(key, "the file has the field %s, which the game has no place for", key)
	}
}

// Misfit implements value.Game.
func (l *loader) Misfit(key, problem string) {
	l.refusals.add("%s (in Options.Renamed, drop it with %.4100q: \"\")", problem, key)
}

// Template implements value.Game.
func (l *loader) Template(name string) *ecs.Template {
	t, _ := l.template(name)
	return t
}

// template returns the template for a saved name. It is nil for no name, and for one that is dropped or unknown.
func (l *loader) template(saved string) (t *ecs.Template, dropped bool) {
	if saved == "" {
		return nil, false
	}
	today := l.renames.today(templatePrefix, saved, l.world.Template(saved) != nil)
	if today == "" {
		return nil, true
	}
	t = l.world.Template(today)
	if t == nil {
		l.refuse(templatePrefix+saved, "the template %.200q is not defined: define it before restoring", today)
	}
	return t, false
}
