package vision

import (
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
)

// viewpoint is all that decides which cells an observer sees.
type viewpoint struct {
	// radius is in cells.
	radius float64
	arc    arc
	// inside is the building that it stands in and sees out of, or nil.
	inside *feature
	x, y   int32
	eye    float32
	team   audience.Team
}

// run is cells in a row.
type run struct{ first, count int32 }

// slope is a direction within a quarter, as so far across for so far up. Whole numbers keep sight exact.
type slope struct{ across, up int }

func (s slope) below(other slope) bool { return s.across*other.up < other.across*s.up }

// wedge is the directions between two slopes, in which nothing has blocked sight as yet.
type wedge struct{ from, to slope }

// caster finds the cells in sight of a viewpoint: those with no blocking cell on, or touching, the line between the
// two middles. A wall that stops any line is in sight too, so that nothing unseen casts a shadow. This is shadowcasting.
type caster struct {
	*terrain
	from         viewpoint
	runs         []run
	wedges, next []wedge
	// dx and dy are the signs of the quarter under way.
	dx, dy int
}

// cast appends the cells in sight. Those in line with the viewpoint come twice.
func (c *caster) cast(runs []run, from *viewpoint) []run {
	c.from, c.runs = *from, runs
	if c.inTheOpen() {
		return c.appendDisc(runs)
	}
	for _, signs := range [...][2]int{{1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
		c.dx, c.dy = signs[0], signs[1]
		c.quarter()
	}
	return c.runs
}

// inTheOpen reports whether the viewpoint is on the grid and looks all round, and nothing within its radius could block its sight.
func (c *caster) inTheOpen() bool {
	v := &c.from
	if !v.arc.whole() || v.eye < c.lowest || !c.has(int(v.x), int(v.y)) {
		return false
	}
	for y, top := c.discRows(); y <= top; y++ {
		r := c.discRow(y)
		for cell, end := int(r.first), int(r.first+r.count); cell < end; {
			level := c.raised.gap(cell, 1)
			if cell += level; level == 0 {
				return false
			}
		}
	}
	return true
}

// discRows returns the first and the last row of the grid that are within the radius.
func (c *caster) discRows() (bottom, top int) {
	reach := int(c.from.radius)
	return max(0, int(c.from.y)-reach), min(c.height-1, int(c.from.y)+reach)
}

// discRow returns the cells of one of those that are within the radius.
func (c *caster) discRow(y int) run {
	v := &c.from
	up := y - int(v.y)
	reach := int(math.Sqrt(v.radius*v.radius - float64(up*up)))
	left, right := max(0, int(v.x)-reach), min(c.width-1, int(v.x)+reach)
	return run{int32(y*c.width + left), int32(right - left + 1)}
}

func (c *caster) appendDisc(runs []run) []run {
	for y, top := c.discRows(); y <= top; y++ {
		runs = append(runs, c.discRow(y))
	}
	return runs
}

// within returns the range of steps, from a coordinate in a direction, that are on a side of the grid.
func within(from int32, sign, side int) (first, last int) {
	if sign > 0 {
		return max(0, -int(from)), side - 1 - int(from)
	}
	return max(0, int(from)-side+1), int(from)
}

func (c *caster) quarter() {
	v := &c.from
	left, right := within(v.x, c.dx, c.width)
	bottom, top := within(v.y, c.dy, c.height)
	c.wedges = append(c.wedges[:0], wedge{slope{-1, 1}, slope{1, 0}})
	for y := bottom; y <= top && float64(y) <= v.radius && len(c.wedges) > 0; y++ {
		reach := min(right, int(math.Sqrt(v.radius*v.radius-float64(y*y))))
		if y == 0 {
			c.ownRow(left, reach)
			continue
		}
		c.next = c.next[:0]
		for _, w := range c.wedges {
			first, last := left, reach
			if w.from.across > 0 {
				first = max(first, (w.from.across*(2*y-1)+w.from.up)/(2*w.from.up)-1)
			}
			if w.to.up > 0 {
				last = min(last, (w.to.across*(2*y+1)+w.to.up)/(2*w.to.up))
			}
			c.row(w, y, first, last)
		}
		c.wedges, c.next = c.next, c.wedges
	}
}

func (c *caster) cell(x, y int) int {
	return (int(c.from.y)+c.dy*y)*c.width + int(c.from.x) + c.dx*x
}

func (c *caster) blocks(cell int) bool {
	v := &c.from
	return c.tops[cell] > v.eye && (v.inside == nil || !v.inside.has(int32(cell)))
}

// showsWall reports whether a blocking cell is itself in sight, as a wall is and higher ground is not.
func (c *caster) showsWall(cell int) bool {
	return !c.level.HasHeights || c.ground[cell] == wall || c.ground[cell] <= c.from.eye
}

func (c *caster) ownRow(first, last int) {
	for x := max(first, 1); x <= last; x++ {
		if cell := c.cell(x, 0); c.blocks(cell) {
			c.wedges[0].to, last = slope{2*x - 1, 1}, x-1
			if c.showsWall(cell) {
				last = x
			}
			break
		}
	}
	c.see(first, last, 0)
}

// row goes along the cells of a row that a wedge may touch, and keeps what is left of it.
func (c *caster) row(w wedge, y, first, last int) {
	open, tops, eye, dx := first, c.tops, c.from.eye, c.dx
	overlooks := eye >= c.lowest
	for x, cell := first, c.cell(first, y); x <= last; x, cell = x+1, cell+dx {
		if level := c.raised.gap(cell, dx); level > 0 && overlooks {
			x, cell = x+level-1, cell+(level-1)*dx
			continue
		}
		if tops[cell] <= eye || !c.blocks(cell) {
			continue
		}
		c.seeMiddles(w, open, x-1, y)
		open = x + 1
		shadow := wedge{slope{2*x - 1, 2*y + 1}, slope{2*x + 1, 2*y - 1}}
		if !shadow.from.below(w.to) || !w.from.below(shadow.to) || !w.from.below(w.to) {
			continue
		}
		if c.showsWall(cell) {
			c.see(x, x, y)
		}
		if x > 0 && w.from.below(shadow.from) {
			c.next = append(c.next, wedge{w.from, shadow.from})
		}
		w.from = shadow.to
	}
	c.seeMiddles(w, open, last, y)
	if w.from.below(w.to) {
		c.next = append(c.next, w)
	}
}

// seeMiddles sees those of some open cells whose middles are in a wedge.
func (c *caster) seeMiddles(w wedge, first, last, y int) {
	for first <= last && !w.from.below(slope{first, y}) {
		first++
	}
	for first <= last && !(slope{last, y}).below(w.to) {
		last--
	}
	c.see(first, last, y)
}

func (c *caster) see(first, last, y int) {
	if c.from.arc.whole() {
		c.add(first, last, y)
		return
	}
	for x := first; x <= last; x++ {
		if c.from.arc.holds(geom.XY(float64(c.dx*x), float64(c.dy*y))) {
			c.add(x, x, y)
		}
	}
}

func (c *caster) add(first, last, y int) {
	if first > last {
		return
	}
	added := run{int32(min(c.cell(first, y), c.cell(last, y))), int32(last - first + 1)}
	if n := len(c.runs); n > 0 {
		switch before := &c.runs[n-1]; {
		case before.first+before.count == added.first:
			before.count += added.count
			return
		case added.first+added.count == before.first:
			before.first, before.count = added.first, before.count+added.count
			return
		}
	}
	c.runs = append(c.runs, added)
}
