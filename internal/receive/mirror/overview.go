package mirror

import (
	"errors"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Overview is the counts of entities in squares of one side.
type Overview struct {
	Side   float64
	Counts []wire.Count
}

func (m *Mirror) addSheet(s *wire.Sheet) {
	if s.First {
		m.counts = m.counts[:0]
	}
	if m.counts = append(m.counts, s.Counts...); len(m.counts) > m.limit {
		m.frame.Fail(errors.New("overview too large"))
	}
	if s.Last && m.frame.Err() == nil {
		m.Overview, m.counts = Overview{s.Side, m.counts}, m.Overview.Counts[:0]
	}
}
