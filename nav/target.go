package nav

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// target is what a wave heads for.
type target struct {
	at    geom.Vec2
	polys []int32
	// away is how far it is from the start.
	away float64
	// cost is that of the best path so far, and root its last bend.
	cost float64
	root int32

	// marks are its distances from the landmarks, give or take doubt.
	marks [maxLandmarks]float32
	doubt float64
	// pockets are the polys of the guide that a path may be bound for. With none, it may be any.
	pockets []int32

	// A path that takes a link costs at least afterLink from its entrance on. It is infinite if there is none.
	afterLink float64
	// entrances are those of all links, unless there are many.
	entrances []geom.Vec2
	shortcut  bool
}

// fewHops is how many are worth looking at one by one.
const fewHops = 16

// aim sets the target, which is a point of a mesh. Without guided, it knows nothing in advance.
func (t *target) aim(m *Mesh, goal Point, guided bool) {
	t.at, t.polys, t.cost, t.root = m.snap(goal.Pos), m.findAll(t.polys[:0], goal), math.Inf(1), -1
	t.marks, t.doubt, t.pockets = [maxLandmarks]float32{}, math.Inf(1), t.pockets[:0]
	t.afterLink, t.entrances, t.shortcut = math.Inf(1), t.entrances[:0], false
	if guided && m.guide != nil {
		t.consult(m, goal)
	}
	if hops := m.hops(); hops != nil {
		t.allowFor(m, hops)
	}
}

// consult finds the target's pockets, and its distances from the landmarks.
func (t *target) consult(m *Mesh, goal Point) {
	g, at := m.guide, m.inBase(goal)
	if at.poly < 0 {
		return
	}
	t.pockets, t.doubt = g.base.findAll(t.pockets, at), g.doubt
	for k := range g.beacons {
		low, high := math.Inf(1), 0.0
		for _, poly := range t.pockets {
			d := g.distance(k, poly, m.snap(at.Pos))
			low, high = min(low, d), max(high, d)
		}
		// Where two areas touch, it has one from each side.
		t.marks[k], t.doubt = float32(low), max(t.doubt, g.doubt+high-low)
	}
	if m.polys.length > m.original {
		t.doubt += 4 * m.leeway()
	}
	if !(t.doubt >= 0) {
		t.doubt = math.Inf(1)
	}
}

// allowFor lowers the bounds by what links may save.
func (t *target) allowFor(m *Mesh, hops *hops) {
	t.shortcut = hops.shortcut
	few := len(hops.all) <= fewHops
	for i := range hops.all {
		h := &hops.all[i]
		t.afterLink = min(t.afterLink, h.cost*m.speeds.top()+distance(h.ends[exit].Pos, t.at))
		if few {
			t.entrances = append(t.entrances, h.ends[entrance].Pos)
		}
		if len(t.pockets) == 0 {
			continue
		}
		if at := m.inBase(h.ends[entrance]); few && at.poly >= 0 {
			t.pockets = m.guide.base.findAll(t.pockets, at)
		} else {
			t.pockets = t.pockets[:0]
		}
	}
}

// bound returns a lower bound on the cost from a vertex to the target.
func (t *target) bound(v *vertex) float64 {
	// Without their signs, the bits of floats are in order, and need no branches to compare.
	most := uint32(0)
	for k, d := range &v.marks {
		most = max(most, math.Float32bits(d-t.marks[k])&^(1<<31))
	}
	straight := distance(t.at, v.at)
	return t.withLinks(v.at, max(float64(math.Float32frombits(most))-t.doubt, straight), straight)
}

// boundAt is bound for any point.
func (t *target) boundAt(p geom.Vec2) float64 {
	straight := distance(t.at, p)
	return t.withLinks(p, straight, straight)
}

// withLinks returns a bound for a point, from that for walking and the distance in a straight line.
func (t *target) withLinks(p geom.Vec2, walk, straight float64) float64 {
	if walk <= t.afterLink {
		return walk
	}
	return t.byLink(p, walk, straight)
}

func (t *target) byLink(p geom.Vec2, walk, straight float64) float64 {
	nearest := 0.0
	for i, at := range t.entrances {
		if d := distance(p, at); i == 0 || d < nearest {
			nearest = d
		}
	}
	if t.shortcut {
		return min(walk, nearest+t.afterLink)
	}
	return min(walk, max(straight, nearest+t.afterLink))
}
