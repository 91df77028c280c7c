package crowd

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// Slack is the share of their distance by which bodies may overlap. It lets a crowd come to rest.
const Slack = 0.03

// node is what the others need to know of a body during a step.
type node struct {
	// from is where it was, and at where it is or is trying to be.
	from, at geom.Vec2
	radius   float64
	// hindrance is how much its Blocker counts.
	hindrance float64
	rank      uint64
	// Its neighbours are from first up to end.
	first, end int32
	state      state
	// due says that it has yet to have its turn by rank, and glides that it has one after those. crushed says that it is deep in another.
	due, glides, crushed bool
	gentle               bool
}

type state uint8

const (
	waiting state = iota
	// A body that is asking others to make room may have to stay after all. So nobody may enter the place that it had.
	asking
	moved
)

// obstacle is a circle that a body's centre has to keep out of.
type obstacle struct {
	at     geom.Vec2
	radius float64
	body   int32
	// A soft one is only asked for. A firm one gives way to nobody here, so not even a fast body may pass through it.
	soft, firm bool
	// pushes says that it is of a body that has asked for room.
	pushes bool
}

// unhindered reports whether a body's step is short, and ends clear of all others.
func (c *Crowd) unhindered(i int32) bool {
	b, n := &c.bodies[i], &c.nodes[i]
	for _, j := range c.neighbours[n.first:n.end] {
		other := &c.nodes[j]
		if near := (n.radius + other.radius) * (1 - Slack/6); squared(b.To.Pos.Sub(other.at)) < near*near {
			return false
		}
	}
	return b.Reach < b.Radius/2
}

// move gives a body its turn, with some mass behind it. asked says that another wants its room.
func (c *Crowd) move(i int32, mass float64, asked bool) {
	b, n := &c.bodies[i], &c.nodes[i]
	if !asked && c.unhindered(i) {
		n.at, n.state = b.To.Pos, moved
		return
	}
	want := b.To
	if asked && b.Patient && c.gentle && !n.crushed {
		// If it added its own step to the push, that would grow as it went through the crowd.
		want = b.towards(n.from.Add(c.restrain(i, want.Pos.Sub(n.from))))
	}
	c.place(i, want, c.obstacles(i, mass), asked)
	n.state = asking
	pushes := false
	for _, j := range c.neighbours[n.first:n.end] {
		other := &c.nodes[j]
		if near := (n.radius + other.radius) * (1 - Slack/6); other.state != waiting || squared(n.at.Sub(other.at)) >= near*near {
			continue
		}
		if (n.crushed || squared(n.at.Sub(other.at)) < squared(n.from.Sub(other.at))) && c.asks(b, j, mass) {
			c.move(j, max(mass, c.bodies[j].Mass), true)
			pushes = true
		}
	}
	if pushes {
		c.place(i, b.To, c.obstacles(i, noMass), asked)
	}
	n.state = moved
	if b.Blocker >= 0 && !asked && !pushes && !n.crushed && b.futile(n.at.Sub(n.from), want.Pos.Sub(n.from)) {
		b.To, n.at = b.At, n.from
	}
}

// futile reports whether a body is all but stuck. Then it stays, so that a crowd which cannot go on comes to rest.
func (b *Body) futile(made, wanted geom.Vec2) bool {
	const stuck = 0.08
	return squared(made) < stuck*stuck*squared(wanted) || b.Stance == Queued && !b.Patient && made.Dot(wanted) < stuck*squared(wanted)
}

// noMass is for a body that can ask nobody any more.
const noMass = -1

// obstacles returns those of a body, less the neighbours that would give way to some mass. They are valid until the next call.
func (c *Crowd) obstacles(i int32, mass float64) []obstacle {
	b, n, all := &c.bodies[i], &c.nodes[i], c.room[:0]
	for _, j := range c.neighbours[n.first:n.end] {
		other := &c.nodes[j]
		apart := n.radius + other.radius
		reach := (apart + b.Reach) * (apart + b.Reach)
		if other.state == asking && squared(other.from.Sub(n.from)) < reach {
			all = append(all, obstacle{at: other.from, radius: apart, body: j, pushes: true})
		}
		if squared(other.at.Sub(n.from)) >= reach {
			continue
		}
		if mass == noMass || !c.asks(b, j, mass) {
			yields := c.bodies[j].Yields(b, max(mass, b.Mass))
			all = append(all, obstacle{other.at, apart, j, other.state == asking, !yields && other.at == other.from, other.state == asking})
		}
	}
	c.room = all
	return all
}

// place puts a body as near to where it wants to be as some obstacles let it.
func (c *Crowd) place(i int32, want nav.Point, obstacles []obstacle, asked bool) {
	b, n := &c.bodies[i], &c.nodes[i]
	if len(obstacles) == 0 {
		b.To, n.at = want, want.Pos
		return
	}
	to, depth := c.slide(i, want, obstacles)
	if depth > 0 {
		// It may do better with less haste, or in making room with none.
		share := 0.4
		if asked {
			share = 0
		}
		again, deep := c.slide(i, b.towards(n.from.Lerp(want.Pos, share)), obstacles)
		if deep < depth {
			to, depth = again, deep
		}
	}
	// In a corner, or dead in line against a wall, the way out is to one side.
	for k := 0; k < len(obstacles) && asked && depth > 0; k++ {
		if o := &obstacles[k]; o.soft && squared(o.at.Sub(n.from)) < o.radius*o.radius {
			way := n.from.Sub(o.at).Unit().Scale(b.Reach)
			for _, side := range [...]geom.Vec2{{X: way.Y, Y: -way.X}, {X: -way.Y, Y: way.X}} {
				if again, deep := c.slide(i, b.towards(n.from.Add(side)), obstacles); deep < depth {
					to, depth = again, deep
				}
			}
			break
		}
	}
	if math.IsInf(depth, 1) {
		to = b.At
	}
	b.To, n.at = to, to.Pos
}

// towards returns where a body gets on a straight line, with the walls and its reach.
func (b *Body) towards(to geom.Vec2) nav.Point {
	if way := to.Sub(b.At.Pos); squared(way) > b.Reach*b.Reach {
		to = b.At.Pos.Add(way.Scale(b.Reach / way.Len()))
	}
	if b.Mesh == nil || b.Leeway > 0 && squared(to.Sub(b.At.Pos)) < b.Leeway*b.Leeway {
		at := b.At
		at.Pos = to
		return at
	}
	return b.Mesh.Move(b.At, to)
}

// slide pushes a place for a body out of some obstacles. It returns how deep that is still in the soft ones, or infinity if it cannot be there.
func (c *Crowd) slide(i int32, to nav.Point, obstacles []obstacle) (_ nav.Point, depth float64) {
	const rounds = 4
	b, n := &c.bodies[i], &c.nodes[i]
	for round := range rounds {
		p, free := to.Pos, true
		for k := range obstacles {
			o := &obstacles[k]
			way := p.Sub(o.at)
			near := o.radius * (1 - Slack/4)
			if squared(way) >= near*near || o.soft && round == rounds-1 {
				continue
			}
			apart := o.radius
			if c.gentle && !n.crushed {
				// Two that overlap within the slack stay so, or a touch would make a whole row spring apart.
				apart = min(apart, max(n.from.Dist(c.nodes[o.body].from), o.radius*(1-0.8*Slack)))
				if near = apart - o.radius*Slack/8; squared(way) >= near*near {
					continue
				}
			}
			free = false
			// One that is pushed deeply goes on ahead of the other, and not out behind it.
			if ahead := n.from.Sub(c.nodes[o.body].from); o.soft && way.Dot(ahead) < 0 {
				way = way.Sub(ahead.Scale(2 * way.Dot(ahead) / squared(ahead)))
			}
			distance := way.Len()
			if weight := (o.radius - distance) * o.weight(); round == 0 && weight > n.hindrance {
				b.Blocker, n.hindrance = o.body, weight
			}
			if distance < 1e-6*o.radius {
				way, distance = geom.Direction(float64(i)+0.618*float64(o.body)).Scale(1e-6*o.radius), 1e-6*o.radius
			}
			p = o.at.Add(way.Scale(apart / distance))
		}
		if free && round < rounds-1 {
			return to, c.verdict(i, p, obstacles, true)
		}
		if b.Stance == Fixed {
			return to, math.Inf(1)
		}
		if p != to.Pos {
			to = b.towards(p)
		}
	}
	return to, c.verdict(i, to.Pos, obstacles, false)
}

// weight is how much an obstacle counts as the one that holds a body up. One that will not move matters most, and one that only pushes least.
func (o *obstacle) weight() float64 {
	switch {
	case o.firm:
		return 4
	case o.pushes:
		return 0.01
	}
	return 1
}

// verdict returns how deep a place is in the soft obstacles, or infinity if it is in a hard one or beyond a firm one.
func (c *Crowd) verdict(i int32, p geom.Vec2, obstacles []obstacle, free bool) (depth float64) {
	n := &c.nodes[i]
	// A body in a heap may go wherever it is no worse off.
	least := 1 - Slack
	if n.crushed {
		for k := range obstacles {
			least = min(least, n.from.Dist(obstacles[k].at)/obstacles[k].radius)
		}
	}
	for k := range obstacles {
		o := &obstacles[k]
		if o.firm && passes(n.from, p, o) {
			return math.Inf(1)
		}
		if free {
			continue
		}
		distance, near := squared(p.Sub(o.at)), o.radius*least
		switch {
		case distance >= near*near:
		case o.soft:
			depth += near - math.Sqrt(distance)
		case distance < squared(n.from.Sub(o.at)):
			return math.Inf(1)
		}
	}
	return depth
}

// passes reports whether a straight step cuts deep through an obstacle on the way.
func passes(from, to geom.Vec2, o *obstacle) bool {
	way, ahead := to.Sub(from), o.at.Sub(from)
	along := ahead.Dot(way)
	if along <= 0 || along >= squared(way) {
		return false
	}
	near := o.radius * (1 - 2*Slack)
	return squared(ahead)-along*along/squared(way) < near*near && squared(ahead) > near*near
}
