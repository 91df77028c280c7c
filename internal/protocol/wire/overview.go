package wire

import (
	"cmp"
	"errors"
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// NoTeam is the Team of entities that are on none.
const NoTeam = -1

// Count is how many entities of one team are in one square of an overview.
type Count struct {
	Square
	N int
}

// Square is a place and a team in an overview.
type Square struct {
	X, Y int64
	Team int
}

// Compare gives the order in which counts are sent.
func (a Square) Compare(b Square) int {
	return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X), cmp.Compare(a.Team, b.Team))
}

// Sheet is one record of an overview, which takes one or more.
type Sheet struct {
	First, Last bool
	// Side is that of a square. Only the first sheet carries it.
	Side   float64
	Counts []Count
}

// MaxSheet is the most counts in a sheet.
const MaxSheet = 64

// Write appends the sheet.
func (s *Sheet) Write(w *bitio.Writer) {
	w.Bool(s.First)
	w.Bool(s.Last)
	if s.First {
		w.Bits(math.Float64bits(s.Side), 64)
	}
	w.Uint(uint64(len(s.Counts)), 4)
	var before Count
	for _, c := range s.Counts {
		w.Int(c.Y-before.Y, 0)
		w.Int(c.X-before.X, 1)
		w.Uint(uint64(c.Team-NoTeam), 1)
		w.Uint(uint64(c.N-1), 3)
		before = c
	}
}

var errSheet = errors.New("overview out of range")

// Read replaces the sheet.
func (s *Sheet) Read(r *bitio.Reader) {
	s.First, s.Last, s.Counts = r.Bool(), r.Bool(), s.Counts[:0]
	if s.First {
		s.Side = math.Float64frombits(r.Bits(64))
	}
	n := r.Uint(4)
	if n > MaxSheet || !(s.Side > 0 && s.Side <= math.MaxFloat64) {
		r.Fail(errSheet)
		return
	}
	var c Count
	for range n {
		c.Y += r.Int(0)
		c.X += r.Int(1)
		team, count := r.Uint(1), r.Uint(3)
		if team > 256 || count >= MaxID {
			r.Fail(errSheet)
		}
		c.Team, c.N = int(team)+NoTeam, int(count)+1
		s.Counts = append(s.Counts, c)
	}
}
