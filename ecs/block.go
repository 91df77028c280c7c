package ecs

import "unsafe"

// A table's first block doubles from minRows to maxRows, so that rare
// archetypes stay small. Further blocks are full size and come from a pool that
// all tables share, so that large ones have little slack and are never copied.
const (
	rowBits = 10
	maxRows = 1 << rowBits
	minRows = 2
)

// Columns of one type are allocated side by side, since a loop that jumps in memory at every
// block loses the prefetcher. A run adds a small share to its table, so that little of it lies unused.
const (
	minRun, maxRun = 2, 16
	runShare       = 32
	// A column of aloneBytes is long enough for the prefetcher by itself.
	aloneBytes = 32 << 10
)

func (c *component) inRuns() bool { return c.size*maxRows < aloneBytes }

// place is a block number and a row. No block has the number 0.
type place uint32

const nowhere place = 0

func (p place) block() uint32 { return uint32(p >> rowBits) }
func (p place) row() int      { return int(p & (maxRows - 1)) }

// block is the storage behind a [Chunk]. Its columns are in component.columns.
type block struct {
	entities []Entity
	table    *table
	number   uint32
}

func (b *block) place(row int) place { return place(b.number<<rowBits) | place(row) }

// place returns where the table's i-th entity is.
func (t *table) place(i int) place { return t.blocks[i>>rowBits].place(i & (maxRows - 1)) }

func (s *storage) tableAt(p place) *table { return s.blocks[p.block()].table }

func (s *storage) entityAt(p place) Entity { return s.blocks[p.block()].entities[p.row()] }

// push gives e a new row at the end of t. The caller fills the columns.
func (w *World) push(t *table, e Entity) place {
	if t.len == len(t.blocks)*maxRows {
		w.addBlock(t)
	}
	b := t.blocks[len(t.blocks)-1]
	row := len(b.entities)
	if row == cap(b.entities) {
		b.resize(max(minRows, 2*row))
	}
	b.entities = append(b.entities, e)
	t.len++
	p := b.place(row)
	w.records[e.index].place = p
	return p
}

// pull closes the gap at p with the last row of its table.
func (w *World) pull(p place) {
	hole := w.blocks[p.block()]
	t := hole.table
	last := t.blocks[len(t.blocks)-1]
	row := len(last.entities) - 1
	from := last.place(row)
	if from != p {
		moved := last.entities[row]
		hole.entities[p.row()] = moved
		w.records[moved.index].place = p
	}
	for _, c := range t.columns {
		src := c.cell(from)
		if from != p {
			c.copy(c.cell(p), src)
		}
		c.forget(src)
	}
	last.entities = last.entities[:row]
	t.len--
	if row == 0 && len(t.blocks) > 1 {
		w.dropBlock(t)
	} else if row == 0 {
		t.emptied = true
	}
}

// move carries e from its place to another table, with the columns that both have.
func (w *World) move(e Entity, from place, to *table) place {
	p := w.push(to, e)
	for _, c := range to.columns {
		if c.column(from.block()) != nil {
			c.copy(c.cell(p), c.cell(from))
		}
	}
	w.pull(from)
	return p
}

// cell is at for a component that is known to have a column there.
func (c *component) cell(p place) unsafe.Pointer { return c.index(c.columns[p.block()], p.row()) }

func (b *block) resize(rows int) {
	for _, c := range b.table.columns {
		c.setColumn(b.number, c.grown(c.column(b.number), len(b.entities), rows))
		c.meterRows(rows - cap(b.entities))
	}
	b.entities = append(make([]Entity, 0, rows), b.entities...)
}

// tagValue is where every tag points.
var tagValue uint64

func (s *storage) addBlock(t *table) {
	var b *block
	if len(t.blocks) == 0 {
		b = s.newBlock()
	} else {
		b = s.fullBlock(t)
	}
	b.table = t
	t.blocks = append(t.blocks, b)
	for _, p := range t.parts {
		if p.shared != nil {
			p.setColumn(b.number, p.shared.value)
		} else if p.size == 0 {
			p.setColumn(b.number, unsafe.Pointer(&tagValue))
		}
	}
}

// newBlock returns a block that has no room yet.
func (s *storage) newBlock() *block {
	if b, ok := pop(&s.sweeper.freed); ok {
		return b
	}
	if len(s.blocks) == 1<<(32-rowBits) {
		panic("ecs: more than 4,194,303 chunks")
	}
	b := &block{number: uint32(len(s.blocks))}
	s.blocks = append(s.blocks, b)
	return b
}

// fullBlock returns a block with maxRows of room in each of t's columns.
func (s *storage) fullBlock(t *table) *block {
	b, ok := pop(&s.spare)
	if !ok {
		b = s.newBlock()
		b.entities = make([]Entity, 0, maxRows)
	}
	for _, c := range t.columns {
		if len(c.spare) == 0 {
			run := 1
			if c.inRuns() {
				run = min(len(t.blocks), max(len(t.blocks)/runShare, minRun), maxRun)
			}
			c.stock(run)
		}
		c.spareTaken = true
		first, _ := pop(&c.spare)
		c.setColumn(b.number, first)
	}
	return b
}

// stock adds n spare columns, to be taken in order of address.
func (c *component) stock(n int) {
	run := c.alloc(n * maxRows)
	c.meterRows(n * maxRows)
	for i := n - 1; i >= 0; i-- {
		c.spare = append(c.spare, c.index(run, i*maxRows))
	}
}

// dropBlock returns the last block of t, empty and full size, to the pools.
func (s *storage) dropBlock(t *table) {
	b, _ := pop(&t.blocks)
	for _, c := range t.columns {
		c.spare = append(c.spare, c.columns[b.number])
	}
	b.detach()
	s.spare = append(s.spare, b)
}

func (b *block) detach() {
	for _, p := range b.table.parts {
		p.columns[b.number] = nil
	}
	b.table = nil
}

func pop[T any](stack *[]T) (top T, ok bool) {
	n := len(*stack)
	if n == 0 {
		return top, false
	}
	top, *stack = (*stack)[n-1], (*stack)[:n-1]
	return top, true
}
