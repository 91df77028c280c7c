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
	m.pendingCounts = append(m.pendingCounts, s.Counts...)
	if len(m.pendingCounts) > m.maxCount {
		m.records.Fail(errors.New("overview too large"))
		return
	}
	if s.Last {
		// The next overview is gathered in the memory of the one that this replaces.
		replaced := m.Overview.Counts
		m.Overview = Overview{s.Side, m.pendingCounts}
		m.pendingCounts = replaced[:0]
	}
}
