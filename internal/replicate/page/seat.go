package page

import (
	"iter"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// Seat is a rider's motion in its parent's frame, for the clients that hold the parent.
// The others get the rider's own legs and spins, which tell nothing of a parent.
type Seat struct {
	// Parent is an id in the store, or 0 while the entity rides on nothing. A copy may lack that entity.
	Parent uint32
	// Since is the latest tick in which the motion was replaced with no record. That tick must Touch the entity.
	Since int64
	// Legs and Spins go by band. Spins is empty if the entity has no rotation.
	Legs  []wire.Leg
	Spins []motion.Spin
	// previous and next are its neighbours among the parent's riders.
	previous, next uint32
}

// SeatKey plus a band is the Key of the records that change a Seat.
const SeatKey = wire.MaxBands

// Seat returns that of a rider, or nil for any other entity.
func (s *Store) Seat(id uint32) *Seat {
	if x := s.Extra(id); x != nil && x.seat != nil && x.seat.Parent != 0 {
		return x.seat
	}
	return nil
}

// PrefetchSeat asks the processor for an entity's seat, if it has one.
func (s *Store) PrefetchSeat(id uint32) {
	if x := s.Extra(id); x != nil {
		prefetch.Value(x.seat)
	}
}

// HasRiders reports whether any entity is one.
func (s *Store) HasRiders() bool { return s.riders > 0 }

// Mount makes an entity a rider of another, in place of any that it had. The caller fills the seat, and must Touch the entity.
func (s *Store) Mount(id, parent uint32) *Seat {
	x := s.EnsureExtra(id)
	if x.seat == nil {
		x.seat = &Seat{Legs: make([]wire.Leg, len(s.Bands))}
	}
	seat := x.seat
	if seat.Parent == parent {
		return seat
	}
	s.Dismount(id)
	first := &s.EnsureExtra(parent).firstRider
	if *first != 0 {
		s.Seat(*first).previous = id
	}
	seat.Parent, seat.previous, seat.next = parent, 0, *first
	*first = id
	s.riders++
	return seat
}

// Dismount undoes Mount, and reports whether that is a change. If so, the caller must Touch the entity.
func (s *Store) Dismount(id uint32) bool {
	seat := s.Seat(id)
	if seat == nil {
		return false
	}
	if seat.previous == 0 {
		s.Extra(seat.Parent).firstRider = seat.next
	} else {
		s.Seat(seat.previous).next = seat.next
	}
	if seat.next != 0 {
		s.Seat(seat.next).previous = seat.previous
	}
	seat.Parent = 0
	s.riders--
	return true
}

// RidersOf yields the ids of the entities whose parent is the given one.
func (s *Store) RidersOf(parent uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		x := s.Extra(parent)
		if x == nil {
			return
		}
		for id := x.firstRider; id != 0 && yield(id); {
			id = s.Seat(id).next
		}
	}
}

// Motion returns the legs and spins that the records with a key change, which is that of a band or a seat. spin may be nil.
func (s *Store) Motion(id uint32, key uint16) (leg *wire.Leg, spin *motion.Spin) {
	var spins []motion.Spin
	band := key % SeatKey
	if key >= SeatKey {
		seat := s.Seat(id)
		leg, spins = &seat.Legs[band], seat.Spins
	} else if leg = &s.Legs[band][id]; s.Extra(id) != nil {
		spins = s.Extra(id).Spins
	}
	if len(spins) > 0 {
		spin = &spins[band]
	}
	return leg, spin
}
