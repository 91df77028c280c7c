package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/motion"
)

// seatState measures a rider's pose in its parent's frame, as its own components do that in the world.
type seatState struct {
	replica
	spin  spinState
	habit habit
	// last is the pose at the last look.
	last         motion.Frame
	priorHeading priorHeading
	// sharesCell says that the rider is in its parent's cell, wherever it is itself.
	sharesCell bool
}

// publishSeats keeps the seats of all riders within tolerance, and ends those of the entities that have got off.
func (w *worker) publishSeats(riders []carry.Rider) {
	for _, other := range w.workers {
		for _, id := range other.dismounted {
			w.forgetSeat(id)
			w.dismount(id)
		}
	}
	w.findSeated(riders)
	for i, s := range w.seated {
		w.prefetchSeats(w.seated[i:])
		if s.parent != nil {
			w.updateSeat(s.state, s.parent.id, s.rider.Seat)
		} else {
			w.dismount(s.id) // no client can have this parent
		}
	}
}

// seatedRider is one that is replicated, during a Publish.
type seatedRider struct {
	rider *carry.Rider
	id    uint32
	// parent is nil if that is not replicated.
	own, parent *replica
	state       *seatState
}

// findSeated looks all riders up in a short loop, in which the waits for memory overlap.
func (p *Publisher) findSeated(riders []carry.Rider) {
	p.seated = p.seated[:0]
	for i := range riders {
		r := p.replicas.Get(riders[i].Entity)
		if r == nil {
			continue
		}
		for int(r.id) >= len(p.seats) {
			p.seats = page.Append(p.seats, nil)
		}
		if p.seats[r.id] == nil {
			p.seats[r.id] = &seatState{replica: replica{id: r.id, shape: published | placed | headed, phase: r.phase}}
		}
		p.seated = append(p.seated, seatedRider{&riders[i], r.id, r, p.replicas.Get(riders[i].Parent), p.seats[r.id]})
	}
}

// seatOf returns an entity's, or nil if it has none.
func (p *Publisher) seatOf(id uint32) *seatState {
	if int(id) < len(p.seats) {
		return p.seats[id]
	}
	return nil
}

func (p *Publisher) forgetSeat(id uint32) {
	if int(id) < len(p.seats) {
		p.seats[id] = nil
	}
}

// prefetchSeats asks for what the next riders will need, one pointer deeper the nearer they are.
func (p *Publisher) prefetchSeats(next []seatedRider) {
	if len(next) > prefetch.Lead {
		far := &next[prefetch.Lead]
		prefetch.Value(far.state)
		prefetch.Value(p.Store.Extra(far.id))
		p.Store.PrefetchSeat(next[prefetch.Lead/2].id)
	}
}

func (w *worker) dismount(id uint32) {
	if w.Store.Dismount(id) {
		w.touched = append(w.touched, id)
	}
}

func (w *worker) updateSeat(state *seatState, parent uint32, at motion.Frame) {
	s := w.Store
	r := &state.replica
	seat := s.Seat(r.id)
	anew := seat == nil || seat.Parent != parent || at.Upright() != (len(seat.Spins) == 0)
	if !anew && at == state.last && r.settled&state.spin.settled == allBands {
		return
	}
	state.last = at
	now := pose{position: at.Position, heading: at.Heading}
	w.clamp(r, &now)
	if anew {
		w.restartSeat(state, s.Mount(r.id, parent), &now)
		return
	}
	w.measure(r, &now, state.priorHeading)
	for band := range s.Bands {
		if r.settled&(1<<band) == 0 && w.due(r, band) && w.correct(r, &now, &seat.Legs[band], band, page.SeatKey+band) {
			r.settled |= 1 << band
		}
	}
	r.settled |= ^uint8(1<<len(s.Bands) - 1)
	// A player who sees the rider alone must not learn of its seat from how calm it is.
	if state.sharesCell && seat.Legs[0].Tick == s.GameTick {
		w.noteBustle(r, 1)
	}
	if !at.Upright() {
		w.updateSpins(r, &state.spin, at.Rotation, seat.Spins, page.SeatKey)
	}
}

// restartSeat gives a seat new motion, at rest.
func (w *worker) restartSeat(state *seatState, seat *page.Seat, now *pose) {
	seat.Since = w.Store.Tick
	for band := range seat.Legs {
		seat.Legs[band] = w.restingLeg(now, 0)
	}
	seat.Spins = w.restingSpins(seat.Spins, state.last.Rotation)
	w.startMeasuring(&state.replica, now)
	state.spin = restingAt(state.last.Rotation)
	w.touched = append(w.touched, state.id)
}

// placeRiders puts each in its parent's cell and class, so that the two enter and leave views together. But a
// rider that somebody may see without its parent goes by its own position, or it would tell where the parent is.
func (p *Publisher) placeRiders() {
	s, w := p.Store, p.workers[0]
	for i := range p.seated {
		p.prefetchSeats(p.seated[i:])
		r, state := p.seated[i].own, p.seated[i].state
		seat := s.Seat(r.id)
		in := s.PageOf(&s.Entities[r.id])
		shared := state.sharesCell
		state.sharesCell = seat != nil && r.class != page.Global && s.Access(r.id).Implies(s.Access(seat.Parent))
		now := pose{position: p.seated[i].rider.Position}
		if !within(now.position, math.MaxFloat64) {
			now.position = w.fromQuanta(r.last)
		}
		switch {
		case state.sharesCell:
			if to := s.PageOf(&s.Entities[seat.Parent]); in == nil || in.Cell != to.Cell || in.Class != to.Class {
				s.Place(r.id, to.Cell, to.Class)
			}
		case in == nil || shared || in.Class != r.class || r.class != page.Global && w.leavingCell(r, &now):
			s.Place(r.id, s.Grid.CellOf(now.position.XY()), r.class)
		}
	}
}
