package track

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// column says where a role is found, and in which unit.
type column struct {
	index    int // -1 if there is no such column
	rank     int
	unitName string // "" if the file states none
	unit     unit
}

// header is a line that names columns.
type header struct {
	line      int // 0 if the file has no header
	commented bool
	sep       byte
	names     []string
	choices   [roles]choice
	fps       float64

	// candidates holds the columns that could have each role, best first, and columns the best.
	candidates [roles][]column
	columns    [roles]column
	// dates holds the columns that could give the day to a time of day.
	dates []int
	// joinsDate says that --time has named a date as well.
	joinsDate bool
}

func newHeader(names []string, o Options) header {
	h := header{names: names, choices: o.choices(), fps: o.FPS}
	for r, c := range h.choices {
		if c != "" {
			h.candidates[r] = h.findNamed(role(r), c)
		}
	}
	h.findByMeaning()
	h.choose()
	return h
}

// findNamed returns the columns that a flag names.
func (h *header) findNamed(r role, c choice) []column {
	if _, numbered := c.index(); numbered {
		return nil // any line would fit, so that waits until the header is known
	}
	name, unitName := c.split()
	indexes := h.indexesOf(string(c))
	if len(indexes) > 0 {
		unitName = ""
	} else {
		indexes = h.indexesOf(name)
	}
	if day, clock, two := strings.Cut(name, "+"); two && r == roleT && len(indexes) == 0 {
		h.dates = h.indexesOf(day)
		h.joinsDate = len(h.dates) > 0
		if h.joinsDate {
			indexes = h.indexesOf(clock)
		}
	}
	var found []column
	for _, i := range indexes {
		found = append(found, column{index: i, unitName: cmp.Or(unitName, unitInName(h.names[i], r))})
	}
	return found
}

// indexesOf returns the columns of a name: as it is spelt, or else whatever its case, punctuation and unit.
func (h *header) indexesOf(name string) []int {
	plain := plainName(name)
	withoutUnit := func(s string) string {
		stem, _, _ := cutUnit(s)
		return strings.Join(stem, "")
	}
	for _, matches := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return plain != "" && plainName(s) == plain },
		func(s string) bool { return plain != "" && withoutUnit(s) == plain },
	} {
		var indexes []int
		for i, s := range h.names {
			if s != "" && matches(s) {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) > 0 {
			return indexes
		}
	}
	return nil
}

// unitInName returns the unit that the name of a chosen column states or implies.
func unitInName(name string, r role) string {
	if m, unitName, ok := parseName(name); ok && (m.role == r || m.role >= roleX && r >= roleX) {
		return unitName
	}
	if _, unitName, bracketed := cutUnit(name); bracketed || units[unitName].suits(r) {
		return unitName
	}
	return ""
}

// findByMeaning finds candidates for the roles that no flag speaks of.
func (h *header) findByMeaning() {
	chosen := h.candidates
	var dates []int
	for i, name := range h.names {
		m, unitName, ok := parseName(name)
		isChosen := slices.ContainsFunc(chosen[:], func(c []column) bool { return len(c) > 0 && c[0].index == i })
		if !ok || isChosen {
			continue
		}
		if m.isDate() {
			dates = append(dates, i)
		}
		if m.role == roleT && units[unitName] == frame && h.fps != 0 {
			m.rank -= rankDateWord // ahead of every time
		}
		if h.choices[m.role] == "" {
			h.candidates[m.role] = append(h.candidates[m.role], column{index: i, rank: m.rank, unitName: unitName})
		}
	}
	if h.dates == nil {
		h.dates = dates
	}
	for _, candidates := range h.candidates {
		slices.SortStableFunc(candidates, func(a, b column) int { return cmp.Compare(a.rank, b.rank) })
	}
}

// choose gives each role its best candidate.
func (h *header) choose() {
	for r, candidates := range h.candidates {
		h.columns[r] = column{index: -1}
		if len(candidates) > 0 {
			h.columns[r] = candidates[0]
		}
		h.columns[r].unit = metre
	}
	h.columns[roleT].unit = second

	x := h.columns[roleX].index
	if x < 0 {
		return
	}
	// Degrees say by their names which is east, whichever flag chose them.
	if m, _, _ := parseName(h.names[x]); m.isDegrees() && m.role == roleY && units[h.columns[roleX].unitName] == degree && h.columns[roleY].index >= 0 {
		h.columns[roleX], h.columns[roleY] = h.columns[roleY], h.columns[roleX]
	}
	// A z in a longer name is the height only beside an x of the same name.
	if z := h.indexesOf(swapWord(h.names[x], "x", "z")); len(z) == 1 && h.columns[roleZ].index < 0 && h.choices[roleZ] == "" {
		h.columns[roleZ] = column{index: z[0], unitName: unitInName(h.names[z[0]], roleZ), unit: metre}
	}
}

// settle finishes a header that is known to be the file's, and reports missing and doubtful columns.
func (h *header) settle() error {
	for r, c := range h.choices {
		if i, numbered := c.index(); numbered && i < len(h.names) {
			_, unitName := c.split()
			h.candidates[r] = []column{{index: i, unitName: cmp.Or(unitName, unitInName(h.names[i], role(r)))}}
		}
	}
	h.choose()
	for r := range roles {
		if fault := h.fault(r); fault != "" {
			return textfile.ErrorAt(max(h.line, 1), "%s; %s", fault, h.listColumns())
		}
	}
	h.narrowDates()
	return nil
}

// fault says what is wrong with a role's column, if anything.
func (h *header) fault(r role) string {
	index := h.columns[r].index
	candidates := h.candidates[r]
	switch {
	case index < 0 && (h.choices[r].omits(r) || r == roleZ && h.choices[r] == ""):
		return ""
	case index < 0 && h.choices[r] != "":
		return fmt.Sprintf("there is no column %s, which %s names", textfile.Show(string(h.choices[r])), r.flag())
	case index < 0:
		return h.missing()
	case len(candidates) > 1 && candidates[0].rank == candidates[1].rank:
		return fmt.Sprintf("the columns %s and %s both mean %s; choose one with %s", h.show(r), textfile.Show(h.names[candidates[1].index]), r, h.flagsFor(r))
	case r == roleT && h.isSecondOfMinute():
		return fmt.Sprintf("column %s may be the second within a minute; name a column of whole times with --time", h.show(r))
	}
	for other := range r {
		if h.columns[other].index == index {
			return fmt.Sprintf("column %s cannot be both %s and %s; choose them with %s and %s", h.show(r), other, r, other.flag(), r.flag())
		}
	}
	return ""
}

// missing names all the roles that lack a column, so that one more try is enough.
func (h *header) missing() string {
	var names, flags []string
	for r := range roleZ {
		if h.columns[r].index < 0 && h.choices[r] == "" {
			names = append(names, r.String())
			flags = append(flags, r.flag())
		}
	}
	fault := fmt.Sprintf("found no column for %s; choose with %s", strings.Join(names, ", "), strings.Join(flags, ", "))
	if slices.Contains(flags, roleID.flag()) {
		fault += " (--id none makes all rows one entity)"
	}
	return fault
}

func (h *header) flagsFor(r role) string {
	if r == roleX || r == roleY {
		return "--x and --y"
	}
	return r.flag()
}

// isSecondOfMinute reports whether the time is likely to be spread over columns such as hour, min and sec.
func (h *header) isSecondOfMinute() bool {
	named := func(u unit) func(string) bool {
		return func(name string) bool { return units[plainName(name)] == u }
	}
	return h.choices[roleT] == "" && named(second)(h.names[h.columns[roleT].index]) && slices.ContainsFunc(h.names, named(units["min"]))
}

// narrowDates prefers the date that is named like the time, as gps_date is like gps_time, and then a plain "date".
func (h *header) narrowDates() {
	time := h.columns[roleT].index
	h.dates = slices.DeleteFunc(h.dates, func(i int) bool { return i == time })
	for _, name := range []string{swapWord(h.names[time], "time", "date"), "date"} {
		if best := h.indexesOf(name); len(best) == 1 && slices.Contains(h.dates, best[0]) {
			h.dates = best
			return
		}
	}
}

// score counts the required columns that h has.
func (h *header) score() int {
	n := 0
	for r := range roleZ {
		if h.columns[r].index >= 0 || h.choices[r].omits(r) {
			n++
		}
	}
	return n
}

func (h *header) complete() bool { return h.score() == int(roleZ) }

// show returns the name of a role's column, for a message.
func (h *header) show(r role) string { return textfile.Show(h.names[h.columns[r].index]) }

// nameForFlag returns what a flag calls a role's column.
func (h *header) nameForFlag(r role) string {
	if h.line == 0 {
		return strconv.Itoa(h.columns[r].index + 1)
	}
	return h.names[h.columns[r].index]
}

func (h *header) listColumns() string {
	if h.line == 0 {
		return fmt.Sprintf("there is no header, so the columns are 1 to %d", len(h.names))
	}
	const mostBytes = 2000
	var list strings.Builder
	for i, name := range h.names {
		if list.Len() > mostBytes {
			fmt.Fprintf(&list, ", and %d more", len(h.names)-i)
			break
		}
		list.WriteString(", " + textfile.Show(name))
	}
	return "the columns are" + strings.TrimPrefix(list.String(), ",")
}
