// Package spatial finds entities by place: within a radius or a box, nearest to
// a point, or along a segment.
//
// Fill an [Index] afresh on each tick, from whatever components hold the places, and then query it from any
// number of goroutines. There is no cell size or bound to choose. docs/reference/ecs.md gives the costs.
package spatial

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// Item is an entity as a sphere, or as a point if Radius is 0. It is a plain
// value, safe to copy and share.
type Item struct {
	Entity   ecs.Entity
	Position geom.Vec3
	Radius   float64
}

// Index is a set of items that is cheap to rebuild on every tick: Reset, Add
// each item, Build, and then query. It adapts to the items' scale and spread.
// The zero value is an empty index.
//
// Any number of goroutines may query it, as long as none is changing it. Once
// it has grown to size, neither building nor queries allocate. A query with a
// NaN in it, or a negative size, finds nothing. A query's radius, box edges and
// greatest distance may be infinite, which costs one pass over the index.
type Index struct {
	added []Item
	stale bool

	// A tree of bounding boxes over the items, which are in Z order.
	items []Item
	nodes []node // depth first: a first child follows its parent

	order, scratch []sortKey
}

// Reset empties the index and keeps its memory.
func (x *Index) Reset() {
	x.added, x.items, x.nodes, x.stale = x.added[:0], x.items[:0], x.nodes[:0], false
}

// Add adds an item, and reports whether it could: the position and the radius
// have to be finite, and the radius not negative. Build has to follow before
// the next query.
func (x *Index) Add(e ecs.Entity, position geom.Vec3, radius float64) bool {
	if !finite(position) || !(radius >= 0 && radius <= math.MaxFloat64) {
		return false
	}
	x.added = append(x.added, Item{e, position, radius})
	x.stale = true
	return true
}

// Len returns the number of items added since the last Reset.
func (x *Index) Len() int { return len(x.added) }

func (x *Index) mustBeBuilt() {
	if x.stale {
		panic("spatial: query after Add without Build")
	}
}

// Radius calls visit for each item that touches a sphere, until it returns false.
func (x *Index) Radius(centre geom.Vec3, radius float64, visit func(Item) bool) {
	x.within(box{centre, centre}, radius, visit)
}

// Box calls visit for each item that touches the axis-aligned box from low to
// high, until it returns false. The corners may be infinite.
func (x *Index) Box(low, high geom.Vec3, visit func(Item) bool) {
	x.within(box{low, high}, 0, visit)
}

// within visits the items no further than reach from a box.
func (x *Index) within(b box, reach float64, visit func(Item) bool) {
	x.mustBeBuilt()
	if !b.valid() || !(reach >= 0) {
		return
	}
	for i := 0; i < len(x.nodes); {
		n := &x.nodes[i]
		if b.distance(&n.box) > reach+n.radius {
			i = int(n.skip)
			continue
		}
		// Taking a covered branch whole makes a huge query cheaper than a scan.
		covered := b.farthest(&n.box) <= reach
		if !covered && !n.isLeaf(i) {
			i++
			continue
		}
		for k := n.from; k < n.to; k++ {
			item := &x.items[k]
			if (covered || b.distanceTo(item.Position) <= reach+item.Radius) && !visit(*item) {
				return
			}
		}
		i = int(n.skip)
	}
}
