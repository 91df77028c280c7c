package crowd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
)

type disc struct {
	x, y, reach float64
	body, cell  int32
}

// grid finds the discs that overlap.
type grid struct {
	// discs are those that have yet to be sorted.
	discs, sorted []disc
	// It wraps round, so it needs no bounds: cell (x, y) is at (y*stride + x) & mask.
	// starts says where each cell begins in sorted.
	starts       []int32
	stride, mask int
	perUnit      float64
	found        func(i, j int32)
	// order has the bodies of the last search, near ones mostly together.
	order []int32
	near  [crush]int32
}

// crush is the most discs that one looks at in a row of three cells. It keeps a heap of
// them on one spot from costing the square of their number.
const crush = 48

func (g *grid) add(body int32, at geom.Vec2, reach float64) {
	g.discs = append(g.discs, disc{x: at.X, y: at.Y, reach: reach, body: body})
}

// pairs calls found once for each two bodies whose discs overlap, and uses the discs up.
func (g *grid) pairs(found func(i, j int32)) {
	// Each round takes the smaller discs, so that a few giants do not coarsen the grid for all.
	for g.found, g.order = found, g.order[:0]; len(g.discs) > 0; {
		g.fill()
		for i := range g.sorted {
			g.order = append(g.order, g.sorted[i].body)
		}
		g.amongSorted()
		for i := range g.discs {
			g.againstSorted(&g.discs[i])
		}
	}
}

// fill moves the discs of up to twice the mean size into the grid.
func (g *grid) fill() {
	sum, reach := 0.0, 1e-9
	for i := range g.discs {
		sum += g.discs[i].reach
	}
	limit := 2 * sum / float64(len(g.discs))
	for i := range g.discs {
		if r := g.discs[i].reach; r > reach && r <= limit {
			reach = r
		}
	}
	size := 1 << max(6, bits.Len(uint(2*len(g.discs))))
	g.perUnit, g.mask, g.stride = 1/(2*reach), size-1, int(math.Sqrt(float64(size)))|1
	g.starts = slices.Grow(g.starts[:0], size+2)[:size+2]
	clear(g.starts)
	for i := range g.discs {
		if d := &g.discs[i]; d.reach <= reach {
			d.cell = int32((g.cell(d.y)*g.stride + g.cell(d.x)) & g.mask)
			g.starts[d.cell+2]++
		}
	}
	total := int32(0)
	for i, n := range g.starts {
		total += n
		g.starts[i] = total
	}
	g.sorted = slices.Grow(g.sorted[:0], len(g.discs))[:total]
	larger := g.discs[:0]
	for _, d := range g.discs {
		if d.reach > reach {
			larger = append(larger, d)
			continue
		}
		g.sorted[g.starts[d.cell+1]] = d
		g.starts[d.cell+1]++
	}
	g.discs = larger
}

func (g *grid) cell(v float64) int { return int(int64(math.Floor(v * g.perUnit))) }

// amongSorted meets each pair once: a disc looks on through its own cell and the next, and at the three above.
func (g *grid) amongSorted() {
	for i := range g.sorted {
		d := &g.sorted[i]
		cell := int(d.cell)
		if above := cell + g.stride - 1; above+2 <= g.mask {
			g.meet(d, g.sorted[i+1:g.starts[cell+2]])
			g.meet(d, g.sorted[g.starts[above]:g.starts[above+3]])
			continue
		}
		g.meet(d, g.sorted[i+1:g.starts[cell+1]])
		for _, step := range [...]int{1, g.stride - 1, g.stride, g.stride + 1} {
			g.meet(d, g.in(cell+step))
		}
	}
}

func (g *grid) in(cell int) []disc {
	return g.sorted[g.starts[cell&g.mask]:g.starts[cell&g.mask+1]]
}

// againstSorted meets a larger disc with those in the grid.
func (g *grid) againstSorted(d *disc) {
	reach := d.reach + 0.5/g.perUnit
	if 2*reach*g.perUnit+3 > float64(g.stride) { // it would wrap round on itself
		for some := range slices.Chunk(g.sorted, crush) {
			g.meet(d, some)
		}
		return
	}
	left := g.cell(d.x - reach)
	width := g.cell(d.x+reach) - left + 1
	for y, top := g.cell(d.y-reach), g.cell(d.y+reach); y <= top; y++ {
		first := (y*g.stride + left) & g.mask
		if end := first + width; end <= g.mask && g.starts[end]-g.starts[first] <= crush {
			g.meet(d, g.sorted[g.starts[first]:g.starts[end]])
			continue
		}
		for x := range width {
			g.meet(d, g.in(first+x))
		}
	}
}

func (g *grid) meet(d *disc, others []disc) {
	// Whether two overlap is too hard to predict to be worth a branch.
	near, n := &g.near, 0
	for i := range others[:min(len(others), crush)] {
		o := &others[i]
		x, y, reach := o.x-d.x, o.y-d.y, o.reach+d.reach
		near[n] = o.body
		n += int(math.Float64bits(x*x+y*y-reach*reach) >> 63)
	}
	for _, body := range near[:n] {
		g.found(d.body, body)
	}
}
