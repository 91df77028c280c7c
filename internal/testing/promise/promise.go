// Package promise compares what is public with the last release's record in compat/, so that
// no break goes unnoticed. It is for tests. docs/compatibility.md gives the rules.
package promise

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// Hold fails if a line of a file is not among the facts. With DUNLIN_PROMISE set, as for a release,
// it then adds the new facts to the file. It never takes one out.
func Hold(t testing.TB, path string, facts []string) {
	t.Helper()
	if err := compare(path, facts, os.Getenv("DUNLIN_PROMISE") != ""); err != nil {
		t.Error(err)
	}
}

const advice = "If the release's manual shows it, keep it, or give the upgrade step in CHANGELOG.md. Then delete its line."

func compare(path string, facts []string, extend bool) error {
	text, err := os.ReadFile(path)
	if err != nil && (!extend || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	facts = slices.Compact(slices.Sorted(slices.Values(facts)))
	broken, added := without(recorded, facts), without(facts, recorded)
	switch {
	case len(facts) == 0:
		return fmt.Errorf("nothing was found for %s", path)
	case len(broken) > 0:
		return fmt.Errorf("this breaks what %s has of the last release:%s%s\n%s", path, list("-", broken), list("+", added), advice)
	case !extend:
		return nil
	}
	return os.WriteFile(path, []byte(strings.Join(facts, "\n")+"\n"), 0o644)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func list(mark string, lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("\n" + mark + " " + line)
	}
	return b.String()
}
