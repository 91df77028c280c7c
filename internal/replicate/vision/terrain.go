package vision

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// terrain is what blocks sight, cell by cell.
type terrain struct {
	grid
	// level is zero in a game without one.
	level nav.Terrain
	// ground is the height of each cell as the level has it, and tops is that with the buildings.
	ground, tops []float32
	// awkward has a bit for each cell in which what stands there may count as being elsewhere.
	awkward cellSet
	// thin has the cells in and beside walls that are one cell thick, where a unit may be on the other side from the middle.
	thin cellSet
	// raised has each cell whose top is above the lowest ground, or has ever been. Sight passes over the others without a look.
	raised    cellSet
	lowest    float32
	eyeHeight float64
	// located is the last place that was found on the mesh, since several lines are tried from each.
	located struct {
		place           geom.Vec3
		point           nav.Point
		asked, onGround bool
	}
}

// wall is the height of what nobody on the ground sees over. Those that fly are higher still.
const wall = math.MaxFloat32

func newTerrain(g grid, level *nav.Map, eyeHeight float64) terrain {
	t := terrain{grid: g, ground: make([]float32, g.width*g.height), eyeHeight: eyeHeight}
	if level != nil {
		t.level = level.Terrain()
		t.survey()
	}
	t.tops = append(t.tops, t.ground...)
	t.awkward, t.thin = make(cellSet, len(t.ground)/64+1), make(cellSet, len(t.ground)/64+1)
	t.raised, t.lowest = make(cellSet, len(t.awkward)), slices.Min(t.ground)
	for cell, height := range t.ground {
		if height > t.lowest || height == wall {
			t.raised.add(cell)
		}
		for _, way := range neighbours {
			x, y := cell%t.width+way[0], cell/t.width+way[1]
			if t.has(x, y) && t.ground[y*t.width+x] != wall && !t.alike(t.ground[y*t.width+x], height) {
				t.awkward.add(cell)
			}
		}
		if x, y := cell%t.width, cell/t.width; height == wall && t.isThin(x, y) {
			t.markRound(t.awkward, box{x, y, x, y})
			t.markRound(t.thin, box{x, y, x, y})
		}
	}
	return t
}

// markRound adds the cells in and beside a box to a set.
func (t *terrain) markRound(set cellSet, b box) {
	b = t.clipped(b.grown(1))
	for y := b.bottom; y <= b.top; y++ {
		for x := b.left; x <= b.right; x++ {
			set.add(y*t.width + x)
		}
	}
}

func (t *terrain) isThin(x, y int) bool {
	open := func(x, y int) bool { return t.has(x, y) && t.ground[y*t.width+x] != wall }
	return open(x-1, y) && open(x+1, y) || open(x, y-1) && open(x, y+1)
}

type cellSet []uint64

func (s cellSet) add(cell int)      { s[uint(cell)/64] |= 1 << (uint(cell) % 64) }
func (s cellSet) has(cell int) bool { return s[uint(cell)/64]>>(uint(cell)%64)&1 != 0 }

// gap returns how many cells from one on, in the direction 1 or −1, are surely not in the set. It may be fewer than there are.
func (s cellSet) gap(cell, direction int) int {
	word, bit := s[uint(cell)/64], cell%64
	if direction > 0 {
		return min(bits.TrailingZeros64(word>>bit), 64-bit)
	}
	return min(bits.LeadingZeros64(word<<(63-bit)), bit+1)
}

func (t *terrain) survey() {
	points := make([]nav.Point, len(t.ground))
	for cell := range t.ground {
		at, found := t.level.Lowest(t.middle(cell%t.width, cell/t.width))
		if points[cell], t.ground[cell] = at, wall; found {
			t.ground[cell] = float32(t.level.Mesh.HeightAt(at))
		}
	}
	surveyed := append([]float32(nil), t.ground...)
	for cell, height := range surveyed {
		x, y := cell%t.width, cell/t.width
		switch {
		case height != wall:
			for _, next := range [...][2]int{{x + 1, y}, {x, y + 1}} {
				if other := next[1]*t.width + next[0]; t.has(next[0], next[1]) && t.alike(height, surveyed[other]) {
					t.findThinWall(points, cell, other)
				}
			}
		case t.level.HasHeights:
			t.ground[cell] = t.cliffAt(surveyed, x, y)
		}
	}
}

func (t *terrain) alike(a, b float32) bool { return math.Abs(float64(a)-float64(b)) <= t.eyeHeight }

// findThinWall makes a wall of the nearer of two open cells, if there is one between their middles.
func (t *terrain) findThinWall(points []nav.Point, a, b int) {
	hit, arrived := t.level.Mesh.Raycast(points[a], points[b].Pos)
	if arrived || t.level.HasHeights && t.isStep(hit.At.Pos, points[b].Pos) {
		return
	}
	if hit.At.Pos.Dist(points[a].Pos) > t.size/2 {
		a = b
	}
	t.ground[a] = wall
}

// isStep reports whether there is more ground right behind an edge, as there is at a low ledge or beside a ramp.
func (t *terrain) isStep(edge, towards geom.Vec2) bool {
	behind, found := t.level.Lowest(edge.Add(towards.Sub(edge).Unit().Scale(t.size / 1000)))
	before, _ := t.level.Lowest(edge.Sub(towards.Sub(edge).Unit().Scale(t.size / 1000)))
	return found && math.Abs(t.level.Mesh.HeightAt(behind)-t.level.Mesh.HeightAt(before)) > t.size/100
}

// cliffWidth is how wide a gap in a floor may be, and still be the face of a cliff.
const cliffWidth = 8

// cliffAt returns the height of a cell where a floor has no face. Between two heights that is the upper one, and elsewhere a wall.
func (t *terrain) cliffAt(surveyed []float32, x, y int) float32 {
	reach := max(1, int(cliffWidth/t.size))
	nearest := func(dx, dy int) float32 {
		for i := 1; i <= reach && t.has(x+i*dx, y+i*dy); i++ {
			if height := surveyed[(y+i*dy)*t.width+x+i*dx]; height != wall {
				return height
			}
		}
		return wall
	}
	for _, way := range [...][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
		if a, b := nearest(way[0], way[1]), nearest(-way[0], -way[1]); max(a, b) != wall && !t.alike(a, b) {
			return max(a, b)
		}
	}
	return wall
}

// neighbours are the ways to the cells round one.
var neighbours = [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// fits reports whether something at a height can be said to stand in a cell.
func (t *terrain) fits(cell int, z float64) bool {
	top := t.tops[cell]
	return top != wall && (!t.level.HasHeights || math.Abs(float64(top)-z) <= t.eyeHeight)
}

// clear reports whether the level has no wall between two places. For one that is off the ground, it cannot tell.
func (t *terrain) clear(at geom.Vec3, to geom.Vec2) bool {
	if last := &t.located; !last.asked || last.place != at {
		last.point, last.onGround = t.level.Mesh.Find(nav.At(at))
		last.place, last.asked = at, true
	}
	if !t.located.onGround {
		return true
	}
	_, arrived := t.level.Mesh.Raycast(t.located.point, to)
	return arrived
}
