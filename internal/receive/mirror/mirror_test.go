package mirror

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

func (r *rig) kinds() (kinds []NoticeKind) {
	for _, n := range r.Notices {
		kinds = append(kinds, n.Kind)
	}
	return kinds
}

func (r *rig) x(id uint32) float64 {
	r.draw()
	return get[motion.Position](r, id).X
}

func TestEntitiesEnterFromTheirTemplate(t *testing.T) {
	r := newRig(t, format)
	equal(t, []*cargo{get[cargo](r, 1), get[cargo](r, 2)}, []*cargo{{3, "tea", 50}, {3, "tea", 0}})
	equal(t, []bool{get[flying](r, 1) != nil, get[flying](r, 2) != nil}, []bool{true, false})
	equal(t, []any{r.x(2), r.NetID(r.Entity(2)), r.Template(r.Entity(2)), r.Complete}, []any{20.0, uint32(2), "ship", true})
}

func TestClientWithoutTheSchemaGetsPoses(t *testing.T) {
	r := newRig(t, posesOnly)
	r.take(entry(1, patch(cargoPart, 2, cargo{Label: "ore"})), fire(1, shot{}), shift(2, 1))
	equal(t, []any{r.x(2), get[cargo](r, 1)}, []any{21.0, (*cargo)(nil)})
}

func TestPartsComeAndGo(t *testing.T) {
	r := newRig(t, format)
	for _, c := range []struct {
		entry bits
		want  *cargo
	}{
		{patch(cargoPart, 2, cargo{Kind: 9, Label: "ore"}), &cargo{3, "ore", 50}},
		{op(orePart, wire.Conceal), &cargo{3, "ore", 0}},
		{set(orePart, cargo{Ore: 5}), &cargo{3, "ore", 5}},
		{op(cargoPart, wire.Drop), &cargo{Ore: 5}},
		{op(orePart, wire.Drop), nil},
		{set(orePart, cargo{Ore: 6}), &cargo{Ore: 6}},
	} {
		r.take(entry(1, c.entry), entry(2, op(orePart, wire.Conceal)))
		equal(t, get[cargo](r, 1), c.want)
		equal(t, r.kinds(), []NoticeKind{Changed})
		r.draw()
	}
}

func TestReferencesFollowEntersAndLeaves(t *testing.T) {
	r := newRig(t, format)
	check := func() {
		t.Helper()
		equal(t, *get[escort](r, 1), escort{r.Entity(2), []ecs.Entity{r.Entity(1), r.Entity(2), r.Entity(3)}})
	}
	check()
	equal(t, *ecs.Shared[hull](r.world, r.Entity(2)), hull{7, r.Entity(1)})
	r.take(leave(2, wire.OutOfView), enter(3, nowhere, set(hullPart, hull{1, ref[2]})))
	check()
	r.take(enter(2, restAt(0)), leave(2, wire.Hidden), enter(2, restAt(5)))
	check()
	equal(t, *ecs.Shared[hull](r.world, r.Entity(3)), hull{1, r.Entity(2)})
	equal(t, []any{r.x(2), r.world.Len(), get[motion.Position](r, 3) == nil}, []any{5.0, 3, true})
}

func TestEventKnowsThoseThatJustLeft(t *testing.T) {
	r := newRig(t, format)
	victim := r.Entity(2)
	r.take(leave(2, wire.Destroyed), fire(2, shot{ref[2], 40}))
	var got shot
	n := &r.Notices[1]
	equal(t, r.ReadEvent(n, unsafe.Pointer(&got)), nil)
	equal(t, []any{n.Entity, got, r.world.Alive(victim)}, []any{victim, shot{victim, 40}, true})
	r.draw()
	equal(t, r.world.Alive(victim), false)
}

func TestOnlyASnapIsDrawnAtOnce(t *testing.T) {
	r := newRig(t, format)
	r.take(relocate(1, 1, restAt(11)), relocate(2, 0, restAt(21)))
	r.draw()
	equal(t, []float64{get[motion.Drawn](r, 1).Position.X, get[motion.Drawn](r, 2).Position.X}, []float64{11, 20})
}

func TestPreviewsAreDrawnButNotKept(t *testing.T) {
	r := newRig(t, format)
	early := frame(3, shift(1, 2), shift(7, 1))
	r.Preview(early, 0)
	r.Preview(early, 0)
	equal(t, r.x(1), 12)
	r.take(shift(1, 1), enter(7, restAt(0)))
	equal(t, r.x(1), 13)
	equal(t, r.Apply(early, 0), nil)
	equal(t, []float64{r.x(1), r.x(7)}, []float64{13, 1})

	r.Preview(frame(4, shift(1, 5)), 0)
	equal(t, r.x(1), 18)
	r.take() // tick 4 turns out to say nothing of it
	equal(t, []any{r.x(1), len(r.previewed)}, []any{13.0, 0})

	for _, tick := range []int64{4, 5 + format.Ticks(wire.PreviewSpan)} {
		r.Preview(frame(tick, shift(1, 5)), 0)
		equal(t, []any{r.x(1), r.Newest}, []any{13.0, int64(4)})
	}
}

func TestHostileFrames(t *testing.T) {
	tea := set(cargoPart, cargo{})
	for want, hostile := range map[string][]byte{
		"tick goes backwards":         frame(0),
		"tick out of range":           frame(format.LastTick() + 1),
		"no entity has the handle 15": frame(2, shift(5, 1)),
		"leg out of range":            frame(2, shift(1, 1<<40)),
		"as 1, which is not a free":   frame(2, enter(1, nowhere)),
		"as 0, which is not a free":   frame(2, enter(0, nowhere)),
		"unknown template":            frame(2, record{wire.Enters, 3, []bits{as(3), raw(2, 3), nowhere, raw(0, 1)}}),
		"ends too soon":               frame(2, leave(1, 3)),
		"template 0 is defined":       frame(2, define(0, "raft")),
		"already defined":             frame(2, define(1, "ship")),
		"past the limit":              frame(2, define(wire.MaxTemplates, "raft")),
		"template 1 must only":        frame(2, define(1, "raft", tea, tea)),
		"template 2 must only":        frame(2, define(2, "raft", set(orePart, cargo{}))),
		"template 3 must only":        frame(2, define(3, "raft", op(cargoPart, wire.Drop))),
		"unlucky":                     frame(2, entry(1, set(hullPart, hull{Armour: 13}))),
		"no operation 0 on part 7":    frame(2, enter(3, nowhere, op(7, wire.Set))),
		"no event with the number":    frame(2, record{wire.Events, 0, []bits{raw(1, 4)}}),
		"cargo.Kind: input ends":      frame(2, entry(1, op(cargoPart, wire.Set))),
		"without a position":          frame(2, relocate(1, 0, nowhere), shift(1, 1)),
	} {
		r := newRig(t, format)
		if err := r.Apply(hostile, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
		if len(r.Notices) > 0 {
			t.Errorf("%s: the game would hear of %+v", want, r.Notices)
		}
	}
}

func TestEntitiesAndNoticesAreBounded(t *testing.T) {
	for _, flood := range []func(id uint32) record{
		func(id uint32) record { return enter(id, nowhere) },
		func(uint32) record { return fire(0, shot{}) },
	} {
		r := newRig(t, format)
		r.maxCount = 10
		var err error
		for id := uint32(3); err == nil && id < 20; id++ {
			if err = r.Apply(frame(2, flood(id)), 0); r.Entity(id) != (ecs.Entity{}) {
				r.Sweep(0)
			}
		}
		if err == nil || !strings.Contains(err.Error(), "more than 10") {
			t.Errorf("got the error %v with %d entities and %d notices", err, len(r.byID), len(r.Notices))
		}
	}
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	r := newRig(t, format)
	steady := frame(2, shift(1, 1), leave(2, wire.OutOfView), enter(2, restAt(1), set(orePart, cargo{Ore: 1})),
		entry(1, patch(cargoPart, 1, cargo{Kind: 1})), fire(1, shot{}))
	equal(t, testing.AllocsPerRun(100, func() {
		if r.Apply(steady, 0) != nil || r.Relink() != nil {
			t.Fail()
		}
		r.draw()
	}), 0)
}
