package ecs

// typed is what the typed queries have in common.
type typed struct {
	query   *Query
	columns []*component // of the type parameters
	adapter func(c *Chunk, body any)
}

func newTyped(w *World, terms []Term, params ...Term) typed {
	q := typed{query: NewQuery(w, append(params, terms...)...)}
	for _, p := range params {
		c := w.component(p.typ)
		must(c.claim(perEntity))
		q.columns = append(q.columns, c)
	}
	return q
}

// Count returns the number of matching entities.
func (q *typed) Count() int { return q.query.Count() }

// Query1 is a [Query] that hands out one component. It is as safe to share as a Query.
type Query1[A any] struct{ typed }

// NewQuery1 returns a query for the entities that have A and match the terms.
func NewQuery1[A any](w *World, terms ...Term) *Query1[A] {
	q := &Query1[A]{newTyped(w, terms, All[A]())}
	q.adapter = func(c *Chunk, f any) { q.call(c, f.(func(*Chunk, []A))) }
	return q
}

func (q *Query1[A]) call(c *Chunk, f func(*Chunk, []A)) {
	f(c, column[A](c, q.columns[0]))
}

// Each calls f for each matching entity, in the order of Chunks.
func (q *Query1[A]) Each(f func(e Entity, a *A)) {
	q.Chunks(func(c *Chunk, a []A) {
		for i, e := range c.block.entities {
			f(e, row(a, i))
		}
	})
}

// Chunks is [Query.Chunks] with the columns as slices.
func (q *Query1[A]) Chunks(f func(c *Chunk, a []A)) {
	q.query.Chunks(func(c *Chunk) { q.call(c, f) })
}

// ParallelChunks is [Query.ParallelChunks] with the columns as slices.
func (q *Query1[A]) ParallelChunks(f func(c *Chunk, a []A)) {
	q.query.parallel(f, q.adapter)
}

// Query2 is a [Query] that hands out two components. It is as safe to share as a Query.
type Query2[A, B any] struct{ typed }

// NewQuery2 returns a query for the entities that have A and B and match the terms.
func NewQuery2[A, B any](w *World, terms ...Term) *Query2[A, B] {
	q := &Query2[A, B]{newTyped(w, terms, All[A](), All[B]())}
	q.adapter = func(c *Chunk, f any) { q.call(c, f.(func(*Chunk, []A, []B))) }
	return q
}

func (q *Query2[A, B]) call(c *Chunk, f func(*Chunk, []A, []B)) {
	f(c, column[A](c, q.columns[0]), column[B](c, q.columns[1]))
}

// Each calls f for each matching entity, in the order of Chunks.
func (q *Query2[A, B]) Each(f func(e Entity, a *A, b *B)) {
	q.Chunks(func(c *Chunk, a []A, b []B) {
		for i, e := range c.block.entities {
			f(e, row(a, i), row(b, i))
		}
	})
}

// Chunks is [Query.Chunks] with the columns as slices.
func (q *Query2[A, B]) Chunks(f func(c *Chunk, a []A, b []B)) {
	q.query.Chunks(func(c *Chunk) { q.call(c, f) })
}

// ParallelChunks is [Query.ParallelChunks] with the columns as slices.
func (q *Query2[A, B]) ParallelChunks(f func(c *Chunk, a []A, b []B)) {
	q.query.parallel(f, q.adapter)
}

// Query3 is a [Query] that hands out three components. It is as safe to share as a Query.
type Query3[A, B, C any] struct{ typed }

// NewQuery3 returns a query for the entities that have A, B and C and match the terms.
func NewQuery3[A, B, C any](w *World, terms ...Term) *Query3[A, B, C] {
	q := &Query3[A, B, C]{newTyped(w, terms, All[A](), All[B](), All[C]())}
	q.adapter = func(c *Chunk, f any) { q.call(c, f.(func(*Chunk, []A, []B, []C))) }
	return q
}

func (q *Query3[A, B, C]) call(chunk *Chunk, f func(*Chunk, []A, []B, []C)) {
	f(chunk,
		column[A](chunk, q.columns[0]), column[B](chunk, q.columns[1]), column[C](chunk, q.columns[2]))
}

// Each calls f for each matching entity, in the order of Chunks.
func (q *Query3[A, B, C]) Each(f func(e Entity, a *A, b *B, c *C)) {
	q.Chunks(func(chunk *Chunk, a []A, b []B, c []C) {
		for i, e := range chunk.block.entities {
			f(e, row(a, i), row(b, i), row(c, i))
		}
	})
}

// Chunks is [Query.Chunks] with the columns as slices.
func (q *Query3[A, B, C]) Chunks(f func(chunk *Chunk, a []A, b []B, c []C)) {
	q.query.Chunks(func(c *Chunk) { q.call(c, f) })
}

// ParallelChunks is [Query.ParallelChunks] with the columns as slices.
func (q *Query3[A, B, C]) ParallelChunks(f func(chunk *Chunk, a []A, b []B, c []C)) {
	q.query.parallel(f, q.adapter)
}

// Query4 is a [Query] that hands out four components. It is as safe to share as a Query.
type Query4[A, B, C, D any] struct{ typed }

// NewQuery4 returns a query for the entities that have A, B, C and D and match the terms.
func NewQuery4[A, B, C, D any](w *World, terms ...Term) *Query4[A, B, C, D] {
	q := &Query4[A, B, C, D]{newTyped(w, terms, All[A](), All[B](), All[C](), All[D]())}
	q.adapter = func(c *Chunk, f any) { q.call(c, f.(func(*Chunk, []A, []B, []C, []D))) }
	return q
}

func (q *Query4[A, B, C, D]) call(chunk *Chunk, f func(*Chunk, []A, []B, []C, []D)) {
	f(chunk,
		column[A](chunk, q.columns[0]), column[B](chunk, q.columns[1]), column[C](chunk, q.columns[2]), column[D](chunk, q.columns[3]))
}

// Each calls f for each matching entity, in the order of Chunks.
func (q *Query4[A, B, C, D]) Each(f func(e Entity, a *A, b *B, c *C, d *D)) {
	q.Chunks(func(chunk *Chunk, a []A, b []B, c []C, d []D) {
		for i, e := range chunk.block.entities {
			f(e, row(a, i), row(b, i), row(c, i), row(d, i))
		}
	})
}

// Chunks is [Query.Chunks] with the columns as slices.
func (q *Query4[A, B, C, D]) Chunks(f func(chunk *Chunk, a []A, b []B, c []C, d []D)) {
	q.query.Chunks(func(c *Chunk) { q.call(c, f) })
}

// ParallelChunks is [Query.ParallelChunks] with the columns as slices.
func (q *Query4[A, B, C, D]) ParallelChunks(f func(chunk *Chunk, a []A, b []B, c []C, d []D)) {
	q.query.parallel(f, q.adapter)
}
