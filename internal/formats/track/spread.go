package track

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// newestFirst reports whether the file runs backwards in time: every id does, and more than once.
func (t *table) newestFirst() bool {
	falls := 0
	for _, e := range t.entities {
		for i, s := range e.samples[1:] {
			switch before := e.samples[i]; {
			case s.nanos > before.nanos:
				return false
			case s.nanos < before.nanos:
				falls++
			}
		}
	}
	return falls > 1
}

// sortRows puts each entity's rows in order of time, and then of the file. It removes exact
// duplicates, and returns their number.
func (t *table) sortRows(newestFirst bool) (duplicates int) {
	direction := 1
	if newestFirst {
		direction = -1
	}
	for i := range t.entities {
		e := &t.entities[i]
		slices.SortFunc(e.samples, func(a, b sample) int {
			return cmp.Or(cmp.Compare(a.nanos, b.nanos), direction*cmp.Compare(a.line, b.line))
		})
		kept := e.samples[:0]
		for run := range runs(e.samples) {
			kept = append(kept, distinct(run)...)
		}
		duplicates += len(e.samples) - len(kept)
		e.samples = kept
	}
	return duplicates
}

// distinct removes the rows that repeat an earlier position.
func distinct(run []sample) []sample {
	if len(run) == 1 {
		return run
	}
	seen := map[[3]uint64]bool{} // by bits, since a missing height is NaN
	return slices.DeleteFunc(run, func(s sample) bool {
		key := [3]uint64{math.Float64bits(s.point.X), math.Float64bits(s.point.Y), math.Float64bits(s.point.Z)}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// runs yields sorted rows in groups that share a stamp.
func runs(samples []sample) iter.Seq[[]sample] {
	return func(yield func([]sample) bool) {
		for rest := samples; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].nanos == rest[0].nanos {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// sharedStamps counts the rows that share a stamp with another of their id, and returns how long a stamp lasts.
//
// A stamp lasts as long as its last digit: 08:15 a minute. A file that often shares stamps, and
// whose stamps are all multiples of more than that, shows that its clock is as coarse.
func (t *table) sharedStamps(origin int64) (rows int, step int64) {
	shared := map[int64]bool{}
	for _, e := range t.entities {
		for run := range runs(e.samples) {
			step = gcd(run[0].nanos-origin, step)
			if len(run) == 1 {
				continue
			}
			rows += len(run)
			if len(shared) < habit {
				shared[run[0].nanos] = true
			}
		}
	}
	if len(shared) < habit {
		step = gcd(step, int64(t.times.precision))
	}
	return rows, step
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
