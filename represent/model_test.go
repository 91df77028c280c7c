package represent_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
)

// model plays a random game against a host that refuses whatever it can.
type model struct {
	*stage
	r         *rand.Rand
	options   represent.Options
	looks     []*represent.Look
	templates []*ecs.Template
	entities  []ecs.Entity
	lookOf    map[ecs.Entity]*represent.Look
	// shownAt is where each entity was shown in the last frame.
	shownAt map[ecs.Entity]geom.Vec3
}

func TestNothingBlinksOrShowsTwiceOrLeaks(t *testing.T) {
	calls := map[string]int{}
	for seed := range uint64(25) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			m := newModel(t, seed)
			for range 300 {
				m.disturb()
				m.frame()
			}
			m.heal()
			for call, n := range m.host.count {
				calls[call] += n
			}
		})
	}
	for _, call := range []string{"spawn", "bind", "full", "light", "disable", "release"} {
		if calls[call] < 300 {
			t.Errorf("the games made only %d calls of %s", calls[call], call)
		}
	}
}

func newModel(t *testing.T, seed uint64) *model {
	r := rand.New(rand.NewPCG(seed, 4))
	o := represent.Options{SpawnBudget: 1 + r.IntN(4), ReleaseBudget: 1 + r.IntN(3), Pool: []int{-1, 1, 5}[r.IntN(3)], Retry: 40 * time.Millisecond}
	m := &model{stage: newStage(t, o), r: r, options: o, lookOf: map[ecs.Entity]*represent.Look{}}
	for i := range 3 {
		template, look := m.define(m.style(i == 0))
		m.templates, m.looks = append(m.templates, template), append(m.looks, look)
	}
	for range 40 {
		m.add()
	}
	failing, unready := r.Float64(), r.Float64()
	m.host.fails = func(string) bool { return r.Float64() < failing }
	m.host.unready = func() bool { return r.Float64() < unready }
	m.host.onCall = func(call string, _ *puppet) {
		if e := m.any(); call == "bind" && r.IntN(20) == 0 {
			m.world.Despawn(e)
		} else if r.IntN(10) == 0 {
			ecs.Set(m.world, e, represent.Data{}) // which moves rows about
		}
	}
	return m
}

func (m *model) any() ecs.Entity  { return m.entities[m.r.IntN(len(m.entities))] }
func (m *model) place() geom.Vec3 { return geom.V(15*m.r.NormFloat64(), 15*m.r.NormFloat64()) }

func (m *model) add() {
	i := m.r.IntN(len(m.looks))
	e := m.world.Spawn(m.templates[i], motion.Drawn{Position: m.place()})
	m.entities, m.lookOf[e] = append(m.entities, e), m.looks[i]
}

// style returns one with a mesh in at least one band.
func (m *model) style(stationary bool) represent.Style {
	s := m.meshes()
	s.Stationary, s.Hysteresis, s.Hold, s.Low.Unseen = stationary, 0, 50*time.Millisecond, 25
	bands := []*represent.Band{&s.High, &s.Medium, &s.Low}
	kept := m.r.IntN(3)
	for i, b := range bands {
		b.Actor, b.Max = []string{"", "a", "a", "b"}[m.r.IntN(4)], m.r.IntN(6)
		b.Light = b.Actor != "" && m.r.IntN(2) == 0
		if i != kept && m.r.IntN(3) > 0 {
			b.Mesh = 0
		}
	}
	return s
}

func (m *model) disturb() {
	for _, e := range m.entities {
		if d := m.drawn(e); d != nil && !m.lookOf[e].Style().Stationary {
			d.Position = d.Position.Add(m.place().Scale(0.03))
		}
	}
	switch e := m.any(); m.r.IntN(60) {
	case 0, 1, 2, 3:
		m.add()
	case 4, 5:
		m.world.Despawn(e)
	case 6:
		ecs.Remove[motion.Drawn](m.world, e)
	case 7, 8:
		ecs.Set(m.world, e, motion.Drawn{Position: m.place()})
		m.Wake()
	case 9, 10:
		viewers := []represent.Viewer{{Position: m.place(), Forward: m.place()}, {Position: m.place()}}
		check(m.SetViewers(viewers[:m.r.IntN(3)]...))
	case 11:
		look := m.lookOf[e]
		check(look.SetStyle(m.style(look.Style().Stationary)))
	case 12, 13:
		edge := m.place()
		m.host.unloaded = func(at geom.Vec3) bool { return at.Sub(edge).Dot(edge) > 0 }
	case 14:
		check(m.SetOrigin(m.place()))
	case 15:
		if m.world.Alive(e) {
			check(m.SwapMesh(e, lod.Level(m.r.IntN(4)), m.mesh("swapped")))
		}
	}
}

func (m *model) band(e ecs.Entity) represent.Band {
	s := m.lookOf[e].Style()
	return []represent.Band{s.High, s.Medium, s.Low, s.Off}[m.tags.Of(e)]
}

func (m *model) fail(format string, args ...any) {
	m.t.Helper()
	m.t.Fatalf("frame %d: %s", m.time.Tick, fmt.Sprintf(format, args...))
}

func (m *model) frame() {
	m.entities = slices.DeleteFunc(m.entities, func(e ecs.Entity) bool { return !m.world.Alive(e) })
	before := maps.Clone(m.host.count)
	var fronts [][]float32
	for _, b := range m.Batches() {
		fronts = append(fronts, slices.Clone(b.Current))
	}
	m.run(1)
	if m.host.count["bind"]-before["bind"] > m.options.SpawnBudget || m.host.count["release"]-before["release"] > m.options.ReleaseBudget {
		m.fail("the calls went from %v to %v, over the budget", before, m.host.count)
	}
	for i, b := range m.Batches() {
		if n := 16 * b.Unchanged; n > 0 && !slices.Equal(b.Current[:n], fronts[i][:n]) {
			m.fail("batch %d has changed where it says that it has not", i)
		}
	}
	m.checkPictures()
	m.checkPoses()
}

func (m *model) checkPictures() {
	type bandOfLook struct {
		*represent.Look
		lod.Level
	}
	shown, counts := m.pictures(), map[bandOfLook]int{}
	for _, e := range m.entities {
		pictures := shown[e]
		if delete(shown, e); !m.world.Alive(e) {
			continue // the host has killed it in this frame
		}
		b, want := m.band(e), 0
		if m.drawn(e) != nil && (b.Actor != "" || b.Mesh != 0) {
			want = 1
		}
		if len(pictures) != want {
			m.fail("%v, in the band %+v, is shown as %q", e, b, pictures)
		}
		if want > 0 && strings.Contains(pictures[0], " ") && (b.Actor == "" || !m.host.Loaded(m.drawn(e).Position)) {
			m.fail("%v may have no actor, but is shown as %q", e, pictures)
		}
		key := bandOfLook{m.lookOf[e], m.tags.Of(e)}
		if counts[key]++; b.Max > 0 && counts[key] > b.Max {
			m.fail("the band %+v is too full", b)
		}
	}
	if len(shown) > 0 {
		m.fail("the dead are shown: %v", shown)
	}
}

func (m *model) checkPoses() {
	shownAt := map[ecs.Entity]geom.Vec3{}
	for _, p := range m.host.alive {
		if m.EntityOf(p) != p.entity {
			m.fail("%+v is said to belong to %v", p, m.EntityOf(p))
		}
		if d := m.drawn(p.entity); p.form != "" && d != nil {
			if shownAt[p.entity] = d.Position; m.ActorOf(p.entity) != p || p.pose.Position != d.Position {
				m.fail("%+v should be at %v, and the actor of its entity, which is %+v", p, d.Position, m.ActorOf(p.entity))
			}
		}
	}
	for _, b := range m.Batches() {
		for i, e := range b.Entities {
			shownAt[e] = m.drawn(e).Position
			was, ok := m.shownAt[e]
			if !ok {
				was = shownAt[e]
			}
			current, previous := translation(b.Current[16*i:]).Add(m.Origin()), translation(b.Previous[16*i:]).Add(m.Origin())
			if current.Sub(shownAt[e]).Len()+previous.Sub(was).Len() > 1e-4 {
				m.fail("%v is drawn at %v after %v, want %v after %v", e, current, previous, shownAt[e], was)
			}
		}
	}
	m.shownAt = shownAt
}

// heal lets the host give what is asked, and then demands that all have it and that nothing is left over.
func (m *model) heal() {
	m.host.unloaded, m.host.fails, m.host.unready, m.host.onCall = nil, nil, nil, nil
	for range 80 {
		m.frame()
	}
	shown, idle := m.pictures(), map[string]int{}
	for _, e := range m.entities {
		b := m.band(e)
		if want := map[bool]string{false: "full ", true: "light "}[b.Light] + b.Actor; b.Actor != "" && m.drawn(e) != nil && shown[e][0] != want {
			m.fail("%v is still shown as %q, want %q", e, shown[e], want)
		}
	}
	for _, p := range m.host.alive {
		if p.form == "" {
			if idle[p.kind]++; !p.entity.IsZero() || idle[p.kind] > m.options.Pool {
				m.fail("%+v is left over", p)
			}
		}
	}
	if m.Close(); len(m.host.alive) > 0 {
		m.fail("%d actors outlive the scene", len(m.host.alive))
	}
	m.frame()
}
