package nav

import (
	"math"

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
	stamp  uint32
	beams  []beam
	queue  queue

	// A wave either heads for a target, or leaves a trace.
	target *target
	trace  *trace
}

type label struct {
	at geom.Vec2
	// cost is the length of the best path so far from a source, and parent its last bend.
	cost float64
	// rest is a lower bound on the distance to the target.
	rest   float64
	parent int32
	source int32
	stamp  uint32 // the label is blank unless this is the wave's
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
	w.m, w.beams, w.queue = m, w.beams[:0], w.queue[:0]
	if w.stamp++; w.stamp == 0 || cap(w.labels) < len(m.vertices) {
		w.labels, w.stamp = make([]label, len(m.vertices), len(m.vertices)+len(m.vertices)/8+8), 1
	}
	w.labels = w.labels[:len(m.vertices)]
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
		} else if b := w.beams[next.item]; b.cost == w.labels[b.root].cost {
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
		var parts [plane.MaxSides]beam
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
		if n != 1 || steps >= 16 {
			for i := range n {
				w.push(&parts[i], key)
			}
			return steps
		}
		b = parts[0]
	}
}

// open reports whether a path could have reason to cross an edge.
func (w *wave) open(e *edge) bool {
	if e.twin < 0 || w.target == nil {
		return e.twin >= 0
	}
	for _, poly := range w.target.polys {
		if uint32(poly)-e.lead <= e.span {
			return true
		}
	}
	return false
}

// light notes that a cone covers part of a poly.
func (w *wave) light(c *cone, poly int32) {
	if w.target == nil {
		w.trace.add(c, poly)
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

// push queues a beam, with a key no less than its parent's, unless it can be of no use.
func (w *wave) push(b *beam, key float64) {
	m, root := w.m, w.labels[b.root].at
	e := &m.edges[b.edge]
	left, right := w.label(e.vertex), w.label(m.edges[e.next].vertex)
	p, q := right.at.Sub(root), left.at.Sub(root)
	// The beam lights the edge from p+u·along to p+v·along.
	along, u, v := q.Sub(p), 0.0, 1.0
	if b.right != p {
		u = cross(p, b.right) / cross(b.right, along)
	}
	if b.left != q {
		v = cross(p, b.left) / cross(b.left, along)
	}
	p, q = p.Add(along.Scale(u)), p.Add(along.Scale(v))
	viaRight, viaLeft := b.cost+p.Len(), b.cost+q.Len()

	// If the path through an end of the edge is shorter even to the beam's far border,
	// it is shorter to all of the beam (Xin and Wang, 2009).
	toLeft, toRight := v*e.length, (1-u)*e.length
	if viaLeft > right.cost+toLeft+m.slack || viaRight > left.cost+toRight+m.slack {
		return
	}
	if w.target == nil {
		key = max(key, b.cost+geom.Vec2(plane.Closest(p, q, geom.Vec2{})).Len())
	} else {
		// By the same argument, what is left from an end bounds what is left from the beam.
		key = max(key, viaLeft+right.rest-toLeft, viaRight+left.rest-toRight)

		// A goal on the near side counts as its mirror image.
		goal := w.target.at.Sub(root)
		if depth := cross(along, goal.Sub(p)); depth > 0 {
			goal = goal.Add(geom.Vec2{X: along.Y, Y: -along.X}.Scale(2 * depth / (e.length * e.length)))
		}
		switch {
		case cross(b.right, goal) < 0 && (cross(b.left, goal) <= 0 || cross(p.Add(q), goal) < 0):
			key = max(key, viaRight+distance(p, goal))
		case cross(b.left, goal) > 0:
			key = max(key, viaLeft+distance(q, goal))
		default:
			key = max(key, b.cost+goal.Len())
		}
		if key >= w.target.cost {
			return
		}
	}
	w.beams = append(w.beams, *b)
	w.queue.push(key, int32(len(w.beams)-1))
}

// queue is a binary heap of beams, and of vertices, which are complemented.
type queue []queued

type queued struct {
	key  float64
	item int32
}

func (q *queue) push(key float64, item int32) {
	*q = append(*q, queued{})
	h, i := *q, len(*q)-1
	for ; i > 0 && key <= h[(i-1)/2].key; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = queued{key, item}
}

func (q *queue) pop() queued {
	h, n := *q, len(*q)-1
	top, last, i := h[0], h[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		less := 0
		if h[child+1].key < h[child].key {
			less = 1
		}
		if child += less; h[child].key >= last.key {
			break
		}
		h[i], i = h[child], child
	}
	h[i], *q = last, h[:n]
	return top
}
