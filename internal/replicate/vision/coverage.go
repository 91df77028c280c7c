package vision

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
)

// coverage counts each team's observers of each cell. An observer costs time only when its viewpoint changes.
type coverage struct {
	caster caster
	sights sights
	// views go by the index of an entity.
	views []view
	// round counts the updates. kept is how many views have been kept in this one, and live how many there are.
	round, kept, live int
	counts            [256][]uint32
	// seen has each word of each cell's audience.Teams. A word that no team has used is nil.
	seen [4][]uint64
	// dirty marks the tiles in which a team's sight may have changed.
	dirty [256][]bool
}

// view is what one observer sees.
type view struct {
	from viewpoint
	// runs are in order, and do not overlap.
	runs []run
	// round is the last in which it was kept, or 0 if it is not in use.
	round int
}

func (c *coverage) begin() { c.round, c.kept = c.round+1, 0 }

// keep gives an entity its viewpoint for this update. The terrain has changed in some boxes.
func (c *coverage) keep(e ecs.Entity, from *viewpoint, changed []box) {
	if missing := int(e.Index()) + 1 - len(c.views); missing > 0 {
		c.views = append(c.views, make([]view, missing)...)
	}
	v := &c.views[e.Index()]
	isNew := v.round == 0
	v.round = c.round
	c.kept++
	if isNew {
		c.live++
	} else if v.from == *from && (len(changed) == 0 || !slices.ContainsFunc(changed, from.box().meets)) {
		return
	}
	runs := c.sights.of(from, &c.caster, c.live)
	c.prepare(from.team)
	c.soil(from)
	if !isNew {
		c.soil(&v.from)
	}
	switch {
	case isNew:
		c.change(from.team, nil, runs)
	case v.from.team == from.team:
		c.change(from.team, v.runs, runs)
	default:
		c.change(v.from.team, v.runs, nil)
		c.change(from.team, nil, runs)
	}
	v.from, v.runs = *from, append(v.runs[:0], runs...)
}

func (v *viewpoint) box() box {
	return box{int(v.x), int(v.y), int(v.x), int(v.y)}.grown(int(math.Ceil(v.radius)))
}

// end drops the views that have not been kept.
func (c *coverage) end() {
	for i := 0; c.live > c.kept; i++ {
		if v := &c.views[i]; v.round != 0 && v.round != c.round {
			c.soil(&v.from)
			c.change(v.from.team, v.runs, nil)
			v.round = 0
			c.live--
		}
	}
}

// prepare makes room for a team.
func (c *coverage) prepare(team audience.Team) {
	g := &c.caster.grid
	if c.counts[team] == nil {
		c.counts[team] = make([]uint32, g.width*g.height)
		c.dirty[team] = make([]bool, g.tileColumns()*g.tileRows())
	}
	if c.seen[team/64] == nil {
		c.seen[team/64] = make([]uint64, g.width*g.height)
	}
}

// change moves an observer of a team from some runs to others. After a step of one cell, most cells are in both, and are not touched.
func (c *coverage) change(team audience.Team, old, fresh []run) {
	counts, seen, bit := c.counts[team], c.seen[team/64], uint64(1)<<(team%64)
	lost, gained := cursor{runs: old}, cursor{runs: fresh}
	lost.refill()
	gained.refill()
	for lost.first != gained.first || lost.first != pastAll {
		switch {
		case lost.first < gained.first:
			for end := min(lost.end, gained.first); lost.first < end; lost.first++ {
				if counts[lost.first]--; counts[lost.first] == 0 {
					seen[lost.first] &^= bit
				}
			}
		case gained.first < lost.first:
			for end := min(gained.end, lost.first); gained.first < end; gained.first++ {
				if counts[gained.first]++; counts[gained.first] == 1 {
					seen[gained.first] |= bit
				}
			}
		default:
			lost.first = min(lost.end, gained.end)
			gained.first = lost.first
		}
		lost.refill()
		gained.refill()
	}
}

// cursor is what is left of some runs: the cells from first up to end, and then the others.
type cursor struct {
	first, end int32
	runs       []run
}

// pastAll is the first cell of a cursor that is used up.
const pastAll = math.MaxInt32

func (c *cursor) refill() {
	switch {
	case c.first < c.end:
	case len(c.runs) == 0:
		c.first = pastAll
	default:
		c.first, c.end, c.runs = c.runs[0].first, c.runs[0].first+c.runs[0].count, c.runs[1:]
	}
}

func (c *coverage) soil(from *viewpoint) {
	g := &c.caster.grid
	b := g.clipped(from.box())
	for row := b.bottom / fog.TileSide; row <= b.top/fog.TileSide && b.left <= b.right && b.bottom <= b.top; row++ {
		for column := b.left / fog.TileSide; column <= b.right/fog.TileSide; column++ {
			c.dirty[from.team][row*g.tileColumns()+column] = true
		}
	}
}

// addTeams adds those that see a cell.
func (c *coverage) addTeams(cell int, teams *audience.Teams) {
	for word, seen := range &c.seen {
		if seen != nil {
			teams[word] |= seen[cell]
		}
	}
}
