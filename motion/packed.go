package motion

import (
	"math"
	"math/bits"
	"unsafe"
)

// packedLegs is the head of a block of words that holds a route's legs without their zeros and repeats.
// After it come the legs' field sets, four to a word, then their starts, and then the other numbers of each leg in turn.
type packedLegs struct {
	// owner is the low half of its route's edition. A block is used again, so it tells a copy of the route that the legs are gone.
	owner uint32
	// Of the count of legs in the block, the first few may be forgotten.
	count, forgotten uint8
	// capacity is in words, this one included.
	capacity uint16
}

// fieldSet says which of a leg's numbers are in a block. The others are zero or, where they are kept, those of the leg before.
type fieldSet uint16

// The bits of a fieldSet, in the order in which the numbers are packed.
const (
	hasHeading fieldSet = 1 << iota
	hasSpeed
	hasX
	hasY
	hasZ
	hasTurnRate
	hasAccel
	// The three numbers of these are packed or left out together.
	hasVelocity     fieldSet = 7 << 7
	hasAcceleration fieldSet = 7 << 10

	keepsHeading fieldSet = 1 << 13
	keepsSpeed   fieldSet = 1 << 14
	stops        fieldSet = 1 << 15
)

func (f fieldSet) numbers() int { return bits.OnesCount16(uint16(f & (keepsHeading - 1))) }

// same goes by bits, so that a negative zero is not lost.
func same(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

// fieldsOf returns the set for one of some legs.
func fieldsOf(legs []Leg, i int) (f fieldSet) {
	note := func(field fieldSet, numbers ...float64) {
		for _, v := range numbers {
			if !same(v, 0) {
				f |= field
			}
		}
	}
	l := &legs[i]
	if i > 0 && same(l.Heading, legs[i-1].Heading) {
		f |= keepsHeading
	} else {
		note(hasHeading, l.Heading)
	}
	if i > 0 && same(l.Speed, legs[i-1].Speed) {
		f |= keepsSpeed
	} else {
		note(hasSpeed, l.Speed)
	}
	note(hasX, l.Position.X)
	note(hasY, l.Position.Y)
	note(hasZ, l.Position.Z)
	note(hasTurnRate, l.TurnRate)
	note(hasAccel, l.Accel)
	note(hasVelocity, l.Velocity.X, l.Velocity.Y, l.Velocity.Z)
	note(hasAcceleration, l.Acceleration.X, l.Acceleration.Y, l.Acceleration.Z)
	if l.Stops {
		f |= stops
	}
	return f
}

// headWords returns how many words come before the starts of so many legs.
func headWords(legs int) int { return 1 + (legs+3)/4 }

// packedWords returns the size of a block for some legs.
func packedWords(legs []Leg) int {
	words := headWords(len(legs)) + len(legs)
	for i := range legs {
		words += fieldsOf(legs, i).numbers()
	}
	return words
}

// pack writes legs into an empty block that has room for them.
func pack(block []float64, legs []Leg, edition uint64) *packedLegs {
	block = block[:headWords(len(legs))]
	p := (*packedLegs)(unsafe.Pointer(&block[0]))
	*p = packedLegs{owner: uint32(edition), count: uint8(len(legs)), capacity: uint16(cap(block))}
	for i := range legs {
		block = append(block, legs[i].Start)
	}
	for i := range legs {
		l, f := &legs[i], fieldsOf(legs, i)
		p.fieldSets()[i] = f
		put := func(field fieldSet, numbers ...float64) {
			if f&field != 0 {
				block = append(block, numbers...)
			}
		}
		put(hasHeading, l.Heading)
		put(hasSpeed, l.Speed)
		put(hasX, l.Position.X)
		put(hasY, l.Position.Y)
		put(hasZ, l.Position.Z)
		put(hasTurnRate, l.TurnRate)
		put(hasAccel, l.Accel)
		put(hasVelocity, l.Velocity.X, l.Velocity.Y, l.Velocity.Z)
		put(hasAcceleration, l.Acceleration.X, l.Acceleration.Y, l.Acceleration.Z)
	}
	return p
}

func (p *packedLegs) block() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(p)), p.capacity)
}

// fieldSets includes those of forgotten legs.
func (p *packedLegs) fieldSets() []fieldSet {
	return unsafe.Slice((*fieldSet)(unsafe.Pointer(&p.block()[1])), p.count)
}

func (p *packedLegs) len() int { return int(p.count - p.forgotten) }

func (p *packedLegs) starts() []float64 {
	return p.block()[headWords(int(p.count)):][p.forgotten:p.count]
}

// empty drops the legs, and leaves the block to an owner.
func (p *packedLegs) empty(owner uint32) { p.owner, p.count, p.forgotten = owner, 0, 0 }

// read fills in a leg that is zero.
func (p *packedLegs) read(i int, l *Leg) {
	l.Start = p.starts()[i]
	sets, block := p.fieldSets(), p.block()
	next := headWords(len(sets)) + len(sets)
	var f fieldSet
	get := func(field fieldSet, into *float64) {
		if f&field != 0 {
			*into = block[next]
			next++
		}
	}
	end := next
	for _, f = range sets[:int(p.forgotten)+i+1] {
		next, end = end, end+f.numbers()
		if f&keepsHeading == 0 {
			l.Heading = 0
		}
		if f&keepsSpeed == 0 {
			l.Speed = 0
		}
		get(hasHeading, &l.Heading)
		get(hasSpeed, &l.Speed)
	}
	l.Stops = f&stops != 0
	get(hasX, &l.Position.X)
	get(hasY, &l.Position.Y)
	get(hasZ, &l.Position.Z)
	get(hasTurnRate, &l.TurnRate)
	get(hasAccel, &l.Accel)
	if next == end {
		return
	}
	get(hasVelocity, &l.Velocity.X)
	get(hasVelocity, &l.Velocity.Y)
	get(hasVelocity, &l.Velocity.Z)
	get(hasAcceleration, &l.Acceleration.X)
	get(hasAcceleration, &l.Acceleration.Y)
	get(hasAcceleration, &l.Acceleration.Z)
}

func (p *packedLegs) appendTo(legs []Leg) []Leg {
	for i := range p.len() {
		legs = append(legs, Leg{})
		p.read(i, &legs[len(legs)-1])
	}
	return legs
}
