package motion

import "github.com/dunlin-net/dunlin/internal/base/spare"

// Packer keeps routes that seldom change in about a third of the memory, with no loss. Steering does so with those of its ships.
//
// A packed route works as any other does, except that its Legs are a copy, and that a copy of
// it is empty once it has been added to. Adding to it allocates, unless it is unpacked first.
//
// Legs allocates a copy of a packed route's legs, while Len, Leg, At and NextStart allocate nothing.
// A copy of a packed Route is good only until the route is next changed or packed again.
// To keep a copy, use NewRoute(route.Legs()...).
//
// The zero value works. It is not safe to share.
type Packer struct {
	blocks spare.Slices[float64]
	// room is for the legs of the route that is unpacked, which is the borrower.
	room     []Leg
	borrower *Route
}

const (
	// mostPackedLegs bounds the time that it takes to find a packed leg.
	mostPackedLegs = 64
	usualLegs      = 16
	// blockStep is in words. With few sizes, a block that one route gives up soon fits another.
	blockStep = 2
)

// Unpack readies a route to be changed without allocating. Pack has to follow, before the route is moved or another is unpacked.
func (p *Packer) Unpack(r *Route) {
	if r.legs != nil {
		return
	}
	if p.room == nil {
		p.room = make([]Leg, 0, usualLegs)
	}
	r.legs, p.room, p.borrower = p.room[:0], nil, r
	if packed := r.ownPacked(); packed != nil {
		r.legs = packed.appendTo(r.legs)
		packed.empty(^packed.owner)
		p.blocks.Give(packed.block())
	}
	r.packed = nil
}

// Pack packs a route, unless it is packed or has more than 64 legs. To free the room of legs that a packed route has forgotten, unpack it first.
func (p *Packer) Pack(r *Route) {
	if r.legs != nil {
		p.pack(r)
	}
}

func (p *Packer) pack(r *Route) {
	borrowed := p.borrower == r
	if borrowed {
		p.borrower = nil
	}
	if len(r.legs) > mostPackedLegs {
		return
	}
	if len(r.legs) > 0 {
		words := (packedWords(r.legs) + blockStep - 1) / blockStep * blockStep
		r.packed = pack(p.blocks.Take(words), r.legs, r.edition)
	}
	// Any other memory may be shared with a copy of the route.
	if borrowed {
		p.room = r.legs
	}
	r.legs = nil
}

// ownPacked returns the route's packed legs, or nil if it has none.
func (r *Route) ownPacked() *packedLegs {
	if r.packed == nil || r.packed.owner != uint32(r.edition) {
		return nil
	}
	return r.packed
}

// unpack is for a change that no Packer was told of.
func (r *Route) unpack() {
	if r.packed != nil {
		r.legs, r.packed = r.Legs(), nil
	}
}
