package motion

import (
	"math"
	"math/bits"
	"unsafe"
)

// packedLegs is the head of a block of words that holds a route's legs without their zeros.
// After it come the legs' field sets, four to a word, then their starts, and then the other numbers of each leg in turn.
type packedLegs struct {
	// owner is the low half of its route's edition. A block is used again, so it tells a copy of the route that the legs are gone.
	owner uint32
	count uint16
	// capacity is in words, this one included.
	capacity uint16
}

// fieldSet has a bit for each of a leg's numbers that is not zero, and one for Stops.
type fieldSet uint16

// The bits of a fieldSet, in the order in which the numbers are packed.
const (
	hasX fieldSet = 1 << iota
	hasY
	hasZ
	hasHeading
	hasTurnRate
	hasSpeed
	hasAccel
	// The three numbers of these are packed or left out together.
	hasVelocity     fieldSet = 7 << 7
	hasAcceleration fieldSet = 7 << 10
	stops           fieldSet = 1 << 13
)

func (f fieldSet) numbers() int { return bits.OnesCount16(uint16(f &^ stops)) }

// fields goes by bits, so that a negative zero is kept too.
func (l *Leg) fields() (f fieldSet) {
	note := func(field fieldSet, numbers ...float64) {
		for _, v := range numbers {
			if math.Float64bits(v) != 0 {
				f |= field
			}
		}
	}
	note(hasX, l.Position.X)
	note(hasY, l.Position.Y)
	note(hasZ, l.Position.Z)
	note(hasHeading, l.Heading)
	note(hasTurnRate, l.TurnRate)
	note(hasSpeed, l.Speed)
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
		words += legs[i].fields().numbers()
	}
	return words
}

// pack writes legs into an empty block that has room for them.
func pack(block []float64, legs []Leg, edition uint64) *packedLegs {
	block = block[:headWords(len(legs))]
	p := (*packedLegs)(unsafe.Pointer(&block[0]))
	*p = packedLegs{owner: uint32(edition), count: uint16(len(legs)), capacity: uint16(cap(block))}
	for i := range legs {
		block = append(block, legs[i].Start)
	}
	for i := range legs {
		l := &legs[i]
		f := l.fields()
		p.fieldSets()[i] = f
		put := func(field fieldSet, numbers ...float64) {
			if f&field != 0 {
				block = append(block, numbers...)
			}
		}
		put(hasX, l.Position.X)
		put(hasY, l.Position.Y)
		put(hasZ, l.Position.Z)
		put(hasHeading, l.Heading)
		put(hasTurnRate, l.TurnRate)
		put(hasSpeed, l.Speed)
		put(hasAccel, l.Accel)
		put(hasVelocity, l.Velocity.X, l.Velocity.Y, l.Velocity.Z)
		put(hasAcceleration, l.Acceleration.X, l.Acceleration.Y, l.Acceleration.Z)
	}
	return p
}

func (p *packedLegs) block() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(p)), p.capacity)
}

func (p *packedLegs) fieldSets() []fieldSet {
	return unsafe.Slice((*fieldSet)(unsafe.Pointer(&p.block()[1])), p.count)
}

func (p *packedLegs) starts() []float64 { return p.block()[headWords(int(p.count)):][:p.count] }

// read fills in a leg that is zero.
func (p *packedLegs) read(i int, l *Leg) {
	sets, block, starts := p.fieldSets(), p.block(), headWords(int(p.count))
	next := starts + len(sets)
	for _, before := range sets[:i] {
		next += before.numbers()
	}
	f := sets[i]
	get := func(field fieldSet, into *float64) {
		if f&field != 0 {
			*into = block[next]
			next++
		}
	}
	l.Start = block[starts+i]
	l.Stops = f&stops != 0
	get(hasX, &l.Position.X)
	get(hasY, &l.Position.Y)
	get(hasZ, &l.Position.Z)
	get(hasHeading, &l.Heading)
	get(hasTurnRate, &l.TurnRate)
	get(hasSpeed, &l.Speed)
	get(hasAccel, &l.Accel)
	if f&(hasVelocity|hasAcceleration) == 0 {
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
	for i := range int(p.count) {
		legs = append(legs, Leg{})
		p.read(i, &legs[len(legs)-1])
	}
	return legs
}

// drop removes the first n legs.
func (p *packedLegs) drop(n int) {
	sets, starts, block := p.fieldSets(), p.starts(), p.block()
	numbers := block[headWords(len(sets))+len(sets):]
	for _, f := range sets[:n] {
		numbers = numbers[f.numbers():]
	}
	p.count -= uint16(n)
	copy(sets, sets[n:])
	copy(p.starts(), starts[n:])
	copy(block[headWords(int(p.count))+int(p.count):], numbers)
}
