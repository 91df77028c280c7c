package ecs_test

import (
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
)

// condition is a term with its meaning, over a set of kinds as bits.
type condition struct {
	term  ecs.Term
	holds func(shape int) bool
}

func conditionsOn[T any](w *ecs.World, kind int) []condition {
	has := func(shape int) bool { return shape>>kind&1 == 1 }
	return []condition{
		{ecs.All[T](), has}, {ecs.Read[T](), has}, {ecs.AllID(ecs.IDOf[T](w)), has},
		{ecs.None[T](), func(shape int) bool { return !has(shape) }},
	}
}

func drawCondition(t *rapid.T, plain []condition, depth int) condition {
	if depth == 0 || rapid.Bool().Draw(t, "plain") {
		return plain[rapid.IntRange(0, len(plain)-1).Draw(t, "term")]
	}
	terms, inner := drawConditions(t, plain, depth-1)
	return condition{ecs.Any(terms...), func(shape int) bool {
		return slices.ContainsFunc(inner, func(c condition) bool { return c.holds(shape) })
	}}
}

func drawConditions(t *rapid.T, plain []condition, depth int) (terms []ecs.Term, all []condition) {
	for range rapid.IntRange(0, 3).Draw(t, "terms") {
		c := drawCondition(t, plain, depth)
		terms, all = append(terms, c.term), append(all, c)
	}
	return terms, all
}

func TestTermsMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := ecs.NewWorld(nil)
		terms, conditions := drawConditions(t, slices.Concat(
			conditionsOn[health](w, kindHealth), conditionsOn[label](w, kindLabel),
			conditionsOn[frozen](w, kindFrozen), conditionsOn[team](w, kindTeam)), 2)
		q, want := ecs.NewQuery(w, terms...), map[ecs.Entity]int{}

		// The query is run after each new archetype, so its cache has to keep up.
		for shape := range 1 << kinds {
			var values []any
			for kind, v := range []any{health{}, label{}, frozen{}, ecs.Share(team{})} {
				if shape>>kind&1 == 1 {
					values = append(values, v)
				}
			}
			e := w.Spawn(nil, values...)
			if !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(shape) }) {
				want[e] = 1
			}
			visits := map[ecs.Entity]int{}
			q.Chunks(func(c *ecs.Chunk) { visits[c.Entities()[c.Len()-1]]++ })
			equal(t, "visits", visits, want)
			equal(t, "Count", q.Count(), len(want))
		}
	})
}

func TestOptionalIsNilWhereAbsent(t *testing.T) {
	w := ecs.NewWorld(nil)
	with, without := w.Spawn(nil, position{}, health{5}), w.Spawn(nil, position{})
	w.Spawn(nil, health{6})
	for _, terms := range [][]ecs.Term{{ecs.Optional[health]()}, {ecs.Optional[health](), ecs.Read[health]()}} {
		got := map[ecs.Entity]*health{}
		ecs.NewQuery2[position, health](w, terms...).Each(func(e ecs.Entity, _ *position, h *health) { got[e] = h })
		equal(t, "visits", got, map[ecs.Entity]*health{with: {5}, without: nil})
	}
}

func TestTypedQueriesHandOutEachEntitysOwnComponents(t *testing.T) {
	type (
		a int
		b int
		c int
		d int
	)
	const n = 2500
	w := parallelWorld(t, 3)
	for i := range n {
		w.Spawn(nil, a(0), b(i), c(10*i), d(100*i))
	}
	// Each loop adds to a what it was handed.
	each := func(ch *ecs.Chunk, as []a, more func(i int) int) {
		for i := range ch.Len() {
			as[i] += a(more(i))
		}
	}
	q1, q2, q3, q4 := ecs.NewQuery1[a](w), ecs.NewQuery2[a, b](w), ecs.NewQuery3[a, b, c](w), ecs.NewQuery4[a, b, c, d](w)
	q1.Each(func(e ecs.Entity, x *a) { *x += a(e.Index()) })
	q2.Each(func(_ ecs.Entity, x *a, y *b) { *x += a(*y) })
	q3.Each(func(_ ecs.Entity, x *a, y *b, z *c) { *x += a(*y) + a(*z) })
	q4.Each(func(_ ecs.Entity, x *a, y *b, z *c, u *d) { *x += a(*y) + a(*z) + a(*u) })
	q1.ParallelChunks(func(ch *ecs.Chunk, x []a) {
		each(ch, x, func(i int) int { return int(ch.Entities()[i].Index()) })
	})
	q2.ParallelChunks(func(ch *ecs.Chunk, x []a, y []b) { each(ch, x, func(i int) int { return int(y[i]) }) })
	q3.ParallelChunks(func(ch *ecs.Chunk, x []a, y []b, z []c) {
		each(ch, x, func(i int) int { return int(y[i]) + int(z[i]) })
	})
	q4.ParallelChunks(func(ch *ecs.Chunk, x []a, y []b, z []c, u []d) {
		each(ch, x, func(i int) int { return int(y[i]) + int(z[i]) + int(u[i]) })
	})
	equal(t, "Count", q4.Count(), n)
	q1.Each(func(e ecs.Entity, x *a) { equal(t, "sum", *x, a(2*(1+1+11+111)*e.Index())) })
}

func TestChunkPointerWalksAnyKind(t *testing.T) {
	w := ecs.NewWorld(nil)
	for i := range 3 {
		w.Spawn(nil, health{i}, frozen{}, ecs.Share(team{4}))
	}
	var got []int
	ecs.NewQuery(w).Chunks(func(c *ecs.Chunk) {
		for _, id := range []ecs.ID{ecs.IDOf[health](w), ecs.IDOf[team](w)} {
			first, stride := c.Pointer(id)
			for i := range uintptr(c.Len()) {
				got = append(got, *(*int)(unsafe.Add(first, i*stride)))
			}
		}
		tag, _ := c.Pointer(ecs.IDOf[frozen](w))
		absent, _ := c.Pointer(ecs.IDOf[label](w))
		equal(t, "tag and absent type", []bool{tag != nil, absent != nil}, []bool{true, false})
	})
	equal(t, "values", got, []int{0, 1, 2, 4, 4, 4})
}
