package track

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// noValue is how exporters spell an empty cell. Taken for an id, it would join unrelated rows.
var noValue = []string{"", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "#REF!", "#VALUE!", "null", "NULL"}

// entity returns the entity of a row, and adds it if it is new.
func (t *table) entity(cells []string, line int) (*entity, error) {
	id := "1"
	if i := t.columns[roleID].index; i >= 0 {
		id = cells[i]
	}
	key := idKey(id)
	i, ok := t.byID[key]
	if !ok {
		if slices.Contains(noValue, id) {
			return nil, textfile.ErrorAt(line, "the id is missing (%s); fill it in, remove the row, or choose another column with --id", textfile.Show(id))
		}
		if len(id) > maxIDBytes {
			return nil, textfile.ErrorAt(line, "the id %s is longer than the limit of %d bytes", textfile.Show(id), maxIDBytes)
		}
		i = len(t.entities)
		t.byID[key] = i
		// A copy, so that the recording does not keep the whole text alive.
		t.entities = append(t.entities, entity{id: strings.Clone(id)})
	}
	e := &t.entities[i]
	if e.id != id {
		return nil, textfile.ErrorAt(line, "the id %s may or may not be %s of line %d; spell each id one way", textfile.Show(id), textfile.Show(e.id), e.samples[0].line)
	}
	return e, nil
}

// plainPunctuation undoes what editors do to typed text.
var plainPunctuation = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "\u2212", "-", "\u00a0", " ", "\u200b", "")

// idKey is the same for spellings that are likely to mean one id: 7 and 7.0, O'Neil and O’Neil.
func idKey(id string) string {
	if strings.ContainsFunc(id, func(r rune) bool { return r > unicode.MaxASCII }) {
		id = plainPunctuation.Replace(norm.NFC.String(id))
	}
	n := textfile.CountDigits(id)
	if n > 0 && n+1 < len(id) && (id[n] == '.' || id[n] == ',') && strings.Trim(id[n+1:], "0") == "" {
		return id[:n]
	}
	return id
}

// betterID returns the name of the column to take for the id, if the chosen one only numbers the rows.
// That is common in tables from a database, which have both id and vehicle_id.
func (t *table) betterID() (string, error) {
	candidates := t.candidates[roleID]
	if t.choices[roleID] != "" || len(candidates) < 2 || !t.idsNumberRows() {
		return "", nil
	}
	next := candidates[1]
	hasRival := len(candidates) > 2 && candidates[2].rank == next.rank
	if hasRival || next.rank == rankOtherIDWord {
		return "", textfile.ErrorAt(t.line, "%s differs in every row, so %s may be the id; choose with --id; %s",
			t.show(roleID), textfile.Show(t.names[next.index]), t.listColumns())
	}
	return t.names[next.index], nil
}

// idsNumberRows reports whether the id has a general name, and none comes again at another time.
func (t *table) idsNumberRows() bool {
	if !slices.Contains(idWords, plainName(t.names[t.columns[roleID].index])) {
		return false
	}
	spansTime := false
	for _, e := range t.entities {
		first := e.samples[0].stamp
		if slices.ContainsFunc(e.samples, func(s sample) bool { return s.stamp != first }) {
			return false
		}
		spansTime = spansTime || first != t.entities[0].samples[0].stamp
	}
	return spansTime
}

// checkOrder refuses a file without a header whose values do not show that the time comes before the id.
// The order id,t,x,y is just as common, and t,x,y,z not rare.
func (t *table) checkOrder() error {
	if t.line != 0 || t.choices[roleT] != "" || t.choices[roleID] != "" {
		return nil
	}
	whole := true
	for _, e := range t.entities {
		n, isNumber := textfile.ParseNumber(e.id)
		if !isNumber && !isDateTime(e.id) {
			return nil
		}
		whole = whole && isNumber && n.IsWhole()
	}
	if whole && t.times.fractional {
		return nil
	}
	return textfile.ErrorAt(t.entities[0].samples[0].line, "there is no header, and the values do not show which column is the time and which the id; add a first line such as %s, or give their numbers, as in --time 1 --id 2",
		textfile.Show(strings.Join(t.names, string(t.sep))))
}
