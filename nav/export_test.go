package nav

import (
	"fmt"
	"iter"
	"maps"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Check returns the first way in which a mesh is at odds with itself.
func (m *Mesh) Check() error {
	sizes, fans := map[int32]int32{}, map[int32]int32{}
	var speeds speedCounts
	for id := range m.live() {
		p := m.poly(id)
		sizes[p.island]++
		speeds.add(p.zone.speed, 1)
		for i, e := range p.edges {
			own := id<<sideBits | int32(i)
			v := *m.vertices.at(e.vertex)
			want := m.vertexAt(own)
			if want.marks = v.marks; want.out < 0 {
				want.in = v.in
			}
			switch first, seen := fans[e.vertex]; {
			case v != want || seen && first != v.in:
				return fmt.Errorf("poly %d has the vertex %+v, want %+v", id, v, want)
			case plane.Orient(e.at, m.end(own), m.end(e.next)) < 0:
				return fmt.Errorf("poly %d is not convex", id)
			case e.twin < 0:
			case m.edge(e.twin).twin != own || m.edge(e.twin).at != m.end(own) || m.poly(polyOf(e.twin)).island != p.island:
				return fmt.Errorf("edge %d of poly %d and its twin differ", i, id)
			}
			fans[e.vertex] = v.in
		}
	}
	if len(fans) != int(m.vertices.length)-len(m.vertices.free) || fmt.Sprint(speeds) != fmt.Sprint(m.speeds) {
		return fmt.Errorf("%d vertices of %d are in use, and %d free; the speeds are %v, not %v", len(fans), m.vertices.length, len(m.vertices.free), speeds, m.speeds)
	}
	reached := map[int32]int32{}
	for id := range m.islands.length {
		in := m.islands.at(id)
		if in.size == 0 {
			continue
		}
		seen := map[int32]bool{in.member: true}
		for queue := []int32{in.member}; len(queue) > 0; queue = queue[1:] {
			for _, e := range m.sides(queue[0]) {
				if e.twin >= 0 && !seen[polyOf(e.twin)] {
					seen[polyOf(e.twin)] = true
					queue = append(queue, polyOf(e.twin))
				}
			}
		}
		if reached[id] = int32(len(seen)); reached[id] != in.size || m.poly(in.member).island != id {
			return fmt.Errorf("island %d is %+v, but that reaches %d", id, *in, len(seen))
		}
	}
	if !maps.Equal(sizes, reached) {
		return fmt.Errorf("the polys are in the islands %v, but those are %v", sizes, reached)
	}
	return nil
}

// Guided reports whether searches still have the landmarks.
func (m *Mesh) Guided() bool { return m.guide != nil }

// Landmarks yields where each landmark of a mesh is, and its distance from a point as the guide has it.
// It leaves out those where two areas touch, which are on only one of them.
func (m *Mesh) Landmarks(from Point) iter.Seq2[geom.Vec2, float64] {
	return func(yield func(geom.Vec2, float64) bool) {
		var t target
		t.aim(m, from, true)
		fans := map[geom.Vec2]int{}
		for v := range m.vertices.length {
			fans[m.vertices.at(v).at]++
		}
		for k := range m.guide.beacons {
			for v := range m.vertices.length {
				if at := m.vertices.at(v); at.marks[k] == 0 && fans[at.at] == 1 && !yield(at.at, float64(t.marks[k])) {
					return
				}
			}
		}
	}
}
