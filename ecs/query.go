package ecs

import (
	"slices"
	"sync"
)

// Query finds the chunks whose entities match some terms. Build it once and
// keep it. It belongs to its world's goroutine, and may also be run from inside
// that world's parallel loops, its own included.
type Query struct {
	world   *World
	filters []filter
	reads   bitset // IDs of the types that it promises not to write
	scope   *scope // of the running system that declared it, if any

	mu     sync.Mutex
	tables []*table // the matches among the world's first seen tables
	seen   int
	sweeps int
	idle   []*loop
}

// scope is where loops run: the world's own goroutine, or one system of several.
type scope struct {
	commands *Commands // nil if the system declared none
	parallel bool      // a ParallelChunks is under way
}

// loop is the state of one pass over a query, kept for the next.
type loop struct {
	chunk    Chunk     // of a serial pass
	tasks    []task    // of a parallel pass
	commands *Commands // of the enclosing scope; nil if there are none to use
	scope    *scope
	outer    bool // it is on the world's goroutine, with nothing running beside it

	// A typed query passes its callback and a fixed adapter, since a closure
	// that joined them would be allocated on each pass.
	body    any
	adapter func(c *Chunk, body any)
	run     func(worker, i int)
}

type task struct {
	chunk    Chunk
	commands *Commands
}

// NewQuery returns a query for the entities that match all the terms.
func NewQuery(w *World, terms ...Term) *Query {
	q := &Query{world: w}
	var optional bitset
	for _, t := range terms {
		f := w.filter(t)
		q.filters = append(q.filters, f)
		if f.kind == termOptional {
			optional.add(uint32(f.component.id))
		}
		f.visit(func(c *component, kind termKind) {
			if kind == termRead {
				q.reads.add(uint32(c.id))
			}
		})
	}
	for i, f := range q.filters {
		if (f.kind == termAll || f.kind == termRead) && optional.has(uint32(f.component.id)) {
			q.filters[i].kind = termOptional
		}
	}
	return q
}

// Count returns the number of matching entities.
func (q *Query) Count() int {
	n := 0
	for _, t := range q.matches() {
		n += t.len
	}
	return n
}

// Chunks calls f for each chunk of matching entities. The order depends only
// on what has been done to the world. Structural changes wait for the
// outermost loop to end.
func (q *Query) Chunks(f func(c *Chunk)) {
	l := q.begin()
	defer q.end(l)
	l.chunk = Chunk{world: q.world, commands: l.commands}
	for _, t := range q.matches() {
		for _, b := range t.used() {
			l.chunk.block = b
			f(&l.chunk)
		}
	}
}

// ParallelChunks is like Chunks, but spreads the chunks over the world's
// workers. f may write to its own chunk and read whatever no chunk writes;
// structural changes go through [Chunk.Commands]. To avoid an allocation per
// call, keep a closure in a variable instead of writing it in place.
func (q *Query) ParallelChunks(f func(c *Chunk)) {
	q.parallel(f, func(c *Chunk, body any) { body.(func(*Chunk))(c) })
}

func (q *Query) parallel(body any, adapter func(c *Chunk, body any)) {
	l := q.begin()
	defer q.end(l)
	l.body, l.adapter = body, adapter
	n := l.plan(q)
	if !l.scope.parallel {
		l.scope.parallel = true
		l.setOpen(false)
		if l.outer {
			q.world.frozen = true
		}
		defer l.join(q.world, n)
	}
	q.world.workers.Run(n, l.run)
}

// plan makes a task of each chunk and returns their number. Each has commands
// of its own, so that their order does not depend on who runs it.
func (l *loop) plan(q *Query) int {
	n := 0
	for _, t := range q.matches() {
		for _, b := range t.used() {
			if n == len(l.tasks) {
				l.tasks = append(l.tasks, task{commands: NewCommands(q.world)})
			}
			k := &l.tasks[n]
			k.chunk = Chunk{world: q.world, block: b}
			if l.commands != nil {
				k.chunk.commands = k.commands
			}
			n++
		}
	}
	return n
}

func (l *loop) runTask(worker, i int) {
	k := &l.tasks[i]
	k.chunk.worker = worker
	k.commands.open = true
	l.adapter(&k.chunk, l.body)
	k.commands.open = false
}

// join ends the outermost parallel pass of a scope and collects its commands.
func (l *loop) join(w *World, n int) {
	l.scope.parallel = false
	l.setOpen(true)
	if l.outer {
		w.frozen = false
	}
	for _, k := range l.tasks[:n] {
		k.commands.moveTo(l.commands)
	}
}

func (l *loop) setOpen(open bool) {
	if l.commands != nil {
		l.commands.open = open
	}
}

func (q *Query) begin() *loop {
	w, s := q.world, q.scope
	if s == nil {
		if w.staged {
			panic("ecs: a system that declares Uses ran a query that it does not list there")
		}
		s = &w.root
	}
	q.mu.Lock()
	l, ok := pop(&q.idle)
	q.mu.Unlock()
	if !ok {
		l = &loop{}
		l.run = l.runTask
	}
	l.scope, l.commands, l.outer = s, s.commands, !w.frozen
	if s.parallel {
		l.commands = nil // there is no telling which chunk this pass runs inside
	}
	if l.outer {
		w.enter()
	}
	return l
}

func (q *Query) end(l *loop) {
	outer := l.outer
	l.body = nil
	q.mu.Lock()
	q.idle = append(q.idle, l)
	q.mu.Unlock()
	if outer {
		q.world.leave()
	}
}

// matches returns the matching tables. No table comes or goes during a loop,
// so the result stays valid for one.
func (q *Query) matches() []*table {
	q.mu.Lock()
	defer q.mu.Unlock()
	w := q.world
	if q.sweeps != w.sweeper.count {
		q.tables, q.seen, q.sweeps = emptied(q.tables), 0, w.sweeper.count
	}
	for _, t := range w.tables[q.seen:] {
		if !slices.ContainsFunc(q.filters, func(f filter) bool { return !f.matches(t) }) {
			q.tables = append(q.tables, t)
		}
	}
	q.seen = len(w.tables)
	return q.tables
}

// used returns the blocks that hold entities.
func (t *table) used() []*block {
	if t.len == 0 {
		return nil
	}
	return t.blocks
}
