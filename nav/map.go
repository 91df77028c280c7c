package nav

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/dunlin-net/dunlin/nav/internal/plane"
)

// Map is a level whose obstacles come and go, with a mesh for each radius that is asked for.
// It belongs to one goroutine; the meshes that it hands out do not.
type Map struct {
	ground    *ground
	ids       []Obstacle // ascending
	obstacles []Polygon
	points    int
	last      Obstacle
	layers    []*layer
}

// Obstacle identifies an obstacle that was added to a Map. Zero is none.
type Obstacle uint64

// layer is the mesh for one radius.
type layer struct {
	mesh *Mesh
	// stale says that there are changes which neither the mesh nor the job has.
	stale bool
	job   *job
}

// NewMap checks a level and takes what it needs from it. The caller may then change or drop it.
func NewMap(level *Level) (*Map, error) {
	g, err := newGround(level)
	if err != nil {
		return nil, fmt.Errorf("nav: %w", err)
	}
	return &Map{ground: g}, nil
}

// Mesh returns the current mesh for a radius. The first call for each radius builds it
// there and then, so make those while loading, and keep to a few radii.
func (m *Map) Mesh(radius float64) (*Mesh, error) {
	for _, l := range m.layers {
		if l.mesh.radius == radius {
			return l.mesh, nil
		}
	}
	if !(radius >= 0) || math.IsInf(radius, 1) {
		return nil, fmt.Errorf("nav: the radius is %g, but must be finite and not negative", radius)
	}
	mesh, err := m.ground.build(m.obstacles, radius, nil)
	if err != nil {
		return nil, err
	}
	m.layers = append(m.layers, &layer{mesh: mesh})
	return mesh, nil
}

// Add places a copy of an obstacle. The meshes show it once [Map.Update] has caught up.
func (m *Map) Add(shape Polygon) (Obstacle, error) {
	err := shape.check()
	if m.points+len(shape) > maxPoints {
		err = errTooLarge
	}
	if err != nil {
		return 0, fmt.Errorf("nav: the obstacle: %w", err)
	}
	m.last++
	m.ids, m.obstacles = append(m.ids, m.last), append(m.obstacles, slices.Clone(shape))
	m.changed(len(shape))
	return m.last, nil
}

// Remove takes away an obstacle that was added, and reports whether it was there.
func (m *Map) Remove(o Obstacle) bool {
	i, found := slices.BinarySearch(m.ids, o)
	if found {
		m.changed(-len(m.obstacles[i]))
		m.ids, m.obstacles = slices.Delete(m.ids, i, i+1), slices.Delete(m.obstacles, i, i+1)
	}
	return found
}

func (m *Map) changed(points int) {
	m.points += points
	for _, l := range m.layers {
		l.stale = true
	}
}

// Pending reports whether any mesh has yet to show a change.
func (m *Map) Pending() bool {
	return slices.ContainsFunc(m.layers, func(l *layer) bool { return l.stale || l.job != nil })
}

// Update lets the rebuilding of meshes go on for a number of steps, shared among them, and
// reports whether any was replaced. Call it once a tick; math.MaxInt catches up at once.
//
// The work is done on other goroutines, ahead of need if there is a core to spare, but only
// the steps decide which call replaces a mesh, so a run replays exactly. After an error
// the old mesh stays until the next change.
func (m *Map) Update(steps int) (replaced bool, err error) {
	busy := 0
	for _, l := range m.layers {
		if l.stale || l.job != nil {
			busy++
		}
	}
	for _, l := range m.layers {
		for share := (steps-1)/max(busy, 1) + 1; steps > 0 && share > 0 && (l.stale || l.job != nil); {
			if l.job == nil {
				l.job, l.stale = startJob(m.ground, slices.Clone(m.obstacles), l.mesh.radius), false
			}
			used, done := l.job.allow(share)
			if share -= used; !done {
				break
			}
			if l.job.err == nil {
				l.mesh, replaced = l.job.mesh, true
			}
			l.job, err = nil, errors.Join(err, l.job.err)
		}
	}
	return replaced, err
}

// job is a build on its own goroutine. That always runs to the end, so a Map needs no closing.
type job struct {
	allowed int

	mu       sync.Mutex
	progress sync.Cond
	steps    int
	done     bool
	mesh     *Mesh
	err      error
}

func startJob(g *ground, obstacles []Polygon, radius float64) *job {
	j := new(job)
	j.progress.L = &j.mu
	go func() {
		var meter plane.Meter
		meter.Report = func() {
			j.mu.Lock()
			j.steps = meter.Steps
			j.mu.Unlock()
			j.progress.Signal()
			runtime.Gosched() // on one core, the tick comes first
		}
		mesh, err := g.build(obstacles, radius, &meter)
		j.mu.Lock()
		j.steps, j.done, j.mesh, j.err = meter.Steps, true, mesh, err
		j.mu.Unlock()
		j.progress.Signal()
	}()
	return j
}

// allow waits until it is known whether the job ends within some more steps.
func (j *job) allow(steps int) (used int, done bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for !j.done && j.steps-j.allowed <= steps {
		j.progress.Wait()
	}
	used = min(steps, j.steps-j.allowed)
	j.allowed += used
	return used, j.done && j.allowed == j.steps
}
