package nav

import (
	"math"
	"slices"
	"sync"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Status says how far a path gets.
type Status uint8

const (
	// None means that there is no path: the start is off the mesh, or an end is not finite.
	None Status = iota
	// Partial means that the goal is blocked or cut off. The path ends at the nearest
	// point to it that can be reached.
	Partial
	// OK means that the path ends on the goal.
	OK
)

// String returns "none", "partial" or "ok".
func (s Status) String() string {
	switch s {
	case OK:
		return "ok"
	case Partial:
		return "partial"
	}
	return "none"
}

// Path is a shortest path. It is a plain value.
type Path struct {
	// Points are the start, each bend and the end: at least two, unless Status is None.
	Points []geom.Vec2
	Length float64
	Status Status
}

// finish measures a path whose points are complete.
func finish(points []geom.Vec2, status Status) Path {
	p := Path{Points: points, Status: status}
	for i := 1; i < len(points); i++ {
		p.Length += distance(points[i-1], points[i])
	}
	return p
}

// follow appends the bends from a label back to its source, for a path that comes from a point.
func follow(points []geom.Vec2, labels []label, from geom.Vec2, root int32) []geom.Vec2 {
	for l := &labels[root]; l.parent >= 0; l = &labels[l.parent] {
		if plane.Orient(from, l.at, labels[l.parent].at) != 0 {
			points, from = append(points, l.at), l.at
		}
	}
	return points
}

var searches = sync.Pool{New: func() any { return new(Search) }}

// Path returns the shortest path between two points, and allocates only its Points.
// A start in the padding round a wall is first moved to the nearest point of the mesh.
func (m *Mesh) Path(from, to geom.Vec2) Path {
	s := searches.Get().(*Search)
	s.Start(m, from, to)
	s.Advance(math.MaxInt)
	path := s.Path(nil)
	s.wave.m = nil
	searches.Put(s)
	return path
}

// Search is [Mesh.Path] in instalments. The zero value is ready for Start, and one that is
// used again allocates nothing. It belongs to one goroutine, and must not be copied.
type Search struct {
	wave     wave
	target   target
	from, to geom.Vec2
	status   Status
	running  bool
	starts   []int32
	points   []geom.Vec2
}

// target is what a wave heads for.
type target struct {
	at    geom.Vec2
	polys []int32
	// marks are its distances from the landmarks, give or take doubt.
	marks [maxLandmarks]float32
	doubt float64
	// cost is the length of the best path so far, and root its last bend.
	cost float64
	root int32
}

// Start begins a search, and drops any that is under way.
func (s *Search) Start(m *Mesh, from, to geom.Vec2) {
	start, goal, status := m.ends(from, to)
	s.from, s.to, s.status, s.running = start.Pos, goal.Pos, status, status != None
	if status == None {
		return
	}
	t := &s.target
	t.at, t.polys, t.cost, t.root = m.snap(goal.Pos), m.findAll(t.polys[:0], goal), math.Inf(1), -1
	s.starts = m.findAll(s.starts[:0], start)
	m.landmarks.measure(t)
	s.wave.target = t
	s.wave.reset(m)
	s.wave.addSource(start.Pos, 0, s.starts)
}

// Advance goes on for about a number of steps, each of which crosses one polygon or turns one
// corner. It returns how many it took, 16 more at most, and whether the search is over.
func (s *Search) Advance(steps int) (used int, done bool) {
	if s.running {
		used, done = s.wave.run(steps)
		s.running = !done
	}
	return used, !s.running
}

// Path returns the result, which is [None] until the search is over.
// Its Points use the room in buffer, which may be nil.
func (s *Search) Path(buffer []geom.Vec2) Path {
	if s.running || s.status == None {
		return Path{Points: buffer[:0]}
	}
	s.points = follow(append(s.points[:0], s.to), s.wave.labels, s.target.at, s.target.root)
	s.points = append(s.points, s.from)
	slices.Reverse(s.points)
	return finish(append(buffer[:0], s.points...), s.status)
}
