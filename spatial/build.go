package spatial

import (
	"math"
	"math/bits"
	"slices"
)

const (
	leafSize = 16
	axisBits = 10
)

// node is a branch of the tree.
type node struct {
	box              // round the centres of its items
	radius   float64 // the greatest among them
	from, to uint32  // its items
	skip     uint32  // the next node that is not below it
	least    uint32  // the lowest entity index among its items
}

func (n *node) isLeaf(index int) bool { return int(n.skip) == index+1 }

// sortKey is a cell's place on a Z-order curve, above the index of an added item.
type sortKey uint64

func (k sortKey) cell() uint32 { return uint32(k >> 32) }
func (k sortKey) item() uint32 { return uint32(k) }

// Build prepares the added items for queries, in time about linear in their number.
func (x *Index) Build() {
	n := len(x.added)
	x.stale = false
	x.items = slices.Grow(x.items[:0], n)[:n]
	x.order = slices.Grow(x.order[:0], n)[:n]
	x.scratch = slices.Grow(x.scratch[:0], n)[:n]
	x.nodes = slices.Grow(x.nodes[:0], n/3) // with room to spare, as the count varies when items move
	for i := range x.order {
		x.order[i] = sortKey(i)
	}
	if n > 0 {
		x.branch(0, n)
	}
}

// branch appends the nodes over a range of the order.
func (x *Index) branch(from, to int) {
	if to-from <= leafSize {
		x.leaf(from, to)
		return
	}
	self, middle := len(x.nodes), from+x.split(x.order[from:to])
	x.nodes = append(x.nodes, node{})
	x.branch(from, middle)
	second := len(x.nodes)
	x.branch(middle, to)

	n, other := x.nodes[self+1], &x.nodes[second]
	n.include(other.low, other.high)
	n.radius, n.to, n.skip = max(n.radius, other.radius), other.to, other.skip
	n.least = min(n.least, other.least)
	x.nodes[self] = n
}

func (x *Index) leaf(from, to int) {
	for i := from; i < to; i++ {
		x.items[i] = x.added[x.order[i].item()]
	}
	first := x.items[from].Position
	n := node{box: box{first, first}, from: uint32(from), to: uint32(to), skip: uint32(len(x.nodes) + 1), least: math.MaxUint32}
	for i := from; i < to; i++ {
		item := &x.items[i]
		n.include(item.Position, item.Position)
		n.radius = max(n.radius, item.Radius)
		n.least = min(n.least, item.Entity.Index())
	}
	x.nodes = append(x.nodes, n)
}

// split returns where to cut keys in two. Items that are all in one cell get a
// finer grid of their own, so a far outlier cannot blur the rest together.
func (x *Index) split(keys []sortKey) int {
	last := len(keys) - 1
	if keys[0].cell() == keys[last].cell() && !x.regrid(keys) {
		return len(keys) / 2
	}
	bit := 31 + bits.Len32(keys[0].cell()^keys[last].cell())
	i, _ := slices.BinarySearch(keys, keys[last]>>bit<<bit)
	return i
}

// regrid sorts keys by a grid that just covers their items. It reports false if
// those all lie on one spot.
func (x *Index) regrid(keys []sortKey) bool {
	first := x.added[keys[0].item()].Position
	bounds := box{first, first}
	for _, k := range keys {
		p := x.added[k.item()].Position
		bounds.include(p, p)
	}
	// Coordinates are halved so that their differences cannot overflow.
	origin := bounds.low.Scale(0.5)
	extent := bounds.high.Scale(0.5).Sub(origin)
	scale := (1<<axisBits - 1) / max(extent.X, extent.Y, extent.Z)
	if math.IsInf(scale, 0) {
		return false
	}
	for i, k := range keys {
		p := x.added[k.item()].Position.Scale(0.5).Sub(origin).Scale(scale)
		cell := spread(uint32(p.X))<<2 | spread(uint32(p.Y))<<1 | spread(uint32(p.Z))
		keys[i] = sortKey(cell)<<32 | sortKey(k.item())
	}
	sortByCell(keys, x.scratch[:len(keys)])
	return true
}

// spread puts two zero bits between each two of the low ten bits of v.
func spread(v uint32) uint32 {
	v = (v | v<<16) & 0x030000ff
	v = (v | v<<8) & 0x0300f00f
	v = (v | v<<4) & 0x030c30c3
	return (v | v<<2) & 0x09249249
}

// sortByCell is a radix sort, except where clearing the counters would cost more than comparing.
func sortByCell(keys, scratch []sortKey) {
	const buckets = 1 << axisBits
	if len(keys) < buckets/4 {
		slices.Sort(keys)
		return
	}
	src, dst := keys, scratch
	for shift := 32; shift < 32+3*axisBits; shift += axisBits {
		var next [buckets]uint32
		for _, k := range src {
			next[k>>shift%buckets]++
		}
		start := uint32(0)
		for i, count := range &next {
			next[i], start = start, start+count
		}
		for _, k := range src {
			bucket := &next[k>>shift%buckets]
			dst[*bucket] = k
			*bucket++
		}
		src, dst = dst, src
	}
	copy(keys, src)
}
