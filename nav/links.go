package nav

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

const maxLinks = 1 << 14

// Link is a way from one place to another that is not a walk: a ladder, a jump or a teleporter.
// It is a plain value. The names of its fields are in saves.
type Link struct {
	// From and To are its ends. An agent can take the link while both are on its mesh, or in the padding round a wall.
	From, To geom.Vec3
	BothWays bool
	// Cost is the length of a walk that takes as long. Zero means the distance between the ends,
	// height included, or nothing for a Teleport.
	Cost float64
	// Teleport says that a unit waits at one end, and is then at the other. No client draws it on the way.
	// Without Teleport, the unit goes along the line between the ends.
	Teleport bool
	// Rise makes that line the arc of a jump, which is so far above it half way.
	Rise float64
	// MaxRadius keeps larger agents out. Zero means no limit.
	MaxRadius float64
	// Kind, if any, is a kind of ground. An agent then takes the link at its speed on that kind, or not at all.
	Kind string
}

// LinkID identifies a link of a Map. Zero is none.
type LinkID uint64

// link never changes.
type link struct {
	Link
	id   LinkID
	kind uint8
}

// AddLink joins two places. An agent can take it while both ends are on its mesh, or in the padding round a wall.
func (m *Map) AddLink(l Link) (LinkID, error) {
	added, err := m.admitLink(m.ground, LinkID(m.last)+1, l)
	switch {
	case err != nil:
		return 0, fmt.Errorf("nav: the link: %w", err)
	case m.last == math.MaxUint32:
		return 0, fmt.Errorf("nav: the link: %w", errNoMoreIDs)
	}
	m.last++
	m.ask(step{linkComes: added})
	return added.id, nil
}

func (l *ledger) admitLink(g *ground, id LinkID, given Link) (*link, error) {
	if len(l.links) == maxLinks {
		return nil, fmt.Errorf("the map has %d links, which is the limit", maxLinks)
	}
	for _, v := range [...]float64{given.Cost, given.Rise, given.MaxRadius} {
		if !(v >= 0 && inRange(v)) {
			return nil, fmt.Errorf("its Cost is %g, its Rise %g and its MaxRadius %g, but all must be from 0 to %g", given.Cost, given.Rise, given.MaxRadius, maxCoordinate)
		}
	}
	for _, end := range [...]geom.Vec3{given.From, given.To} {
		if _, on := g.mesh.Find(At(end)); !on || !inRange(end.Z) {
			return nil, fmt.Errorf("its end %v is not on the level's ground", end)
		}
	}
	kind, err := g.kinds.find(cmp.Or(given.Kind, DefaultKind))
	return &link{given, id, kind}, err
}

// RemoveLink takes away a link, and reports whether it was there.
func (m *Map) RemoveLink(id LinkID) bool {
	l := m.links[uint32(id)]
	if l == nil || l.id != id {
		return false
	}
	m.ask(step{linkGoes: l})
	return true
}

// Link returns one of the mesh's, with the Cost that it has for the mesh's agent. ok is false if it is not there, or is not for that agent.
func (m *Mesh) Link(id LinkID) (l Link, ok bool) {
	found, ok := m.changes.links.Get(plane.Box{}, uint32(id))
	if !ok || found.id != id {
		return l, false
	}
	l, speed := found.Link, 1.0
	if l.Kind != "" {
		speed = m.body.speedOn(int(found.kind))
	}
	if speed == 0 || l.MaxRadius > 0 && m.body.radius > l.MaxRadius {
		return Link{}, false
	}
	if l.Cost == 0 && !l.Teleport {
		l.Cost = l.From.Dist(l.To)
	}
	// A link that cost nothing could be taken to and fro for ever.
	l.Cost = max(l.Cost/speed, 100*m.slack)
	return l, true
}

// hop is one direction of a link, between points of a mesh.
type hop struct {
	// ends are where it is entered and left.
	ends [2]Point
	cost float64
	link LinkID
}

// An end of a hop.
const entrance, exit = 0, 1

// hops are the links that a mesh's agent can take.
type hops struct {
	all []hop
	// byPoly has, for each end, the hops that have it in a poly. byIsland has the islands at their other ends.
	byPoly, byIsland [2]map[int32][]int32
	// shortcut says that one is quicker than a straight line.
	shortcut bool
}

// hops returns nil if there are none.
func (m *Mesh) hops() *hops {
	if m.changes.links.Empty() {
		return nil
	}
	m.derived.hopsOnce.Do(m.findHops)
	return m.derived.hops
}

func (m *Mesh) findHops() {
	h := &hops{byPoly: [2]map[int32][]int32{{}, {}}, byIsland: [2]map[int32][]int32{{}, {}}}
	m.changes.links.Meeting(plane.Box{}, func(each *link) bool {
		l, usable := m.Link(each.id)
		if !usable {
			return true
		}
		from, to := m.start(At(l.From)), m.start(At(l.To))
		if from.poly < 0 || to.poly < 0 {
			return true
		}
		h.all = append(h.all, hop{[2]Point{from, to}, l.Cost, each.id})
		if l.BothWays {
			h.all = append(h.all, hop{[2]Point{to, from}, l.Cost, each.id})
		}
		h.shortcut = h.shortcut || l.Cost*m.speeds.top() < distance(from.Pos, to.Pos)
		return true
	})
	for i, hop := range h.all {
		for end, at := range hop.ends {
			own, other := m.poly(at.poly).island, m.poly(hop.ends[1-end].poly).island
			for _, poly := range m.findAll(nil, at) {
				if m.poly(poly).island == own {
					h.byPoly[end][poly] = append(h.byPoly[end][poly], int32(i))
				}
			}
			if own != other && !slices.Contains(h.byIsland[end][own], other) {
				h.byIsland[end][own] = append(h.byIsland[end][own], other)
			}
		}
	}
	if len(h.all) > 0 {
		m.derived.hops = h
	}
}

// Shortcuts reports whether the agent can take a link that is quicker than the straight line between its ends.
func (m *Mesh) Shortcuts() bool { return m.hops() != nil && m.hops().shortcut }

// realm is an island, with the others that links lead to from there.
type realm struct {
	first  int32
	others map[int32]bool
}

// everywhere holds all islands.
var everywhere = realm{first: noIsland}

func (r realm) has(island int32) bool {
	return r.first == island || r.first == noIsland || r.others != nil && r.others[island]
}

// realmOf follows links from one of their ends. So from the exit, it gives the islands that lead to one.
func (m *Mesh) realmOf(island int32, end int) realm {
	r, h := realm{first: island}, m.hops()
	if h == nil || len(h.byIsland[end][island]) == 0 {
		return r
	}
	r.others = map[int32]bool{}
	for queue := []int32{island}; len(queue) > 0; queue = queue[1:] {
		for _, next := range h.byIsland[end][queue[0]] {
			if !r.has(next) {
				r.others[next] = true
				queue = append(queue, next)
			}
		}
	}
	return r
}
