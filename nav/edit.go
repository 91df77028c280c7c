package nav

import "slices"

// edit is a mesh in the making, which starts as a copy of another. It copies only what it changes.
type edit struct {
	*Mesh
	old *Mesh
	// gone are the polys that were live, and come those that have become so.
	gone, come []int32
	// removed are those that are no more, live or not.
	removed []int32
	// unlinked are those whose twins have to be worked out again.
	unlinked []int32
}

// edit begins a mesh that will show other changes. The caller brings its polys into line with those.
func (m *Mesh) edit(shown changes) *edit {
	next := *m
	next.polys, next.vertices, next.islands = m.polys.fork(), m.vertices.fork(), m.islands.fork()
	next.changes, next.speeds, next.derived = shown, slices.Clone(m.speeds), new(derived)
	return &edit{Mesh: &next, old: m}
}

// writeEdge returns an edge to change.
func (e *edit) writeEdge(id int32) *edge {
	poly := polyOf(id)
	if poly < e.old.polys.length {
		if old := e.old.sides(poly); old != nil && &old[0] == &e.sides(poly)[0] {
			e.polys.write(poly).edges = slices.Clone(old)
		}
	}
	return e.edge(id)
}

// setLive opens or shuts a poly.
func (e *edit) setLive(id int32, live bool) {
	if e.poly(id).live == live {
		return
	}
	p := e.polys.write(id)
	p.live = live
	e.unlinked = append(e.unlinked, id)
	if live {
		e.speeds.add(p.zone.speed, 1)
		e.come = append(e.come, id)
		return
	}
	e.speeds.add(p.zone.speed, -1)
	e.gone = append(e.gone, id)
	e.setIsland(id, noIsland)
}

// replace takes a cavity's polys out, and puts its cells in.
func (e *edit) replace(c *cavity) {
	for _, id := range c.polys {
		e.setLive(id, false)
		if id >= e.original {
			e.added = e.added.Without(boxOf(e.sides(id)), uint32(id))
		}
		*e.polys.write(id) = poly{island: noIsland}
		e.removed = append(e.removed, id)
	}
	ids := make([]int32, len(c.Labels))
	for cell := range ids {
		ids[cell] = e.polys.add(poly{zone: c.zoneOf(int32(cell)), island: noIsland, sheet: c.sheets[cell], shared: c.sharedSides(int32(cell))})
	}
	for i, id := range ids {
		cell, first := int32(i), c.First[i]
		edges := c.appendEdges(make([]edge, 0, c.First[i+1]-first), cell, id, e.unit)
		for k := range edges {
			side, was := &edges[k], c.former[first+int32(k)]
			side.lead, side.span = was.lead, was.span
			if twin := c.Sides[first+int32(k)].Twin; twin >= 0 {
				beyond := c.Sides[twin].Cell
				side.across = ids[beyond]<<sideBits | (twin - c.First[beyond])
			} else if was.outside >= 0 {
				side.across = was.outside
				e.writeEdge(was.outside).across = id<<sideBits | int32(k)
			}
		}
		e.polys.write(id).edges = edges
		e.added = e.added.With(boxOf(edges), uint32(id), id)
		e.unlinked = append(e.unlinked, id)
		e.setLive(id, e.passes(e.poly(id).zone))
	}
	if c.outgrowsGuide {
		e.guide = nil
	}
}

// finish works out what follows from the polys, and returns the mesh.
func (e *edit) finish() *Mesh {
	touched := e.relink()
	e.renewVertices(touched)
	e.renewIslands(touched)
	for _, id := range e.removed {
		if id >= e.original { // the tree would find any other in its old place
			e.polys.release(id)
		}
	}
	e.polys.seal()
	e.vertices.seal()
	e.islands.seal()
	return e.Mesh
}

// relink sets the twins in and round the polys that have changed. It returns the live ones among those.
func (e *edit) relink() []int32 {
	polys := slices.Clone(e.unlinked)
	for _, id := range e.unlinked {
		for _, side := range e.sides(id) {
			if side.across >= 0 {
				polys = append(polys, polyOf(side.across))
			}
		}
	}
	slices.Sort(polys)
	polys = slices.DeleteFunc(slices.Compact(polys), func(id int32) bool { return !e.poly(id).live })
	for _, id := range polys {
		for i, side := range e.sides(id) {
			twin := side.across
			if twin >= 0 && !e.poly(polyOf(twin)).live {
				twin = -1
			}
			if twin != side.twin {
				e.writeEdge(id<<sideBits | int32(i)).twin = twin
			}
		}
	}
	return polys
}

// renewVertices works out again those of some polys. A fan keeps its number, unless it has split.
func (e *edit) renewVertices(polys []int32) {
	for _, id := range e.come {
		for i := range e.sides(id) {
			e.writeEdge(id<<sideBits | int32(i)).vertex = -1
		}
	}
	// taken has the numbers that are in use, and done the edges that start at those vertices.
	taken, done := map[int32]bool{}, map[int32]bool{}
	for _, id := range polys {
		for i := range int32(len(e.sides(id))) {
			if done[id<<sideBits|i] {
				continue
			}
			v := e.vertexAt(id<<sideBits | i)
			number := e.storeVertex(v, taken)
			taken[number] = true
			for in := range e.fan(v.in) {
				out := e.edge(in).next
				done[out] = true
				if e.edge(out).vertex != number {
					e.writeEdge(out).vertex = number
				}
			}
		}
	}
	for _, id := range slices.Concat(e.gone, polys) {
		if id >= e.old.polys.length || !e.old.poly(id).live {
			continue
		}
		for _, side := range e.old.sides(id) {
			if !taken[side.vertex] {
				taken[side.vertex] = true
				e.vertices.release(side.vertex)
			}
		}
	}
}

// storeVertex gives a vertex a number that its fan had and that is not taken, or else a new one.
func (e *edit) storeVertex(v vertex, taken map[int32]bool) (number int32) {
	for in := range e.fan(v.in) {
		if number = e.edge(e.edge(in).next).vertex; number < 0 || taken[number] {
			continue
		}
		v.marks = e.vertices.at(number).marks
		if v != *e.vertices.at(number) {
			*e.vertices.write(number) = v
		}
		return number
	}
	v.marks = e.marksAt(v.at, polyOf(v.in))
	return e.vertices.add(v)
}
