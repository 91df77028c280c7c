package track

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// entity is the rows of one id that have a position, at first in the order of the file.
type entity struct {
	id      string
	samples []sample
	// lastDate is the date beside the latest row, where the times are numbers.
	lastDate string
}

type sample struct {
	stamp
	point geom.Vec3
	line  int
}

// samples yields the rows of all entities.
func (t *table) samples() iter.Seq[*sample] {
	return func(yield func(*sample) bool) {
		for _, e := range t.entities {
			for i := range e.samples {
				if !yield(&e.samples[i]) {
					return
				}
			}
		}
	}
}

// assemble makes a recording of rows that are sorted, and whose earliest is at origin.
// Those that share a stamp are spread over step.
func (t *table) assemble(origin, step int64) *Recording {
	perSecond := 1e9 * cmp.Or(t.fps, 1)
	rec := &Recording{Tracks: make([]Track, len(t.entities))}
	for i, e := range t.entities {
		track := Track{ID: e.id, Times: make([]float64, 0, len(e.samples)), Points: make([]geom.Vec3, 0, len(e.samples))}
		for run := range runs(e.samples) {
			for k, s := range run {
				// Subtracting whole nanoseconds first keeps every digit of a Unix timestamp.
				seconds := (float64(s.nanos-origin) + float64(step)*float64(k)/float64(len(run))) / perSecond
				// Years into a recording, a float64 no longer tells nanoseconds apart.
				if len(track.Times) == 0 || seconds > track.End() {
					track.Times = append(track.Times, seconds)
					track.Points = append(track.Points, s.point)
				}
			}
		}
		if slices.ContainsFunc(track.Points, lacksHeight) {
			fillHeights(&track)
		}
		rec.Tracks[i] = track
	}
	slices.SortStableFunc(rec.Tracks, func(a, b Track) int { return cmp.Compare(a.Start(), b.Start()) })
	rec.measure()
	return rec
}

// measure finds the duration and the box.
func (r *Recording) measure() {
	r.Min = r.Tracks[0].Points[0]
	r.Max = r.Min
	for _, track := range r.Tracks {
		r.Duration = max(r.Duration, track.End())
		for _, p := range track.Points {
			r.Min = geom.Vec3{X: min(r.Min.X, p.X), Y: min(r.Min.Y, p.Y), Z: min(r.Min.Z, p.Z)}
			r.Max = geom.Vec3{X: max(r.Max.X, p.X), Y: max(r.Max.Y, p.Y), Z: max(r.Max.Z, p.Z)}
		}
	}
}

// origin returns the earliest time. It refuses a span that points to a wrong unit or a broken clock.
func (t *table) origin() (int64, error) {
	first := &t.entities[0].samples[0]
	last := first
	for s := range t.samples() {
		if s.nanos < first.nanos {
			first = s
		}
		if s.nanos > last.nanos {
			last = s
		}
	}
	days := (float64(last.nanos) - float64(first.nanos)) / cmp.Or(t.fps, 1) / float64(dayLength)
	unitIsSure := t.times.hasDates() || t.columns[roleT].unitName != "" || last.nanos >= leastUnixTime
	switch {
	case days > maxYears*365.25 || last.nanos-first.nanos < 0:
		return 0, textfile.ErrorAt(last.line, "this row comes later than the limit of %d years after line %d; see whether one of them has a wrong time", maxYears, first.line)
	case days > maxDays && !unitIsSure:
		return 0, textfile.ErrorAt(last.line, "this row comes later than the limit of %d days after line %d, for times without a unit; %s", maxDays, first.line, t.timeUnitFix())
	}
	return first.nanos, nil
}
