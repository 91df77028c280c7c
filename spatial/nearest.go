package spatial

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// Hit is an item that a query found, and how far away. It is a plain value,
// safe to copy and share.
type Hit struct {
	Item
	Distance float64
}

// Nearest appends to dst the k items nearest to p, nearest first, among those
// within maxDistance for which keep returns true. keep may be nil. Distance is
// to an item's surface, and 0 inside it; ties go to the lower entity index.
func (x *Index) Nearest(dst []Hit, p geom.Vec3, maxDistance float64, k int, keep func(Item) bool) []Hit {
	x.mustBeBuilt()
	if !finite(p) || !(maxDistance >= 0) {
		return dst
	}
	return x.best(dst, &search{probe: probe{from: p}, limit: maxDistance, k: k}, keep)
}

// Segment moves a sphere from one point to another, and appends to dst the
// first k items that it touches and for which keep returns true, in order. keep
// may be nil, and radius 0 makes it a line. Distance is how far the sphere has
// moved at first touch; ties go to the lower entity index. The ends have to be
// finite.
func (x *Index) Segment(dst []Hit, from, to geom.Vec3, radius float64, k int, keep func(Item) bool) []Hit {
	x.mustBeBuilt()
	way := to.Sub(from)
	if !finite(way) || !(radius >= 0) {
		return dst
	}
	s := search{probe: probe{from: from, radius: radius, moves: true}, limit: norm(way), k: k}
	s.direction = geom.Vec3{X: 1} // any will do for a sphere that stays where it is
	if s.limit > 0 {
		s.direction = geom.Vec3{X: way.X / s.limit, Y: way.Y / s.limit, Z: way.Z / s.limit}
	}
	return x.best(dst, &s, keep)
}

// probe measures distance from a point, either in any direction or along a ray.
type probe struct {
	from      geom.Vec3
	moves     bool
	direction geom.Vec3
	radius    float64
}

// miss is the distance of what a ray never touches. It fails every comparison.
var miss = math.NaN()

func (p *probe) toItem(item *Item) float64 {
	offset := item.Position.Sub(p.from)
	if !p.moves {
		return max(0, norm(offset)-item.Radius)
	}
	reach := p.radius + item.Radius
	if norm(offset) <= reach {
		return 0
	}
	along := offset.Dot(p.direction)
	aside := norm(offset.Sub(p.direction.Scale(along)))
	if along < 0 || aside > reach {
		return miss
	}
	return max(0, along-math.Sqrt(reach-aside)*math.Sqrt(reach+aside))
}

// toNode is never more than toItem for any item of n.
func (p *probe) toNode(n *node) float64 {
	if n.low == n.high {
		// An exact distance lets a tie rule out most of a pile.
		return p.toItem(&Item{Position: n.low, Radius: n.radius})
	}
	if !p.moves {
		return max(0, n.distanceTo(p.from)-n.radius)
	}
	low, high := n.low.Sub(p.from), n.high.Sub(p.from)
	reach := p.radius + n.radius
	reach += 1e-12 * (reach + norm(low) + norm(high)) // more than toItem's rounding error
	enter, leave := 0.0, math.Inf(1)
	for _, axis := range [...]struct{ low, high, speed float64 }{
		{low.X - reach, high.X + reach, p.direction.X},
		{low.Y - reach, high.Y + reach, p.direction.Y},
		{low.Z - reach, high.Z + reach, p.direction.Z},
	} {
		if axis.speed == 0 {
			if axis.low > 0 || axis.high < 0 {
				return miss
			}
			continue
		}
		a, b := axis.low/axis.speed, axis.high/axis.speed
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	switch {
	case enter > leave:
		return miss
	case math.IsNaN(enter): // the box is too large to measure, so look inside
		return 0
	}
	return enter
}

// search finds the k items at the least distance from a probe.
type search struct {
	probe
	k     int
	limit float64 // nothing further away can be among them
	start int     // hits before this are the caller's; the rest are a heap with the worst on top
}

func (x *Index) best(hits []Hit, s *search, keep func(Item) bool) []Hit {
	if len(x.nodes) == 0 || s.k <= 0 {
		return hits
	}
	s.start = len(hits)
	hits = x.descend(hits, s, 0, keep)
	for heap := hits[s.start:]; len(heap) > 1; {
		last := len(heap) - 1
		heap[0], heap[last] = heap[last], heap[0]
		heap = heap[:last]
		sink(heap)
	}
	return hits
}

func (x *Index) descend(hits []Hit, s *search, i int, keep func(Item) bool) []Hit {
	if n := &x.nodes[i]; n.isLeaf(i) {
		for k := n.from; k < n.to; k++ {
			item := &x.items[k]
			if d := s.toItem(item); d <= s.limit && (keep == nil || keep(*item)) {
				hits = s.offer(hits, Hit{*item, d})
			}
		}
		return hits
	}
	// The nearer child goes first, as it may rule out the other.
	near, far := i+1, int(x.nodes[i+1].skip)
	toNear, toFar := s.toNode(&x.nodes[near]), s.toNode(&x.nodes[far])
	if toFar < toNear || toFar == toNear && x.nodes[far].least < x.nodes[near].least {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if s.mayImprove(hits, &x.nodes[near], toNear) {
		hits = x.descend(hits, s, near, keep)
	}
	if s.mayImprove(hits, &x.nodes[far], toFar) {
		hits = x.descend(hits, s, far, keep)
	}
	return hits
}

// mayImprove reports whether a node at some distance can hold an item that belongs among the hits.
func (s *search) mayImprove(hits []Hit, n *node, distance float64) bool {
	if distance == s.limit && len(hits)-s.start == s.k {
		return n.least < hits[s.start].Entity.Index()
	}
	return distance <= s.limit
}

func (s *search) offer(hits []Hit, h Hit) []Hit {
	if heap := hits[s.start:]; len(heap) < s.k {
		hits = append(hits, h)
		rise(hits[s.start:])
	} else if h.before(&heap[0]) {
		heap[0] = h
		sink(heap)
	}
	if len(hits)-s.start == s.k {
		s.limit = hits[s.start].Distance
	}
	return hits
}

func (h *Hit) before(other *Hit) bool {
	return h.Distance < other.Distance || (h.Distance == other.Distance && h.Entity.Index() < other.Entity.Index())
}

// rise and sink mend a heap whose last or first element is new. They stand in
// for container/heap, which would allocate.
func rise(heap []Hit) {
	for i := len(heap) - 1; i > 0 && heap[(i-1)/2].before(&heap[i]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

func sink(heap []Hit) {
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child].before(&heap[child+1]) {
			child++
		}
		if !heap[i].before(&heap[child]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
