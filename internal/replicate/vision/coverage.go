package vision

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
)

// coverage counts each team's observers of each cell. An observer costs time only when its viewpoint changes.
type coverage struct {
	caster caster
	sights sights
	// views go by the index of an entity.
	views []view
	// moves are those of this update.
	moves []move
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

// move is a view that has to be worked out again.
type move struct {
	to    viewpoint
	view  uint32
	isNew bool
}

func (c *coverage) begin() { c.round, c.kept, c.moves = c.round+1, 0, c.moves[:0] }

// keep gives an entity its viewpoint for this update, which counts from the end of that. The terrain has changed in some boxes.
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
	c.moves = append(c.moves, move{*from, e.Index(), isNew})
}

// applyMoves works out the new views. They lie all over memory, so it asks for them ahead.
func (c *coverage) applyMoves() {
	const ahead = 2
	c.sights.fit(c.live)
	for i := range c.moves {
		if i+2*ahead < len(c.moves) {
			far, near := &c.moves[i+2*ahead], &c.moves[i+ahead]
			prefetch.Value(c.sights.slot(&far.to))
			prefetch.Value(&c.views[far.view])
			prefetch.Slice(c.sights.slot(&near.to).runs)
			prefetch.Slice(c.views[near.view].runs)
			c.prefetchCounts(&c.views[c.moves[i+1].view])
		}
		c.apply(&c.moves[i])
	}
}

// prefetchCounts asks for the ends of a view's runs, which is where a step changes it.
func (c *coverage) prefetchCounts(v *view) {
	counts := c.counts[v.from.team]
	for _, r := range v.runs {
		prefetch.Value(&counts[r.first])
		prefetch.Value(&counts[r.first+r.count-1])
	}
}

func (c *coverage) apply(m *move) {
	v, team := &c.views[m.view], m.to.team
	runs := c.sights.of(&m.to, &c.caster)
	c.prepare(team)
	c.soil(&m.to)
	if !m.isNew {
		c.soil(&v.from)
	}
	if v.from.team == team || m.isNew {
		c.change(team, v.runs, runs)
	} else {
		c.change(v.from.team, v.runs, nil)
		c.change(team, nil, runs)
	}
	v.from, v.runs = m.to, c.sights.spare.Replace(v.runs, runs)
}

func (v *viewpoint) box() box {
	return box{int(v.x), int(v.y), int(v.x), int(v.y)}.grown(int(math.Ceil(v.radius)))
}

// end takes in the viewpoints, and drops the views that have not been kept.
func (c *coverage) end() {
	c.applyMoves()
	for i := 0; c.live > c.kept; i++ {
		if v := &c.views[i]; v.round != 0 && v.round != c.round {
			c.soil(&v.from)
			c.change(v.from.team, v.runs, nil)
			c.sights.spare.Give(v.runs)
			*v = view{}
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
