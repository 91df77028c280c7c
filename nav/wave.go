package nav

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// wave spreads shortest paths over a mesh, for one goal (Polyanya: Cui, Harabor and
// Grastien, 2017) or for every point. A shortest path bends only at corners, so it moves
// beams of straight lines from poly to poly, and starts new ones in the shadow of each corner.
//
// A beam's borders are directions between lattice points, so what it lights is exact.
// Rounded lengths decide only which of two nearly equal paths wins.
type wave struct {
	m *Mesh
	// labels has one for each vertex, and then one for each source.
	labels []label
	stamp  uint64
	beams  []beam
	spare  []int32 // places in beams
	queue  queue
	parts  [plane.MaxSides]beam

	// A wave either heads for a target, or leaves a trace.
	target *target
	trace  trace
}

type label struct {
	at geom.Vec2
	// cost is the length of the best path so far from a source, and parent its last bend.
	cost float64
	// rest is a lower bound on the distance to the target.
	rest   float64
	parent int32
	source int32
	stamp  uint64 // the label is blank unless this is the wave's
}

// cone is the lines from a root between two directions. A zero direction is no limit.
type cone struct {
	right, left geom.Vec2
	root        int32
}

func (c *cone) holds(d geom.Vec2) bool { return cross(c.right, d) >= 0 && cross(c.left, d) <= 0 }

// beam is a cone that is about to enter a poly through an edge of it.
type beam struct {
	cone
	edge int32
	cost float64 // of the root, when the beam was made
}

func (w *wave) reset(m *Mesh) {
	w.m, w.beams, w.spare, w.queue = m, w.beams[:0], w.spare[:0], w.queue[:0]
	w.stamp++
	w.labels = slices.Grow(w.labels[:0], len(m.vertices)+1)[:len(m.vertices)]
	if w.target == nil {
		w.trace.first = zeroed(w.trace.first, len(m.polys))
		w.trace.cones = append(slices.Grow(w.trace.cones[:0], 3*len(m.polys)), traced{})
	}
}

// addSource starts paths at p, into the polys that hold it.
func (w *wave) addSource(p geom.Vec2, source int32, polys []int32) {
	w.labels = append(w.labels, label{at: w.m.snap(p), parent: -1, source: source})
	for _, poly := range polys {
		w.shine(cone{root: int32(len(w.labels) - 1)}, poly, 0)
	}
}

// run takes up to a number of steps, and returns how many it took and whether it is done.
// It finishes a straight run of polys that it has begun, so it may take a few more.
func (w *wave) run(steps int) (used int, done bool) {
	for len(w.queue) > 0 && (w.target == nil || w.queue[0].key < w.target.cost) {
		if used >= steps {
			return used, false
		}
		used++
		next := w.queue.pop()
		if next.item < 0 {
			w.turn(^next.item, next.key)
			continue
		}
		w.spare = append(w.spare, next.item)
		if b := w.beams[next.item]; b.cost == w.labels[b.root].cost {
			used += w.advance(b, next.key)
		}
	}
	return used, true
}

// label returns a vertex's label, which it fills in on first use.
func (w *wave) label(v int32) *label {
	l := &w.labels[v]
	if l.stamp != w.stamp {
		w.fill(l, v)
	}
	return l
}

func (w *wave) fill(l *label, v int32) {
	*l = label{at: w.m.vertices[v].at, cost: math.Inf(1), stamp: w.stamp}
	if w.target != nil {
		l.rest = w.target.bound(w.m, v)
	}
}

// reach offers a vertex the path that ends with a straight line, d, from a root.
func (w *wave) reach(v, root int32, d geom.Vec2) {
	l := w.label(v)
	cost := w.labels[root].cost + d.Len()
	if cost >= l.cost {
		return
	}
	l.cost, l.parent, l.source = cost, root, w.labels[root].source
	if at := &w.m.vertices[v]; at.corner && d != (geom.Vec2{}) {
		// The line must graze the corner, with both walls on one side.
		if back, ahead := cross(d, at.back), cross(d, at.ahead); back >= 0 && ahead >= 0 || back <= 0 && ahead <= 0 {
			w.queue.push(cost+l.rest, ^v)
		}
	}
}

// turn lights the shadow behind a corner, from its walls round to straight ahead.
func (w *wave) turn(v int32, key float64) {
	m, l, at := w.m, &w.labels[v], &w.m.vertices[v]
	if key != l.cost+l.rest {
		return // a shorter path has been found since
	}
	d := l.at.Sub(w.labels[l.parent].at)
	back, ahead := cross(d, at.back), cross(d, at.ahead)
	for in := at.in; back >= 0 && ahead >= 0; {
		out := m.edges[in].next
		if cross(d, m.end(out).Sub(l.at)) <= 0 || m.edges[out].twin < 0 {
			w.shine(cone{right: d, root: v}, m.edges[in].poly, key)
			break
		}
		w.shine(cone{root: v}, m.edges[in].poly, key)
		in = m.edges[out].twin
	}
	for out := at.out; back <= 0 && ahead <= 0; {
		poly, in := m.edges[out].poly, out-1
		if out == m.polys[poly].first {
			in = m.polys[poly].end - 1
		}
		if cross(d, m.edges[in].at.Sub(l.at)) >= 0 || m.edges[in].twin < 0 {
			w.shine(cone{left: d, root: v}, poly, key)
			break
		}
		w.shine(cone{root: v}, poly, key)
		out = m.edges[in].twin
	}
}

// shine lights a poly that holds the cone's root. The cone has one limit at most.
func (w *wave) shine(c cone, poly int32, key float64) {
	w.light(&c, poly)
	m, root := w.m, w.labels[c.root].at
	// Positive sides are within the limit.
	limit := c.right.Sub(c.left)
	edges := m.sides(poly)
	e := &edges[len(edges)-1]
	p := e.at.Sub(root)
	before := cross(limit, p)
	for i := range edges {
		q := edges[i].at.Sub(root)
		after := cross(limit, q)
		if after >= 0 && edges[i].vertex != c.root {
			w.reach(edges[i].vertex, c.root, q)
		}
		if w.open(e) && (before > 0 || after > 0 || limit == geom.Vec2{}) && cross(p, q) > 0 {
			b := beam{cone{p, q, c.root}, e.twin, w.labels[c.root].cost}
			if before < 0 {
				b.right = c.right
			} else if after < 0 {
				b.left = c.left
			}
			w.push(&b, key)
		}
		e, p, before = &edges[i], q, after
	}
}

// advance carries a beam across polys until it splits or ends, and returns the number of extra polys.
func (w *wave) advance(b beam, key float64) (steps int) {
	m, root := w.m, w.labels[b.root].at
	parts := &w.parts
	for ; ; steps++ {
		entry := &m.edges[b.edge]
		w.light(&b.cone, entry.poly)

		// The far edges run from right to left. Skip those that are right of the beam.
		e := &m.edges[entry.next]
		next := &m.edges[e.next]
		q := next.at.Sub(root)
		for side := cross(b.right, q); side <= 0; side = cross(b.right, q) {
			if side == 0 {
				w.reach(next.vertex, b.root, q)
			}
			e, next = next, &m.edges[next.next]
			q = next.at.Sub(root)
		}
		n := 0
		for right := b.right; ; right, e, next = q, next, &m.edges[next.next] {
			q = next.at.Sub(root)
			side, left := cross(b.left, q), b.left
			if side <= 0 {
				if left = q; next != entry {
					w.reach(next.vertex, b.root, q)
				}
			}
			if w.open(e) {
				parts[n] = beam{cone{right, left, b.root}, e.twin, b.cost}
				n++
			}
			if side >= 0 {
				break
			}
		}
		// A beam that does not split skips the queue. Only a trace gains by testing it on the way.
		if n != 1 || steps >= 16 {
			for i := range n {
				w.push(&parts[i], key)
			}
			return steps
		}
		if b = parts[0]; w.target == nil && !w.survey(&b, new(spot)) {
			return steps
		}
	}
}

// light notes that a cone covers part of a poly.
func (w *wave) light(c *cone, poly int32) {
	if w.target == nil {
		w.trace.cones = append(w.trace.cones, traced{*c, w.trace.first[poly]})
		w.trace.first[poly] = int32(len(w.trace.cones) - 1)
		return
	}
	t := w.target
	for _, p := range t.polys {
		if p != poly {
			continue
		}
		root := &w.labels[c.root]
		if d := t.at.Sub(root.at); c.holds(d) && root.cost+d.Len() < t.cost {
			t.cost, t.root = root.cost+d.Len(), c.root
		}
	}
}
