package ecs_test

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
)

// The model has one type of each kind: plain data, data with pointers, a tag and a shared value.
const (
	kindHealth = iota
	kindLabel
	kindFrozen
	kindTeam
	kinds
)

// state is what one entity holds. Values of absent kinds, and of the tag, are 0.
type state struct {
	has   [kinds]bool
	value [kinds]int
}

func (s state) with(kind, value int) state {
	if kind == kindFrozen {
		value = 0
	}
	s.has[kind], s.value[kind] = true, value
	return s
}

func labelOf(n int) label { return label{string(make([]byte, n))} }

func stateOf(h *health, l *label, isFrozen bool, t *team) (s state) {
	if h != nil {
		s = s.with(kindHealth, h.HP)
	}
	if l != nil {
		s = s.with(kindLabel, len(l.Text))
	}
	if isFrozen {
		s = s.with(kindFrozen, 0)
	}
	if t != nil {
		s = s.with(kindTeam, t.N)
	}
	return s
}

// machine makes each change to a world and to a map. The map never defers, so
// deferred changes have to end where immediate ones would.
type machine struct {
	world *ecs.World
	all   *ecs.Query
	unit  *ecs.Template
	ids   [kinds]ecs.ID

	model           map[ecs.Entity]state
	known           []ecs.Entity // dead ones too
	seen            map[ecs.Entity]bool
	observed, wants [kinds]tally
}

// tally counts events, and sums their entities so that a wrong one shows.
type tally struct{ adds, removes, indexes int }

func (y *tally) note(e ecs.Entity, added bool) {
	if added {
		y.adds++
	} else {
		y.removes++
	}
	y.indexes += int(e.Index())
}

var unitState = state{}.with(kindHealth, 9).with(kindLabel, 2).with(kindTeam, 1)

func newMachine(t *rapid.T, workers *ecs.Workers) *machine {
	w := ecs.NewWorld(&ecs.Options{Workers: workers})
	m := &machine{world: w, all: ecs.NewQuery(w), model: map[ecs.Entity]state{}, seen: map[ecs.Entity]bool{}}
	m.unit = define(t, w, "unit", health{9}, labelOf(2), ecs.Share(team{1}))
	watch[health](t, m, kindHealth)
	watch[label](t, m, kindLabel)
	watch[frozen](t, m, kindFrozen)
	watch[team](t, m, kindTeam)
	m.spawn(t, nil)
	return m
}

func watch[T any](t *rapid.T, m *machine, kind int) {
	m.ids[kind] = ecs.IDOf[T](m.world)
	observer := func(added bool) func(ecs.Entity, *T) {
		return func(e ecs.Entity, v *T) {
			if v == nil || v != (*T)(m.world.Pointer(e, m.ids[kind])) {
				t.Fatalf("an observer got a %T that is not %v's", v, e)
			}
			m.observed[kind].note(e, added)
		}
	}
	ecs.OnAdd(m.world, observer(true))
	ecs.OnRemove(m.world, observer(false))
}

// become changes the model, and notes what observers are due.
func (m *machine) become(e ecs.Entity, to state) {
	for kind, had := range m.model[e].has {
		if had != to.has[kind] {
			m.wants[kind].note(e, !had)
		}
	}
	m.model[e] = to
}

func (m *machine) born(t *rapid.T, e ecs.Entity, s state) {
	if e.IsZero() || m.seen[e] {
		t.Fatalf("the id %v is not new", e)
	}
	m.seen[e], m.known = true, append(m.known, e)
	m.become(e, s)
}

// pick favours the first and the latest entities, so that changes pile up on a few.
func (m *machine) pick(t *rapid.T) (e ecs.Entity, s state, alive bool) {
	i := rapid.IntRange(-len(m.known), len(m.known)-1).Draw(t, "entity")
	e = m.known[(i+len(m.known))%len(m.known)]
	s, alive = m.model[e]
	return e, s, alive
}

func drawKind(t *rapid.T) int  { return rapid.IntRange(0, kinds-1).Draw(t, "kind") }
func drawValue(t *rapid.T) int { return rapid.IntRange(0, 3).Draw(t, "value") }

// The changes go through c, or straight to the world if that is nil.

func (m *machine) spawn(t *rapid.T, c *ecs.Commands) {
	if c != nil {
		m.batch(t, c)
		return
	}
	var template *ecs.Template
	var s state
	if rapid.Bool().Draw(t, "template") {
		template, s = m.unit, unitState
	}
	var values []any
	for range drawValue(t) {
		kind, n := drawKind(t), drawValue(t)
		values = append(values, []any{health{n}, labelOf(n), frozen{}, ecs.Share(team{n})}[kind])
		s = s.with(kind, n)
	}
	m.born(t, m.world.Spawn(template, values...), s)
}

func (m *machine) batch(t *rapid.T, c *ecs.Commands) {
	n := drawValue(t)
	if len(m.known) < 1000 && rapid.IntRange(0, 199).Draw(t, "large") == 7 {
		n += 1022 // the edge of a chunk
	}
	spawn := m.world.SpawnBatch
	if c != nil {
		spawn = c.SpawnBatch
	}
	spawn(m.unit, n, func(i int, e ecs.Entity) {
		ecs.Set(m.world, e, health{i})
		m.born(t, e, unitState.with(kindHealth, i))
	})
}

func (m *machine) despawn(t *rapid.T, c *ecs.Commands) {
	var es []ecs.Entity
	for range drawValue(t) {
		e, _, _ := m.pick(t)
		es = append(es, e)
		m.become(e, state{})
		delete(m.model, e)
	}
	if c != nil {
		c.Despawn(es...)
	} else {
		m.world.Despawn(es...)
	}
}

func set[T any](w *ecs.World, c *ecs.Commands, e ecs.Entity, v T) {
	if c != nil {
		ecs.DeferSet(c, e, v)
	} else {
		ecs.Set(w, e, v)
	}
}

func (m *machine) set(t *rapid.T, c *ecs.Commands) {
	e, s, alive := m.pick(t)
	kind, n := drawKind(t), drawValue(t)
	switch {
	case kind == kindTeam && c != nil:
		ok(t, ecs.DeferSetShared(c, e, team{n}))
	case kind == kindTeam:
		ok(t, ecs.SetShared(m.world, e, team{n}))
	case n == 0 && c == nil:
		m.world.AddID(e, m.ids[kind])
		n = s.value[kind]
	case kind == kindHealth:
		set(m.world, c, e, health{n})
	case kind == kindLabel:
		set(m.world, c, e, labelOf(n))
	default:
		set(m.world, c, e, frozen{})
	}
	if alive {
		m.become(e, s.with(kind, n))
	}
}

func (m *machine) remove(t *rapid.T, c *ecs.Commands) {
	e, s, alive := m.pick(t)
	kind := drawKind(t)
	switch {
	case c != nil:
		[]func(*ecs.Commands, ecs.Entity){
			ecs.DeferRemove[health], ecs.DeferRemove[label], ecs.DeferRemove[frozen], ecs.DeferRemove[team],
		}[kind](c, e)
	case kind == kindHealth:
		ecs.Remove[health](m.world, e)
	default:
		m.world.RemoveID(e, m.ids[kind])
	}
	if alive {
		s.has[kind], s.value[kind] = false, 0
		m.become(e, s)
	}
}

func (m *machine) change(t *rapid.T, c *ecs.Commands) {
	changes := []func(*rapid.T, *ecs.Commands){m.set, m.remove, m.set, m.spawn, m.batch, m.despawn}
	changes[rapid.IntRange(0, len(changes)-1).Draw(t, "change")](t, c)
}

func (m *machine) changes(t *rapid.T, c *ecs.Commands) {
	for range rapid.IntRange(1, 12).Draw(t, "changes") {
		m.change(t, c)
	}
}

// inLoop makes changes in the first chunk. The loop still has to visit exactly
// the entities that it began with.
func (m *machine) inLoop(t *rapid.T) {
	before, visited := maps.Clone(m.model), 0
	recorded := rapid.Bool().Draw(t, "through commands")
	m.all.Chunks(func(c *ecs.Chunk) {
		switch {
		case visited > 0:
		case recorded:
			m.changes(t, c.Commands())
		default:
			m.changes(t, nil)
		}
		visited++
		for _, e := range c.Entities() {
			if was, found := before[e]; !found || m.read(e).has != was.has {
				t.Fatalf("%v appeared or changed shape inside the loop", e)
			}
			delete(before, e)
		}
	})
	equal(t, "entities that the loop missed", len(before), 0)
}

func (m *machine) inSystem(t *rapid.T) {
	c, s := ecs.NewCommands(m.world), ecs.NewSchedule(m.world, ecs.Both)
	ok(t, s.Add(ecs.System{Name: "change", Uses: []ecs.Use{c}, Run: func(ecs.Time) { m.changes(t, c) }}))
	s.Run(ecs.Time{})
}

// inParallel gives every healthy entity a new team, which may free the old ones.
func (m *machine) inParallel(t *rapid.T) {
	shift := rapid.IntRange(0, 1<<20).Draw(t, "shift")
	ecs.NewQuery1[health](m.world).ParallelChunks(func(c *ecs.Chunk, hs []health) {
		for i, e := range c.Entities() {
			if err := ecs.DeferSetShared(c.Commands(), e, team{shift + hs[i].HP}); err != nil {
				panic(err)
			}
		}
	})
	for e, s := range m.model {
		if s.has[kindHealth] {
			m.become(e, s.with(kindTeam, shift+s.value[kindHealth]))
		}
	}
}

func (m *machine) read(e ecs.Entity) state {
	w := m.world
	return stateOf(ecs.Get[health](w, e), ecs.Get[label](w, e), ecs.Has[frozen](w, e), ecs.Shared[team](w, e))
}

func (m *machine) check(t *rapid.T) {
	equal(t, "Len", m.world.Len(), len(m.model))
	equal(t, "Count", m.all.Count(), len(m.model))
	equal(t, "observed", m.observed, m.wants)
	for _, e := range m.known {
		if want, alive := m.model[e]; m.world.Alive(e) != alive || m.read(e) != want {
			t.Fatalf("%v: alive %v with %v, want %v with %v", e, m.world.Alive(e), m.read(e), alive, want)
		}
	}
	m.all.Chunks(func(c *ecs.Chunk) {
		hs, ls := ecs.Column[health](c), ecs.Column[label](c)
		for i, e := range c.Entities() {
			got := stateOf(at(hs, i), at(ls, i), ecs.ChunkHas[frozen](c), ecs.ChunkShared[team](c))
			if want, alive := m.model[e]; !alive || got != want {
				t.Fatalf("%v: its chunk holds %v, want %v", e, got, want)
			}
		}
	})
}

func at[T any](column []T, i int) *T {
	if column == nil {
		return nil
	}
	return &column[i]
}

func TestWorldMatchesModel(t *testing.T) {
	workers := parallelWorld(t, 3).Workers()
	rapid.Check(t, func(t *rapid.T) {
		m := newMachine(t, workers)
		t.Repeat(map[string]func(*rapid.T){
			"":            m.check,
			"at once":     func(t *rapid.T) { m.change(t, nil) },
			"in a loop":   m.inLoop,
			"in a system": m.inSystem,
			"in parallel": m.inParallel,
		})
	})
}
