package course

import (
	"math"
	"slices"
	"sort"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// Gate is a line across the way, all of it on the ground. Each lane passes through a point of it.
type Gate struct {
	Right, Left nav.Point
	// Along is how far from the start of the spine it is.
	Along   float64
	forward geom.Vec2
}

// Lane returns the point of a gate for a lane, from 0 on the right to 1 on the left.
func (c *Course) Lane(g *Gate, lane float64) nav.Point { return c.Ground.From(g.Right, g.lane(lane)) }

func (g *Gate) lane(lane float64) geom.Vec2 { return g.Right.Pos.Lerp(g.Left.Pos, lane) }

func (g *Gate) width() float64 { return g.Left.Pos.Dist(g.Right.Pos) }

// Course is a band that follows a path, its spine. The band keeps a margin from walls, which lets
// it pass several near corners with one bend, and narrows where it must. Its gates are worked
// out as they are asked for.
//
// If it has no width, the line from each gate to the next is on the ground, as long as the spine
// is. Otherwise only some lanes are tried, and a small obstacle may lie across another.
type Course struct {
	Ground *Ground
	// Spine has at least two points.
	Spine []nav.Point
	// Fixed says that the bends of the spine are the game's, and none may be left out.
	Fixed bool
	// Link, if any, leads from the end to the start of the Next course.
	Link nav.LinkID
	Next *Course
	// Entry is the link that leads to its start, if any.
	Entry nav.LinkID

	// along and costs are from the start to each point of the spine.
	along, costs  []float64
	width, margin float64
	gates         []Gate
	// reached is the point of the spine that the gates have got to.
	reached int
}

// Lay makes a path the spine, and adds a course for what lies beyond each of its links.
func (c *Course) Lay(p *nav.Path) {
	c.Spine, c.Link, c.Next = slices.Grow(c.Spine[:0], len(p.Points)), 0, nil
	for i := range p.Points {
		c.Spine = append(c.Spine, p.Point(i))
		if c.Link = p.LinkFrom(i); c.Link != 0 {
			c.Measure()
			c.Next = &Course{Ground: c.Ground, Entry: c.Link}
			c = c.Next
		}
	}
	c.Measure()
}

// Last returns the course beyond the last link.
func (c *Course) Last() *Course {
	for c.Next != nil {
		c = c.Next
	}
	return c
}

// Stage returns the course beyond so many links.
func (c *Course) Stage(links int) *Course {
	for range links {
		c = c.Next
	}
	return c
}

// Measure has to be called after a change to the spine, or to the speeds on it.
func (c *Course) Measure() {
	c.along = append(slices.Grow(c.along[:0], len(c.Spine)), 0)
	c.costs = append(slices.Grow(c.costs[:0], len(c.Spine)), 0)
	for i, to := range c.Spine[1:] {
		length, cost := to.Pos.Dist(c.Spine[i].Pos), c.Ground.Cost(c.Spine[i], to)
		if math.IsInf(cost, 1) {
			cost = length
		}
		c.along, c.costs = append(c.along, c.along[i]+length), append(c.costs, c.costs[i]+cost)
	}
}

// Length returns that of the spine.
func (c *Course) Length() float64 { return c.along[len(c.along)-1] }

// End returns the last point of the spine.
func (c *Course) End() nav.Point { return c.Spine[len(c.Spine)-1] }

// Before returns how many points of the spine, the first aside, are less than so far along it.
func (c *Course) Before(along float64) int { return sort.SearchFloat64s(c.along[1:], along) }

// Trim shortens the spine to a length.
func (c *Course) Trim(length float64) {
	i, _ := c.point(length)
	c.Spine = append(c.Spine[:i], c.place(length))
	c.Measure()
}

// point returns the point so far along the spine, and the index of the first bend after it.
func (c *Course) point(along float64) (int, geom.Vec2) {
	i := min(max(1, sort.SearchFloat64s(c.along, along)), len(c.along)-1)
	if along >= c.along[i] {
		return i, c.Spine[i].Pos
	}
	share := max(0, along-c.along[i-1]) / max(c.along[i]-c.along[i-1], 1e-300)
	return i, c.Spine[i-1].Pos.Lerp(c.Spine[i].Pos, share)
}

// place is point, with its storey.
func (c *Course) place(along float64) nav.Point {
	i, at := c.point(along)
	return c.Ground.From(c.Spine[i-1], at)
}

// chord returns the way that the spine makes within some distance of a point on it.
func (c *Course) chord(along, within float64) geom.Vec2 {
	_, from := c.point(along - within)
	_, to := c.point(along + within)
	return to.Sub(from)
}

// Open begins the band, also beyond each link. At the start, its middle is shift to the left of the spine.
func (c *Course) Open(width, margin, shift float64) {
	c.width, c.margin, c.reached = width, margin, 0
	if c.Fixed {
		c.margin = 0
	}
	c.gates = append(slices.Grow(c.gates[:0], 2*len(c.Spine)+4), c.bend(0, shift))
	if c.Next != nil {
		c.Next.Open(width, margin, 0)
	}
}

// Gate returns a gate, or nil if that is the last one or past it. Gate 0 is at the start.
func (c *Course) Gate(i int) *Gate {
	for !c.Known(i) {
		c.extend()
	}
	if i >= len(c.gates) || i == len(c.gates)-1 && c.reached == len(c.Spine)-1 {
		return nil
	}
	return &c.gates[i]
}

// Known reports whether Gate can answer without any work.
func (c *Course) Known(i int) bool { return i < len(c.gates) || c.reached == len(c.Spine)-1 }

// Enter returns the first gate that a unit has not passed, if it is within some distance of the start.
func (c *Course) Enter(at geom.Vec2, within float64) int {
	i := 1
	for !c.Fixed && c.along[1] <= within {
		if g := c.Gate(i); g == nil || g.Along > within || at.Sub(g.Left.Pos).Dot(g.forward) < 0 {
			break
		}
		i++
	}
	return i
}

// bend returns the gate at a point of the spine.
func (c *Course) bend(i int, shift float64) Gate {
	if c.width == 0 && (i == 0 || i == len(c.Spine)-1 || c.margin == 0) {
		return c.bare(i)
	}
	g := c.across(c.along[i], c.Spine[i], func(geom.Vec2) float64 { return shift })
	if c.width == 0 && !c.cheap(i, g.Left) {
		return c.bare(i)
	}
	return g
}

// cheap reports whether a point can stand in for a bend at little cost. Where speeds differ, a margin may lead off a road.
func (c *Course) cheap(i int, at nav.Point) bool {
	return !c.Ground.Varied() || c.Ground.Cost(c.Spine[i-1], at)+c.Ground.Cost(at, c.Spine[i+1]) <= 1.03*(c.costs[i+1]-c.costs[i-1])
}

func (c *Course) bare(i int) Gate {
	return Gate{c.Spine[i], c.Spine[i], c.along[i], unit(c.chord(c.along[i], c.margin))}
}

// across returns the gate at a point, as near as the walls allow to one whose middle is shift to the left.
func (c *Course) across(along float64, at nav.Point, shift func(normal geom.Vec2) float64) Gate {
	within := c.width/2 + c.margin
	chord := c.chord(along, within)
	forward := unit(chord)
	normal := left(forward)
	// In a bend the gate is aslant to the lanes, and has to be wider to keep them as far apart.
	width := c.width / max(0.7, chord.Len()/max(1e-300, min(along+within, c.Length())-max(along-within, 0)))
	middle := shift(normal)
	limit := math.Abs(middle) + width + 2*c.margin
	low, high := -c.room(at, normal.Scale(-1), limit), c.room(at, normal, limit)
	margin := min(c.margin, max((high-low-width)/2, (high-low)/10))
	width = max(0, min(width, high-low-2*margin))
	right := max(low+margin, min(middle-width/2, high-margin-width))
	aside := func(by float64) nav.Point { return c.Ground.From(at, at.Pos.Add(normal.Scale(by))) }
	return Gate{aside(right), aside(right + width), along, forward}
}

// room returns how far to one side of a point lanes can go, up to a limit. A wall a little ahead
// or behind counts too, since lanes can close in only so steeply.
func (c *Course) room(at nav.Point, side geom.Vec2, limit float64) float64 {
	const steepest = 0.5
	room := c.Ground.free(at, side, limit)
	for _, slant := range [...]float64{0.15, -0.15, 0.4, -0.4, 0.9, -0.9} {
		if c.width == 0 || room <= c.margin {
			break
		}
		// A hit that is very near is on the corner that the point itself touches, unless the wall runs along the gate.
		way, worth := side.Add(left(side).Scale(slant)), 1+steepest*math.Abs(slant)
		if aside := c.Ground.free(at, unit(way), room/worth*way.Len()) / way.Len(); aside > c.margin/2 || math.Abs(slant) < 0.2 && room > 5*c.margin {
			room = min(room, aside*worth)
		}
	}
	return room
}

// extend adds the gate of the farthest bend that the band can reach in a straight line.
func (c *Course) extend() {
	const mostSkipped, mostMisses = 16, 3
	from, first := c.gates[len(c.gates)-1], c.reached+1
	next := c.bend(first, 0)
	best, found := next, -1
	for i, misses := first, 0; ; {
		if c.fits(&from, &next) && (i == first || c.direct(c.reached, i)) {
			best, found = next, i
		} else if next.Along-from.Along > c.width/2 || c.width == 0 {
			misses++
		}
		if i++; c.Fixed || i == len(c.Spine) || i > first+mostSkipped || misses == mostMisses || misses > 0 && found >= 0 && c.width == 0 {
			break
		}
		next = c.bend(i, 0)
	}
	switch {
	case c.width > 0:
		// Of two gates that stand close together and disagree, the lanes could only zigzag from one to the other.
		for found = max(first, found); !c.Fixed && found+2 < len(c.Spine) && c.along[found+1]-best.Along < c.width/3; found++ {
			if next = c.bend(found+1, 0); c.fits(&best, &next) {
				break
			}
			best = next
		}
		c.refine(from, best, 4)
	case found >= 0:
	case from.Left.Pos == c.Spine[c.reached].Pos || c.Ground.Sees(from.Left, c.Spine[first]):
		best = c.bare(first)
	default: // the margin has to go, and the spine is in sight across the gate
		best, first = c.bare(c.reached), c.reached
	}
	c.gates, c.reached = append(c.gates, best), max(first, found)
}

// direct reports whether the straight line between two points of the spine is about as quick as the spine, as it is not where that takes a road.
func (c *Course) direct(from, to int) bool {
	if !c.Ground.Varied() {
		return true
	}
	// Round a wall, the lanes decide.
	cost := c.Ground.Cost(c.Spine[from], c.Spine[to])
	if math.IsInf(cost, 1) {
		return c.width > 0 && c.along[to]-c.along[from] < c.width+4*c.margin
	}
	return cost <= 1.01*(c.costs[to]-c.costs[from])
}

// fits reports whether the lanes from one gate to another are clear, and not pressed together by a slant.
func (c *Course) fits(a, b *Gate) bool {
	if c.width > 0 {
		way := unit(b.lane(0.5).Sub(a.lane(0.5)))
		if way.Dot(a.forward) < 0.6 || way.Dot(b.forward) < 0.6 {
			return false
		}
	}
	return c.clear(a, b)
}

func (c *Course) clear(a, b *Gate) bool {
	if !c.Ground.Sees(a.Right, b.Right) || c.width > 0 && !c.Ground.Sees(a.Left, b.Left) {
		return false
	}
	const lanes = 6
	for i := 1.0; i < lanes && c.width > 0; i++ {
		if !c.Ground.Sees(c.Lane(a, i/lanes), c.Lane(b, i/lanes)) {
			return false
		}
	}
	return true
}

// refine adds gates between two others: where a wall juts into the band, and where the band is
// much narrower than it could be.
func (c *Course) refine(a, b Gate, depth int) {
	span, near := b.Along-a.Along, c.width/2+c.margin
	blocked := depth > 0 && !c.clear(&a, &b)
	if depth == 0 || !blocked && (span < 2*near || min(a.width(), b.width()) > c.width/2 && c.fits(&a, &b)) {
		return
	}
	var best Gate
	worst := 0.0
	const samples = 16
	for i := range samples + 1 {
		along := a.Along + span*(float64(i)+0.5)/(samples+1)
		if span > samples*near && i%samples == 0 { // on a long stretch, look close to its ends as well
			along = a.Along + near + (span-2*near)*float64(i/samples)
		}
		place := c.place(along)
		at := place.Pos
		var right, left float64
		g := c.across(along, place, func(normal geom.Vec2) float64 {
			right, left = aside(at, normal, a.Right.Pos, b.Right.Pos), aside(at, normal, a.Left.Pos, b.Left.Pos)
			return (right + left) / 2
		})
		normal := geom.Vec2{X: -g.forward.Y, Y: g.forward.X}
		harm := 0.0
		if blocked {
			harm = max(left-g.Left.Pos.Sub(at).Dot(normal), g.Right.Pos.Sub(at).Dot(normal)-right)
		} else if min(along-a.Along, b.Along-along) >= near*0.999 && left-right < g.width()/2 {
			harm = g.width() - (left - right) - c.width/4
		}
		if harm > worst {
			best, worst = g, harm
		}
	}
	if worst > c.margin/4 {
		c.refine(a, best, depth-1)
		c.gates = append(c.gates, best)
		c.refine(best, b, depth-1)
	}
}

// aside returns how far from p, along a normal, the nearest point between a and b is.
func aside(p, normal, a, b geom.Vec2) float64 { return nearest(p, a, b).Sub(p).Dot(normal) }

func nearest(p, a, b geom.Vec2) geom.Vec2 {
	way := b.Sub(a)
	return a.Add(way.Scale(max(0, min(1, p.Sub(a).Dot(way)/max(way.Dot(way), 1e-300)))))
}

// Simplify leaves out the points of a line that lie, in order, within leeway of a clear, straight stretch.
func (g *Ground) Simplify(points []nav.Point, leeway float64) []nav.Point {
	kept := points[:1]
	for from := 0; from < len(points)-1; {
		// The stretch doubles while it holds, and then closes in on its end.
		to, step := from+1, 1
		for growing := true; step > 0; {
			if to+step < len(points) && straight(points[from:to+step+1], leeway) && g.Sees(points[from], points[to+step]) {
				to += step
			} else {
				growing = false
			}
			if growing {
				step *= 2
			} else {
				step /= 2
			}
		}
		kept, from = append(kept, points[to]), to
	}
	return kept
}

func straight(points []nav.Point, leeway float64) bool {
	a, b, farthest := points[0].Pos, points[len(points)-1].Pos, 0.0
	for _, p := range points[1 : len(points)-1] {
		on := nearest(p.Pos, a, b)
		progress := on.Sub(a).Len()
		if farthest = max(farthest, progress); p.Pos.Dist(on) > leeway || progress < farthest-leeway {
			return false
		}
	}
	return true
}
