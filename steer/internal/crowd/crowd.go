// Package crowd moves round bodies so that they do not overlap, and tells each how to steer clear of the others in good time.
package crowd

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// Stance says whether a body gives way.
type Stance uint8

const (
	// Absent bodies meet nobody.
	Absent Stance = iota
	// Idle bodies give way to friends, unless those are much lighter.
	Idle
	// Moving bodies give way to friends that outrank them.
	Moving
	// Queued bodies give way like moving ones, but ask nobody to.
	Queued
	// Planted bodies give way to nobody, but get out of a heap.
	Planted
	// Fixed bodies give way to nobody.
	Fixed
)

// Body is a disc on a mesh, or in open space. It is a plain value.
type Body struct {
	// At is where it is, and To where it would be after this step if it were alone. Step changes To.
	At, To nav.Point
	Mesh   *nav.Mesh
	Radius float64
	// Reach is the farthest that it can go in a step, on its own or not.
	Reach float64
	// Leeway is how far from At there is surely no wall.
	Leeway float64
	Mass   float64
	// Rank is from RankOf. Of two that want the same room, the higher has it.
	Rank uint64
	// Bodies of one Side are friends. Only those of one Layer meet.
	Side   int16
	Layer  uint8
	Stance Stance
	// Horde is for the caller, to tell those who go together.
	Horde uint16
	// Watched is for the caller, to mark those whose contacts it cares about.
	Watched bool
	// Patient says that it keeps its distance, and asks nobody to make room.
	Patient bool
	// Gentle says that a push of its own takes no more room than it needs, and that it counts in the Flow of others.
	Gentle bool
	// Crowded says that it had so many round it in the step that it has no use for looking ahead.
	Crowded bool
	// BlockerStance is that of the Blocker, and Outranked says that it has the higher rank.
	BlockerStance Stance
	Outranked     bool
	// Blocker is the body that has most held it up or pushed it in the step, or −1.
	Blocker int32
}

// RankOf puts first a body that insists, then the heavy, then the senior, and then the one with the least way left.
func RankOf(insistence uint8, mass float64, seniority uint16, left float64) uint64 {
	// The bits of a float are in order, and their top is its logarithm.
	const least, exponents = 1023 - 24, 63
	exponent := func(v float64, fractionBits int) uint64 {
		return uint64(min(max(int64(math.Float64bits(v)>>(52-fractionBits))-least<<fractionBits, 0), exponents<<fractionBits))
	}
	return uint64(insistence)<<34 | exponent(mass, 0)<<28 | uint64(seniority>>6)<<18 | (1<<18 - 1 - exponent(left, 12))
}

// lighter is the share of an idle body's mass below which it does not give way to another.
const lighter = 0.5

// Yields reports whether a body gives way to another, behind which there is some mass.
func (b *Body) Yields(to *Body, mass float64) bool {
	return b.Side == to.Side && mass != noMass && (b.Stance == Moving || b.Stance == Queued || b.Stance == Idle && mass >= lighter*b.Mass)
}

// Crowd holds the memory for its methods. The zero value works. It is not safe to share.
type Crowd struct {
	bodies []Body
	// seats is the last answer of Seats, and seated its inverse. order has the seats as the last step found them to lie.
	seats, seated, order []int32
	grid                 grid
	nodes                []node
	pairs                [][2]int32
	// neighbours has those of each node, in a range of its own.
	neighbours []int32
	// mixed says that there may be several layers or storeys.
	mixed bool
	room  []obstacle
	// rank and gentle are those of the body whose turn it is.
	rank   uint64
	gentle bool

	sights []Sight
	// These are kept because a method value is allocated.
	pair, foresee func(i, j int32)
}

// meet reports whether two bodies are on one layer and one storey.
func meet(a, b *Body) bool {
	return a.Layer == b.Layer && (a.At.Z == b.At.Z || a.Mesh == nil || a.Mesh.Beside(a.At, b.At))
}

// Step moves each body towards its To, as far as the others and the walls let it. No two end up nearer than
// the share 1 − Slack of their distance, unless they were. All numbers must be finite.
//
// Bodies move one at a time, by rank. One that comes upon a friend who has yet to move has that move first, out of its
// way, and that may ask another in turn. Whoever cannot make room holds up the one who asked. This is priority
// inheritance with backtracking (Okumura and others, 2019), for discs.
func (c *Crowd) Step(bodies []Body) {
	c.bodies = bodies
	c.findNeighbours()
	for i := range c.nodes {
		c.turn(int32(i))
	}
	c.gentle = false
	for i := range c.nodes {
		if n := &c.nodes[i]; n.glides && n.state == waiting && !c.glide(int32(i)) {
			c.move(int32(i), noMass, false)
		}
	}
	for i := range bodies {
		const many = 3
		b, n := &bodies[i], &c.nodes[i]
		b.Crowded = n.end-n.first >= many
		if b.Blocker >= 0 {
			blocker := &bodies[b.Blocker]
			b.BlockerStance, b.Outranked = blocker.Stance, blocker.Rank > b.Rank
		}
	}
}

// Pairs returns the bodies that were within reach of each other in the last step. It is valid until the next.
func (c *Crowd) Pairs() [][2]int32 { return c.pairs }

// Flow returns the mean of the last step of a body and of its gentle neighbours, less those that came the other way.
// It is safe in parallel code.
func (c *Crowd) Flow(i int32) geom.Vec2 {
	n := &c.nodes[i]
	own := n.at.Sub(n.from)
	sum, count := own, 1.0
	for _, j := range c.neighbours[n.first:n.end] {
		other := &c.nodes[j]
		step := other.at.Sub(other.from)
		// A branch would often be mispredicted.
		weight := float64(oneIf(other.gentle) & oneIf(step.Dot(own) >= 0))
		sum, count = sum.Add(step.Scale(weight)), count+weight
	}
	return sum.Scale(1 / count)
}

// Seats returns an index for each of n bodies, which puts those together that the last step found together.
// That is kind to the cache. The result is valid until the next call.
func (c *Crowd) Seats(n int) []int32 {
	// The last order is nearly right, even if some have come or gone.
	known := len(c.order)
	for i, seat := range c.order {
		c.order[i] = c.seated[seat]
	}
	c.seated, c.order = slices.DeleteFunc(c.order, func(body int32) bool { return int(body) >= n }), c.seated[:0]
	for body := known; body < n; body++ {
		c.seated = append(c.seated, int32(body))
	}
	c.seats = slices.Grow(c.seats[:0], n)[:n]
	for seat, body := range c.seated {
		c.seats[body] = int32(seat)
	}
	return c.seats
}

// turn moves a body that wants to, after its neighbours of higher rank.
func (c *Crowd) turn(i int32) {
	b, n := &c.bodies[i], &c.nodes[i]
	if !n.due {
		return
	}
	n.due = false
	for _, j := range c.neighbours[n.first:n.end] {
		if other := &c.nodes[j]; other.due && other.rank > n.rank {
			c.turn(j)
		}
	}
	if n.state != waiting {
		return
	}
	mass := b.Mass
	c.gentle = b.Gentle
	if c.rank = n.rank; b.Stance >= Queued {
		mass = noMass
	}
	c.move(i, mass, false)
}

// asks reports whether a body with some mass behind it can have a neighbour make room.
func (c *Crowd) asks(b *Body, j int32, mass float64) bool {
	other := &c.nodes[j]
	return other.state == waiting && (!other.due && !other.glides || other.rank <= c.rank) && c.bodies[j].Yields(b, mass)
}

func (c *Crowd) findNeighbours() {
	c.nodes, c.pairs = slices.Grow(c.nodes[:0], len(c.bodies))[:len(c.bodies)], c.pairs[:0]
	clear(c.nodes)
	c.grid.discs, c.order, c.mixed = c.grid.discs[:0], c.order[:0], false
	for i := range c.bodies {
		b := &c.bodies[i]
		n := &c.nodes[i]
		n.from, n.at, n.radius, n.rank, n.gentle, b.Blocker = b.At.Pos, b.At.Pos, b.Radius, b.Rank, b.Gentle, -1
		c.mixed = c.mixed || b.Layer != 0 || b.At.Z != 0
		if b.Stance != Absent {
			c.grid.add(int32(i), b.At.Pos, b.Radius+b.Reach)
		} else {
			c.order = append(c.order, int32(i))
		}
	}
	if c.pair == nil {
		c.pair = c.addPair
	}
	c.grid.pairs(c.pair)
	c.order = append(c.order, c.grid.order...)
	total := int32(0)
	for i := range c.nodes {
		b, n := &c.bodies[i], &c.nodes[i]
		n.due = n.end > 0 && (n.crushed || b.To.Pos != n.from)
		if b.Patient && !n.crushed {
			n.due, n.glides = false, n.due
		}
		n.first, n.end, total = total, total, total+n.end
	}
	c.neighbours = slices.Grow(c.neighbours[:0], int(total))[:total]
	for _, pair := range c.pairs {
		a, b := &c.nodes[pair[0]], &c.nodes[pair[1]]
		c.neighbours[a.end], c.neighbours[b.end] = pair[1], pair[0]
		a.end++
		b.end++
	}
}

func (c *Crowd) addPair(i, j int32) {
	if c.mixed && !meet(&c.bodies[i], &c.bodies[j]) {
		return
	}
	c.pairs = append(c.pairs, [2]int32{i, j})
	a, b := &c.nodes[i], &c.nodes[j]
	a.end++
	b.end++
	// Only what was spawned or put there is so deep in another.
	if near := (a.radius + b.radius) * (1 - 1.1*Slack); squared(a.at.Sub(b.at)) < near*near {
		a.crushed, b.crushed = true, true
	}
}

func squared(v geom.Vec2) float64 { return v.Dot(v) }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
