package page

import "github.com/dunlin-net/dunlin/internal/protocol/wire"

// GrowToID makes room for an id that was given out elsewhere.
func (s *Store) GrowToID(id uint32) {
	for int(id) >= len(s.Entities) {
		s.Grow()
	}
}

// Dismiss takes a live entity out of the store, with a reason for clients.
// Unless that is its death, the id is free at once.
func (s *Store) Dismiss(id uint32, why wire.Reason) {
	if why == wire.Destroyed {
		s.Destroy(id)
		return
	}
	departure := s.remove(id)
	departure.Why = why
	s.release(id)
}

// Trim gives back the memory that an earlier, longer value of a row took.
func (s *Store) Trim(row *Row) {
	if b := s.blob(row); b != nil && cap(b.data) > 2*len(b.data)+smallBlobSize {
		b.data = append([]byte(nil), b.data...)
	}
}

// RowRoom returns about how many bytes have been set aside for rows, long values aside. It never falls.
func (s *Store) RowRoom() int { return 16*len(s.rows.all) + (32+smallBlobSize)*len(s.rows.blobs) }
