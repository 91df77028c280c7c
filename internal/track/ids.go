package track

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dunlin-net/dunlin/internal/textfile"
)

// noValue is how exporters spell an empty cell. Taken for an id, it would join unrelated rows.
var noValue = []string{"", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "#REF!", "#VALUE!", "null", "NULL"}

// entity returns the entity with an id, and adds it if it is new.
func (t *table) entity(id string, line int) (*entity, error) {
	key := idKey(id)
	i, ok := t.byID[key]
	if !ok {
		if slices.Contains(noValue, id) {
			return nil, textfile.ErrorAt(line, "the id is missing (%s); fill it in or remove the row", textfile.Show(id))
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

// checkIDs refuses a file where the wrong column may have been taken for the ids.
func (t *table) checkIDs() error {
	if t.otherID != "" && t.rows > 1 && t.rows == len(t.entities) && t.spansTime() {
		return textfile.ErrorAt(t.line, "%s differs in every row, so %s may be the id; remove or rename one of them",
			textfile.Show(t.names[t.columns[roleID].index]), textfile.Show(t.otherID))
	}
	if t.line != 0 {
		return nil
	}
	// Without a header, the order id,t,x,y is just as common, and t,x,y,z not rare.
	whole := true
	for _, e := range t.entities {
		n, ok := textfile.ParseNumber(e.id)
		if !ok {
			return nil
		}
		whole = whole && n.IsWhole()
	}
	if whole && t.fractionalTime {
		return nil
	}
	return textfile.ErrorAt(t.entities[0].samples[0].line, "there is no header, and the values do not show which column is the time and which the id; add a first line such as %s",
		textfile.Show(strings.Join(t.names, string(t.sep))))
}

func (t *table) spansTime() bool {
	first := t.entities[0].samples[0].nanos
	return slices.ContainsFunc(t.entities, func(e entity) bool { return e.samples[0].nanos != first })
}
