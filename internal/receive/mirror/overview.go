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
		m.pendingCounts = m.pendingCounts[:0]
	}
	if m.pendingCounts = append(m.pendingCounts, s.Counts...); len(m.pendingCounts) > m.maxCount {
		m.records.Fail(errors.New("overview too large"))
	}
	if s.Last && m.records.Err() == nil {
		m.Overview, m.pendingCounts = Overview{s.Side, m.pendingCounts}, m.Overview.Counts[:0]
	}
}
