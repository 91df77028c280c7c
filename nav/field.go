package nav

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
)

// Field knows the shortest path from everywhere to the nearest of some goals, so that one
// search serves any number of units. While it works on new goals, it answers for the old.
//
// The zero value is ready for Aim, and one that is used again allocates nothing. Its
// other methods are safe from many goroutines while Aim and Advance are not running.
// It must not be copied.
type Field struct {
	ready, next flow
	wave        wave

	mesh             *Mesh // with goals, the last Aim, until work on it begins
	goals            []geom.Vec2
	working, packing bool
	// The first seeded goals, and then islands, have been given their sources.
	seeded int
	served []bool // for each island
	polys  []int32
}

// flow is what a wave from the goals leaves.
type flow struct {
	mesh    *Mesh
	table   table
	labels  []label
	goals   []geom.Vec2
	sources []source
}

// source is where the paths to a goal end.
type source struct {
	at     geom.Vec2
	goal   int
	status Status
}

// Waypoint is a field's advice at one point. It is a plain value.
type Waypoint struct {
	// Pos is where to head: the next bend, or the end of the path.
	Pos geom.Vec2
	// Distance is the length of the whole path.
	Distance float64
	// Goal is the index of the goal that the path leads to.
	Goal   int
	Status Status
}

// Aim sets the mesh and the goals, for Advance to work on. Work that is under way is
// finished first, so goals that move on every tick do not keep a field from being refreshed.
func (f *Field) Aim(m *Mesh, goals ...geom.Vec2) {
	f.mesh, f.goals = m, append(f.goals[:0], goals...)
}

// Advance works for about a number of steps, as [Search.Advance] does. It returns how many
// it took, and whether the field now answers for the last Aim.
func (f *Field) Advance(steps int) (used int, done bool) {
	for f.working || f.mesh != nil {
		if used >= steps {
			return used, false
		}
		switch next := &f.next; {
		case !f.working:
			f.begin()
			used++
		case f.seeded < len(next.goals)+len(f.served):
			used += f.seed()
		case !f.packing:
			n, over := f.wave.run(steps - used)
			if used, f.packing = used+n, over; over {
				next.table.reset(&f.wave)
			}
		default:
			n, over := next.table.pack(&f.wave, steps-used)
			if used += n; over {
				// The old labels have older stamps, so the wave can take them as blank.
				next.labels, f.wave.labels, f.ready.labels = f.wave.labels, f.ready.labels, nil
				f.ready, f.next, f.working = f.next, f.ready, false
			}
		}
	}
	return used, true
}

func (f *Field) begin() {
	m, next := f.mesh, &f.next
	next.goals, next.sources = append(next.goals[:0], f.goals...), next.sources[:0]
	next.mesh = m
	f.wave.reset(m)
	f.served = zeroed(f.served, len(m.islands))
	f.mesh, f.working, f.packing, f.seeded = nil, true, false, 0
}

// seed gives the next goal a source, at its nearest point of the mesh. After the goals,
// it gives each island without one the point that is nearest to any goal.
func (f *Field) seed() (steps int) {
	m, goals, i := f.next.mesh, f.next.goals, f.seeded
	f.seeded++
	if i < len(goals) {
		if at, ok := m.Nearest(goals[i]); ok {
			f.polys = m.findAll(f.polys[:0], at)
			f.addSource(at.Pos, i)
		}
		return 4
	}
	island := int32(i - len(goals))
	if f.served[island] {
		return 1
	}
	best, nearest, least := -1, Point{}, math.Inf(1)
	for i, goal := range goals {
		if at, status := m.goal(island, goal); status != None && distance(at.Pos, goal) < least {
			best, nearest, least = i, at, distance(at.Pos, goal)
		}
	}
	if best >= 0 {
		f.polys = slices.DeleteFunc(m.findAll(f.polys[:0], nearest), func(p int32) bool { return m.polys[p].island != island })
		f.addSource(nearest.Pos, best)
	}
	return 1 + 4*len(goals)
}

func (f *Field) addSource(at geom.Vec2, goal int) {
	next, status := &f.next, OK
	m := next.mesh
	if distance(at, next.goals[goal]) > m.slack {
		status = Partial
	}
	for _, poly := range f.polys {
		f.served[m.polys[poly].island] = true
	}
	f.wave.addSource(at, int32(len(next.sources)), f.polys)
	next.sources = append(next.sources, source{at, goal, status})
}

// Mesh returns the mesh that the field's answers are for, or nil if it has none yet.
func (f *Field) Mesh() *Mesh { return f.ready.mesh }

// root returns where a path from p starts, the label that it heads for or −1, and its length.
func (f *Field) root(p Point) (start geom.Vec2, root int32, length float64) {
	m := f.Mesh()
	if m == nil {
		return p.Pos, -1, 0
	}
	if p = m.start(p); p.poly < 0 {
		return p.Pos, -1, 0
	}
	root, length = f.ready.table.best(p.poly, m.snap(p.Pos))
	return p.Pos, root, length
}

// Next returns where a unit at p should head. With [None], that is p itself.
func (f *Field) Next(p Point) Waypoint {
	start, root, length := f.root(p)
	if root < 0 {
		return Waypoint{Pos: p.Pos}
	}
	labels := f.ready.labels
	l := &labels[root]
	if l.parent >= 0 && l.at == f.Mesh().snap(start) { // a unit that stands on a bend is past it
		l = &labels[l.parent]
	}
	s := &f.ready.sources[l.source]
	if l.parent < 0 {
		return Waypoint{s.at, length, s.goal, s.status}
	}
	return Waypoint{l.at, length, s.goal, s.status}
}

// Path returns the whole path from p. Its Points use the room in buffer, which may be nil.
func (f *Field) Path(p Point, buffer []geom.Vec2) Path {
	start, root, _ := f.root(p)
	if root < 0 {
		return Path{Points: buffer[:0]}
	}
	labels := f.ready.labels
	s := &f.ready.sources[labels[root].source]
	points := follow(append(buffer[:0], start), labels, f.Mesh().snap(start), root)
	return finish(append(points, s.at), s.status)
}
