package nav

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Site is where a game thinks of building. It is a plain value.
type Site struct {
	Shape Polygon
	// Height says which storey it is on, if the level has several.
	Height float64
	// Kinds are the kinds of ground that it may stand on. With none, any will do.
	Kinds []string
}

func (g *ground) siteFeature(s Site, id uint32) (*feature, error) {
	f, err := g.newFeature(obstacleRole, id, Area{Shape: s.Shape, Height: s.Height})
	if err != nil {
		return nil, fmt.Errorf("nav: the site: %w", err)
	}
	return f, nil
}

// Fits reports whether all of a site is ground of its kinds, with no wall, obstacle or gate on it. It may touch
// those. Changes count as soon as they are made, so two sites in one tick cannot both take a place.
//
// Fits knows nothing of units. On a level with storeys, it looks at the storey nearest to the site's Height.
func (m *Map) Fits(s Site) (bool, error) {
	g, builder := m.ground, new(body)
	f, err := g.siteFeature(s, 0)
	if err != nil {
		return false, err
	}
	if len(s.Kinds) > 0 {
		builder.speeds = make([]float64, len(g.kinds))
	}
	for _, name := range s.Kinds {
		kind, err := g.kinds.find(name)
		if err != nil {
			return false, fmt.Errorf("nav: the site: %w", err)
		}
		builder.speeds[kind] = 1
	}
	if slices.ContainsFunc(s.Shape, func(p geom.Vec2) bool { return !g.box.Holds(p) }) {
		return false, nil
	}
	if areaOf(f.hole)*g.unit*g.unit <= 128*g.slack*f.box.Size() || len(f.hole) == 0 {
		return false, errors.New("nav: the site has no area")
	}
	d := g.draft(builder, m.wanted, nil)
	around, err := d.meshIn(f.box.Grow(2 * builder.reach(&g.lattice)))
	if err != nil {
		return false, fmt.Errorf("nav: the site: %w", err)
	}
	return around.clears(f), nil
}

// clears reports whether a feature is on the mesh, and no wall or gate reaches into it.
func (m *Mesh) clears(f *feature) bool {
	// A gate is a little larger than its shape.
	tolerance := 128 * m.slack / m.unit
	on := false
	for id := range m.live() {
		p := m.poly(id)
		if areaOf(m.within(id, f.cover[p.sheet], -tolerance)) <= tolerance*tolerance {
			continue
		}
		if on = true; len(p.zone.gates) > 0 {
			return false
		}
		for _, e := range p.edges {
			if e.twin < 0 && enters(f.hole, m.toUnits(e.at), m.toUnits(m.edge(e.next).at), tolerance) {
				return false
			}
		}
	}
	return on
}

// areaOf returns how much a hole encloses.
func areaOf(hole plane.Region) (area float64) {
	for _, ring := range hole {
		for i := 2; i < len(ring); i++ {
			area += plane.Orient(ring[0], ring[i-1], ring[i]) / 2
		}
	}
	return math.Abs(area)
}

// enters reports whether the line from a to b goes deeper into a hole than a tolerance.
func enters(hole plane.Region, a, b geom.Vec2, tolerance float64) bool {
	stops := []float64{0, 1}
	for _, s := range hole.Segments() {
		if before, after := plane.Orient(s.A, s.B, a), plane.Orient(s.A, s.B, b); before*after < 0 {
			stops = append(stops, before/(before-after))
		}
	}
	slices.Sort(stops)
	for i, stop := range stops[1:] {
		if middle := a.Lerp(b, (stops[i]+stop)/2); hole.Winding(middle) != 0 && hole.Gap(middle, middle) > tolerance {
			return true
		}
	}
	return false
}

// Preview returns the mesh that an agent would have after all changes so far, with an obstacle on each of some sites. The map stays as it is.
func (m *Map) Preview(a Agent, sites ...Site) (*Mesh, error) {
	mesh, err := m.MeshFor(a)
	if err != nil {
		return nil, err
	}
	t, _ := teamOf(a.Team)
	return mesh.trial(m.knownTo(t).pending, sites)
}

// Cuts reports whether an agent can get from one place to another, but could not with an obstacle on a site.
// A place that is off its mesh, such as the middle of a building, stands for the nearest ground.
func (m *Map) Cuts(a Agent, s Site, from, to geom.Vec3) (bool, error) {
	before, err := m.Preview(a)
	if err != nil {
		return false, err
	}
	after, err := before.With(s)
	if err != nil {
		return false, err
	}
	return before.joins(from, to) && !after.joins(from, to), nil
}

func (m *Mesh) joins(from, to geom.Vec3) bool {
	start, startOn := m.Escape(At(from))
	goal, goalOn := m.Escape(At(to))
	return startOn && goalOn && m.Reaches(start, goal)
}

// With returns the mesh with an obstacle on each of some sites, for the cost of such changes. No Map knows of them.
func (m *Mesh) With(sites ...Site) (*Mesh, error) { return m.trial(nil, sites) }

func (m *Mesh) trial(steps []step, sites []Site) (*Mesh, error) {
	steps = slices.Clone(steps)
	for i, s := range sites {
		// These ids count down from the top, where those of a Map do not get in any real game.
		f, err := m.ground.siteFeature(s, math.MaxUint32-uint32(m.history.count+i))
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{comes: f})
	}
	if len(steps) == 0 {
		return m, nil
	}
	fork := *m
	fork.history.entries = slices.Clip(m.history.entries)
	views := []*Mesh{&fork}
	for len(steps) > 0 {
		n, shown := together(steps, m.reach()), views[0].changes
		for _, s := range steps[:n] {
			shown = shown.after(s)
		}
		var err error
		if views, err = advance(views, steps[:n], shown, nil); err != nil {
			return nil, fmt.Errorf("nav: %w", err)
		}
		steps = steps[n:]
	}
	return views[0], nil
}
