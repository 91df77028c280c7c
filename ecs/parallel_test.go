package ecs_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/dunlin-net/dunlin/ecs"
)

// battle is a small game that makes every kind of change from parallel code.
type battle struct {
	*ecs.Schedule
	world  *ecs.World
	deaths uint32 // a hash of their order
}

func newBattle(t *testing.T, w *ecs.World) *battle {
	b := &battle{Schedule: ecs.NewSchedule(w, ecs.Server), world: w}
	unit := define(t, w, "unit", position{}, velocity{1, 2}, health{8}, ecs.Share(team{}))
	w.SpawnBatch(unit, 5000, func(i int, e ecs.Entity) { ecs.Set(w, e, health{1 + i%8}) })
	leader := w.Spawn(nil, label{})
	ecs.OnRemove(w, func(e ecs.Entity, _ *health) { b.deaths = 31*b.deaths + e.Index() })

	moving := ecs.NewQuery2[position, velocity](w, ecs.Read[velocity](), ecs.None[frozen]())
	move := func(_ *ecs.Chunk, ps []position, vs []velocity) { integrate(ps, vs) }
	ageing := ecs.NewQuery1[health](w)
	steering, healths := ecs.NewQuery1[velocity](w), ecs.NewAccess[health](w)
	steer := func(c *ecs.Chunk, vs []velocity) {
		for i, e := range c.Entities() {
			vs[i].X = float64(healths.Get(e).HP + ecs.ChunkShared[team](c).N)
		}
	}
	living := ecs.NewQuery1[health](w, ecs.Read[health]())
	reap := func(c *ecs.Chunk, hs []health) {
		for i, e := range c.Entities() {
			switch commands := c.Commands(); hs[i].HP {
			case 0:
				commands.Despawn(e)
				commands.Spawn(unit)
				ecs.DeferSet(commands, leader, position{X: float64(e.Index())}) // the last chunk has to win
			case 2:
				ecs.DeferRemove[frozen](commands, e)
			case 4:
				ecs.DeferSet(commands, e, frozen{})
			case 6:
				if err := ecs.DeferSetShared(commands, e, team{int(e.Index() % 3)}); err != nil {
					t.Error(err)
				}
			}
		}
	}
	for _, s := range []ecs.System{
		{Name: "move", Uses: []ecs.Use{moving}, Run: func(ecs.Time) { moving.ParallelChunks(move) }},
		{Name: "age", Uses: []ecs.Use{ageing}, Run: func(ecs.Time) { ageing.Each(func(_ ecs.Entity, h *health) { h.HP-- }) }},
		{Name: "steer", Uses: []ecs.Use{steering, ecs.Read[health]()}, Run: func(ecs.Time) { steering.ParallelChunks(steer) }},
		{Name: "reap", Uses: []ecs.Use{living, ecs.NewCommands(w)}, Run: func(ecs.Time) { living.ParallelChunks(reap) }},
	} {
		ok(t, b.Add(s))
	}
	return b
}

// outcome plays some ticks and lists every row, in storage order.
func (b *battle) outcome() []string {
	for range 20 {
		b.Run(ecs.Time{})
	}
	w, rows := b.world, []string{fmt.Sprint(b.deaths)}
	ecs.NewQuery1[position](w).Each(func(e ecs.Entity, p *position) {
		rows = append(rows, fmt.Sprint(e, p, ecs.Get[health](w, e), ecs.Shared[team](w, e), ecs.Has[frozen](w, e)))
	})
	return rows
}

func TestParallelResultEqualsOneThread(t *testing.T) {
	want := newBattle(t, ecs.NewWorld(nil)).outcome()
	equal(t, "rows", len(want), 5002)
	for _, workers := range []int{2, 3, 8} {
		got := newBattle(t, parallelWorld(t, workers)).outcome()
		equal(t, "rows", len(got), len(want))
		for i := range want {
			equal(t, fmt.Sprint("with ", workers, " workers"), got[i], want[i])
		}
	}
}

func TestCommandsAreCarriedOutInChunkOrder(t *testing.T) {
	w := parallelWorld(t, 4)
	_, want := movers(t, w, 5000)
	var got []ecs.Entity
	ecs.OnRemove(w, func(e ecs.Entity, _ *position) { got = append(got, e) })
	ecs.NewQuery(w).ParallelChunks(func(c *ecs.Chunk) { c.Commands().Despawn(c.Entities()...) })
	equal(t, "in order", slices.Equal(got, want), true)
}

func TestWarmTickAllocatesNothing(t *testing.T) {
	for _, workers := range []int{1, 4} {
		b := newBattle(t, parallelWorld(t, workers))
		b.outcome()
		equal(t, "allocations", testing.AllocsPerRun(16, func() { b.Run(ecs.Time{}) }), 0)
	}
}

func TestWarmChangesAllocateNothing(t *testing.T) {
	w := ecs.NewWorld(nil)
	unit, es := movers(t, w, 3000)
	q := ecs.NewQuery1[position](w)
	keep := func(i int, e ecs.Entity) { es[i] = e }
	equal(t, "allocations", testing.AllocsPerRun(5, func() {
		w.Despawn(es...)
		w.SpawnBatch(unit, len(es), keep)
		w.Despawn(w.Spawn(unit))
		q.Each(func(e ecs.Entity, _ *position) { ecs.Set(w, e, label{"text"}) })
		q.Each(func(e ecs.Entity, _ *position) { ecs.Remove[label](w, e) })
		ecs.Get[position](w, es[0]).X++
		ok(t, ecs.SetShared(w, es[0], team{1000}))
	}), 0)
}

// started counts the calls that begin while none is let return.
func started(t *testing.T, run func(w *ecs.World, call func())) int {
	var atOnce int
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int32
		w, gate := parallelWorld(t, 3), make(chan struct{})
		go run(w, func() { begun.Add(1); <-gate })
		synctest.Wait()
		atOnce = int(begun.Load())
		close(gate)
		synctest.Wait()
	})
	return atOnce
}

func TestChunksRunSideBySide(t *testing.T) {
	equal(t, "chunks at once", started(t, func(w *ecs.World, call func()) {
		w.SpawnBatch(nil, 5000, nil)
		var scratch [3]int // a worker number given out twice is a data race
		ecs.NewQuery(w).ParallelChunks(func(c *ecs.Chunk) { scratch[c.Worker()]++; call() })
	}), 3)
}

func TestOnlySystemsWithoutConflictRunSideBySide(t *testing.T) {
	uses := func(w *ecs.World, names string) (uses []ecs.Use) {
		for _, name := range list(names) {
			uses = append(uses, map[string]ecs.Use{
				"reader":   ecs.NewQuery1[health](w, ecs.Read[health]()),
				"writer":   ecs.NewQuery1[health](w),
				"optional": ecs.NewQuery(w, ecs.Optional[health]()),
				"any":      ecs.NewQuery(w, ecs.Any(ecs.All[health]())),
				"none":     ecs.NewQuery1[label](w, ecs.None[health]()),
				"tagged":   ecs.NewQuery(w, ecs.All[frozen]()),
				"access":   ecs.NewAccess[health](w),
				"read":     ecs.Read[health](),
				"write":    ecs.Write[health](),
				"commands": ecs.NewCommands(w),
			}[name])
		}
		return uses
	}
	for _, c := range []struct {
		first, second, after string
		atOnce               int
	}{
		{"reader", "reader read", "", 2}, {"writer", "none", "", 2}, {"tagged", "tagged", "", 2}, {"read", "commands", "", 2},
		{"writer", "reader", "", 1}, {"reader", "writer", "", 1}, {"write", "write", "", 1}, {"access", "read", "", 1},
		{"optional", "read", "", 1}, {"any", "read", "", 1}, {"commands", "read", "", 1},
		{"", "read", "", 1}, {"read", "", "", 1}, {"read", "read", "first", 1}, {"reader", "the same", "", 1},
	} {
		equal(t, fmt.Sprint(c), started(t, func(w *ecs.World, call func()) {
			first := ecs.System{Name: "first", Uses: uses(w, c.first), Run: func(ecs.Time) { call() }}
			second := ecs.System{Name: "second", Uses: uses(w, c.second), After: list(c.after), Run: first.Run}
			if c.second == "the same" {
				second.Uses = first.Uses
			}
			if s := ecs.NewSchedule(w, ecs.Both); s.Add(first) == nil && s.Add(second) == nil {
				s.Run(ecs.Time{})
			}
		}), c.atOnce)
	}
}

func TestMisuseInParallelCodePanicsOnAnyNumberOfWorkers(t *testing.T) {
	for _, workers := range []int{1, 4} {
		w := parallelWorld(t, workers)
		_, es := movers(t, w, 3000)
		q, unlisted, s := ecs.NewQuery(w), ecs.NewQuery(w), ecs.NewSchedule(w, ecs.Both)
		var misuse func(c *ecs.Chunk)
		ok(t, s.Add(ecs.System{Name: "s", Uses: []ecs.Use{q}, Run: func(ecs.Time) { q.ParallelChunks(misuse) }}))
		for cause, do := range map[string]func(){
			"Spawn on":               func() { w.Spawn(nil) },
			"SpawnBatch on":          func() { w.SpawnBatch(nil, 1, nil) },
			"Despawn on":             func() { w.Despawn(es[0]) },
			"Set of a new component": func() { ecs.Set(w, es[0], health{}) },
			"Remove on":              func() { ecs.Remove[position](w, es[0]) },
			"SetShared on":           func() { _ = ecs.SetShared(w, es[0], team{}) },
			"adding an observer":     func() { ecs.OnAdd(w, func(ecs.Entity, *health) {}) },
			"the outer chunk's":      func() { q.Chunks(func(inner *ecs.Chunk) { inner.Commands() }) },
		} {
			misuse = func(*ecs.Chunk) { do() }
			mentions(t, panicOf(func() { q.ParallelChunks(misuse) }), cause)
			mentions(t, panicOf(func() { s.Run(ecs.Time{}) }), cause)
		}
		misuse = func(*ecs.Chunk) { unlisted.Chunks(func(*ecs.Chunk) {}) }
		mentions(t, panicOf(func() { s.Run(ecs.Time{}) }), "does not list")
		misuse = func(c *ecs.Chunk) { c.Commands() }
		mentions(t, panicOf(func() { s.Run(ecs.Time{}) }), "lists no Commands")

		w.Despawn(es[0])
		equal(t, "Len afterwards", w.Len(), len(es)-1)
	}
}

func TestNestedAndConcurrentRunsDoEachItemOnce(t *testing.T) {
	pool := ecs.NewWorkers(3)
	var done [4][20][20]int
	var callers sync.WaitGroup
	for caller := range done {
		if caller == len(done)-1 {
			callers.Wait()
			pool.Close()
		}
		callers.Go(func() { pool.Run(20, func(_, i int) { pool.Run(20, func(_, j int) { done[caller][i][j]++ }) }) })
	}
	callers.Wait()
	for i := range 4 * 20 * 20 {
		equal(t, "calls", done[i/400][i/20%20][i%20], 1)
	}
}

func TestWorkersFailureReachesTheCaller(t *testing.T) {
	pool := parallelWorld(t, 2).Workers()
	failWith := func(fail func()) any {
		var both sync.WaitGroup // keeps the caller from taking both items
		both.Add(2)
		return panicOf(func() {
			pool.Run(2, func(worker, _ int) {
				both.Done()
				both.Wait()
				if worker != 0 {
					fail()
				}
			})
		})
	}
	mentions(t, failWith(runtime.Goexit), "Goexit")
	equal(t, "panic", failWith(func() { panic(errNegativeTeam) }), any(errNegativeTeam))
	equal(t, "a later run", failWith(func() {}), nil)
}
