package motion

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
)

// Route is a component that says where an entity will be: legs, each of which holds
// until the next one starts. A server sends each leg a little before it starts, so
// clients are on time and no positions need to follow.
//
// If the entity also has a Position, that is the truth, and clients are corrected
// when it strays from the route. If it has none, the route is, and needs no work between
// legs; while that route is empty, the entity is nowhere.
//
// The zero Route is empty. A copy shares the legs, so only one of the two may be changed.
type Route struct {
	// The legs are in one of these two.
	legs    []Leg
	packed  *packedLegs
	edition uint64
	// end saves a look at the legs.
	end float64
	// bearing is only for the route of a Feed. Nil means that it starts from the last leg.
	bearing *bearing
}

// NewRoute returns a route of some legs.
func NewRoute(legs ...Leg) (r Route) {
	r.Add(legs...)
	return r
}

// Add appends legs. Each takes the place of any that start at or after its own start.
func (r *Route) Add(legs ...Leg) {
	r.unpack()
	for i := range legs {
		n := len(r.legs)
		for n > 0 && r.legs[n-1].Start >= legs[i].Start {
			n--
		}
		r.legs, r.edition, r.end = append(r.legs[:n], legs[i]), legs[i].mix(r.edition), legs[i].Start
	}
}

// Clear empties the route, and keeps its memory.
func (r *Route) Clear() {
	packed := r.ownPacked()
	if packed != nil {
		packed.empty(0)
	}
	*r = Route{legs: r.legs[:0], packed: packed}
}

// End returns when the last leg starts, or 0 if there is none.
func (r *Route) End() float64 { return r.end }

// Forget drops the legs that have ended by time t.
func (r *Route) Forget(t float64) {
	ended := r.Index(t)
	if r.packed == nil {
		r.legs = slices.Delete(r.legs, 0, ended)
	} else if ended > 0 {
		r.packed.forgotten += uint8(ended)
	}
}

// Legs returns the legs, in order of start. They must not be changed.
// For a route that a [Packer] has packed, as a ship's is, it allocates. Len and Leg do not.
func (r *Route) Legs() []Leg {
	if packed := r.ownPacked(); packed != nil {
		return packed.appendTo(make([]Leg, 0, packed.len()))
	}
	return r.legs
}

// Len returns the number of legs.
func (r *Route) Len() int {
	if packed := r.ownPacked(); packed != nil {
		return packed.len()
	}
	return len(r.legs)
}

// Leg returns the leg at a place in Legs.
func (r *Route) Leg(i int) (leg Leg) {
	if packed := r.ownPacked(); packed != nil {
		packed.read(i, &leg)
		return leg
	}
	return r.legs[i]
}

// Index returns the place in Legs of the last one that has started by time t, or 0 if none has.
func (r *Route) Index(t float64) int {
	if packed := r.ownPacked(); packed != nil {
		i, starts := 0, packed.starts()
		for i+1 < len(starts) && starts[i+1] <= t {
			i++
		}
		return i
	}
	low, high := 0, len(r.legs)
	for high-low > 1 {
		if middle := (low + high) / 2; r.legs[middle].Start <= t {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// At returns the leg that holds at time t. Before the first leg, that is a wait at its
// start. ok is false if the route is empty.
func (r *Route) At(t float64) (leg Leg, ok bool) {
	switch {
	case r.Len() == 0:
		return leg, false
	case r.packed != nil:
		r.packed.read(r.Index(t), &leg)
	default:
		leg = r.legs[r.Index(t)]
	}
	if t < leg.Start {
		leg = Leg{Position: leg.Position, Heading: leg.Heading}
	}
	return leg, true
}

// NextStart returns when the first leg after time t starts, or infinity if none does.
func (r *Route) NextStart(t float64) float64 {
	for i, n := r.Index(t), r.Len(); i < n; i++ {
		if start := r.start(i); !(start <= t) {
			return start
		}
	}
	return math.Inf(1)
}

func (r *Route) start(i int) float64 {
	if r.packed != nil {
		return r.packed.starts()[i]
	}
	return r.legs[i].Start
}

// Prefetch asks the processor for the first legs, which a loop over many routes would otherwise wait for.
func (r *Route) Prefetch() {
	if r.packed != nil {
		prefetch.Object(r.packed)
	} else {
		prefetch.Slice(r.legs[:min(len(r.legs), 4)])
	}
}

// Edition returns a number that changes with each Add and Clear. It comes from the
// legs, so it also tells one route from another that is put in its place. That of an empty route is 0.
func (r *Route) Edition() uint64 { return r.edition }

// Locate returns an entity's Position or, if it has none, where its Route has it at time t.
func Locate(w *ecs.World, e ecs.Entity, t float64) (at geom.Vec3, ok bool) {
	if p := ecs.Get[Position](w, e); p != nil {
		return p.Vec3, true
	}
	if r := ecs.Get[Route](w, e); r != nil {
		leg, ok := r.At(t)
		return leg.PositionAt(t), ok
	}
	return at, false
}

func (l *Leg) mix(sum uint64) uint64 {
	for _, v := range [...]float64{
		l.Start, l.Position.X, l.Position.Y, l.Position.Z, l.Velocity.X, l.Velocity.Y, l.Velocity.Z,
		l.Heading, l.TurnRate, l.Speed, l.Accel, float64(l.Motor()),
		l.Acceleration.X, l.Acceleration.Y, l.Acceleration.Z,
	} {
		sum = (sum ^ sum>>29 ^ math.Float64bits(v) + 1) * 0x9e3779b97f4a7c15
	}
	return sum
}
