package track

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// checkIDs refuses ids that are likely to be slips, unless --id vouches for the column. The rows are sorted.
func (t *table) checkIDs() error {
	if t.choices[roleID] != "" {
		return nil
	}
	return cmp.Or(t.checkTotals(), t.checkTwins())
}

var totalWords = []string{"total", "totals", "grand total", "sum", "average", "mean"}

// checkTotals refuses a spreadsheet's row of sums, whose label has landed among the ids.
func (t *table) checkTotals() error {
	last := t.entities[len(t.entities)-1]
	if len(t.entities) > 1 && len(last.samples) == 1 && slices.Contains(totalWords, looseID(last.id)) {
		return textfile.ErrorAt(last.samples[0].line, "%s looks like a row of totals; remove it, or take every id as it is with %s", textfile.Show(last.id), t.idFlag())
	}
	return nil
}

// checkTwins refuses ids that differ only as typing does, such as anna and Anna. One such pair that
// moves side by side shows that the file does tell them apart.
func (t *table) checkTwins() error {
	var doubt error
	firstSpelling := map[string]entity{}
	for _, e := range t.entities {
		key := looseID(e.id)
		twin, found := firstSpelling[key]
		switch {
		case !found:
			firstSpelling[key] = e
		case sideBySide(e.samples, twin.samples):
			return nil
		case doubt == nil:
			doubt = textfile.ErrorAt(e.samples[0].line, "the id %s may or may not be %s of line %d; spell each id one way, or keep them apart with %s",
				textfile.Show(e.id), textfile.Show(twin.id), twin.samples[0].line, t.idFlag())
		}
	}
	return doubt
}

// looseID leaves out letter case, the width of letters, and a full stop at the end.
func looseID(id string) string {
	return strings.TrimRight(strings.ToLower(norm.NFKC.String(id)), ".:")
}

// sideBySide reports whether two entities have two stamps in common, or the only one that they have.
// A single one among others may be a coarse stamp.
func sideBySide(a, b []sample) bool {
	common := 0
	for run := range runs(a) {
		_, found := slices.BinarySearchFunc(b, run[0].nanos, func(s sample, nanos int64) int { return cmp.Compare(s.nanos, nanos) })
		if found {
			common++
		}
	}
	return common >= min(2, max(len(a), len(b)))
}

// idFlag returns the flag that chooses the column that the ids are in.
func (t *table) idFlag() string { return "--id " + textfile.Show(t.nameForFlag(roleID)) }
