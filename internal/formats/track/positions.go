package track

import (
	"math"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// noNumber is how exporters spell a number that they do not have, in lower case.
var noNumber = []string{"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "nat", "null", "none", "nil", `\n`, "-", "--"}

func isBlank(cell string) bool {
	return textfile.CountDigits(cell) == 0 && slices.ContainsFunc(noNumber, func(s string) bool { return strings.EqualFold(s, cell) })
}

// position reads the coordinates of a row, in metres or degrees. Those that it lacks are NaN.
func (t *table) position(cells []string, line int) (geom.Vec3, error) {
	var xyz [3]float64
	for r := roleX; r <= roleZ; r++ {
		if i := t.columns[r].index; i >= 0 {
			var err error
			if xyz[r-roleX], err = t.coordinate(r, cells[i], line); err != nil {
				return geom.Vec3{}, err
			}
		}
	}
	return geom.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]}, nil
}

func (t *table) coordinate(r role, cell string, line int) (float64, error) {
	u := t.columns[r].unit
	text := cell
	if u == degree {
		text = signedDegrees(cell, r)
	}
	n, ok := textfile.ParseNumber(text)
	switch {
	case !ok && isBlank(cell):
		return math.NaN(), nil
	case !ok && t.line == 0:
		return 0, textfile.ErrorAt(line, "%s is %s, not a number; without a header, the columns are t, id, x, y and maybe z, unless --time, --id, --x and --y give their numbers", r, textfile.Show(cell))
	case !ok && r == roleZ:
		return 0, textfile.ErrorAt(line, "z is %s, not a number; write a finite number, or leave out the heights with --z none", textfile.Show(cell))
	case !ok:
		return 0, textfile.ErrorAt(line, "%s is %s, not a number; write a finite number, or leave the cell empty for a gap", r, textfile.Show(cell))
	}
	t.numbers.Note(n, cell, line)
	v, ok := metres(n.Grouped(t.group), u)
	switch {
	case u == degree:
		return t.checkDegrees(r, v, cell, line)
	case !ok:
		return 0, textfile.ErrorAt(line, "%s is %s, beyond the limit of ±%g m", r, textfile.Show(cell), maxCoordinate)
	}
	return v, nil
}

// fillHeights gives each row without a height the one between its neighbours. The rows are in order of time.
func fillHeights(track *Track) {
	known := Track{}
	for i, p := range track.Points {
		if !math.IsNaN(p.Z) {
			known.Times = append(known.Times, track.Times[i])
			known.Points = append(known.Points, p)
		}
	}
	for i := range track.Points {
		switch p := &track.Points[i]; {
		case len(known.Points) == 0:
			p.Z = 0
		case math.IsNaN(p.Z):
			p.Z = known.At(track.Times[i]).Z
		}
	}
}

func lacksHeight(p geom.Vec3) bool { return math.IsNaN(p.Z) }
