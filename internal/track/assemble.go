package track

import (
	"cmp"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/textfile"
)

const timeUnitFix = `if the times are not seconds, name the unit in the header, as in "t (ms)"`

// entity is the rows of one id, in the order of the file.
type entity struct {
	id      string
	samples []sample
}

type sample struct {
	nanos int64
	point geom.Vec3
	line  int
}

// assemble sorts the rows of at least one entity into a recording.
func assemble(entities []entity) (*Recording, error) {
	first, last := entities[0].samples[0], entities[0].samples[0]
	lo, hi := first.point, first.point
	for _, e := range entities {
		slices.SortFunc(e.samples, func(a, b sample) int {
			return cmp.Or(cmp.Compare(a.nanos, b.nanos), cmp.Compare(a.line, b.line))
		})
		for _, s := range e.samples {
			if s.nanos < first.nanos {
				first = s
			}
			if s.nanos > last.nanos {
				last = s
			}
			p := s.point
			lo = geom.Vec3{X: min(lo.X, p.X), Y: min(lo.Y, p.Y), Z: min(lo.Z, p.Z)}
			hi = geom.Vec3{X: max(hi.X, p.X), Y: max(hi.Y, p.Y), Z: max(hi.Z, p.Z)}
		}
	}
	if last.nanos > first.nanos+int64(maxDays*24*time.Hour) {
		return nil, textfile.ErrorAt(last.line, "this row comes later than the limit of %d days after line %d; %s", maxDays, first.line, timeUnitFix)
	}
	// Subtracting whole nanoseconds first keeps every digit of a Unix timestamp.
	seconds := func(s sample) float64 { return float64(s.nanos-first.nanos) / 1e9 }

	rec := &Recording{Tracks: make([]Track, len(entities)), Duration: seconds(last), Min: lo, Max: hi}
	for i, e := range entities {
		t := Track{ID: e.id, Times: make([]float64, 0, len(e.samples)), Points: make([]geom.Vec3, 0, len(e.samples))}
		for j, s := range e.samples {
			if j == 0 || s.nanos != e.samples[j-1].nanos {
				t.Times, t.Points = append(t.Times, seconds(s)), append(t.Points, s.point)
			} else if before := e.samples[j-1]; s.point != before.point {
				return nil, textfile.ErrorAt(s.line, "id %s has another position at the same time on line %d; remove one row, or save the times with more decimals", textfile.Show(e.id), before.line)
			}
		}
		rec.Tracks[i] = t
	}
	slices.SortStableFunc(rec.Tracks, func(a, b Track) int { return cmp.Compare(a.Start(), b.Start()) })
	return rec, nil
}
