package course

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// seat is a member or a place, with where it belongs in a formation.
type seat struct {
	row, column float32
	index       int32
	role        int8
}

func byRow(a, b seat) int {
	if a.role != b.role {
		return int(a.role) - int(b.role)
	}
	return compare(b.row, a.row)
}

func byColumn(a, b seat) int { return compare(a.column, b.column) }

func compare(a, b float32) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

// Place gives each member a place. Clusters that end together make one formation, which faces
// a given way, or else the way in which the largest of them comes.
//
// The work comes in pieces, to be done in turn from 0. It reports whether that was the last.
func (g *Group) Place(s *Scratch, face geom.Vec2, piece int) (done bool) {
	if piece == 0 {
		g.unite(s)
		return len(s.queue) == 0
	}
	const pieces = 3
	formation := (piece - 1) / pieces
	switch first := s.queue[formation]; (piece - 1) % pieces {
	case 0:
		g.rank(s, first)
	case 1:
		g.lay(s, face)
	default:
		g.seat(s, first)
	}
	*s.widest.Ground.Steps += 2 * len(s.seats)
	return piece == pieces*len(s.queue)
}

// unite links the clusters that end together in s.next, and puts the first of each list in s.queue.
func (g *Group) unite(s *Scratch) {
	s.cells.reset(len(g.Clusters))
	s.next, s.queue = slices.Grow(s.next[:0], len(g.Clusters))[:len(g.Clusters)], s.queue[:0]
	for i, c := range g.Clusters {
		*c.Ground.Steps++
		way := c.Goal().Pos.Sub(g.Clusters[0].Goal().Pos).Scale(0.5 / g.Spacing)
		at := s.cells.find(cellOf(way.X, way.Y))
		if at.used && (c.Goal() == g.Clusters[at.value].Goal() || c.Ground.Sees(c.Goal(), g.Clusters[at.value].Goal())) {
			s.next[i], s.next[at.value] = s.next[at.value], int32(i)
			continue
		}
		*at, s.next[i], s.queue = slot{cellOf(way.X, way.Y), true, int32(i)}, -1, append(s.queue, int32(i))
	}
}

// rank lists the members of a formation in the order in which they will come.
func (g *Group) rank(s *Scratch, first int32) {
	s.largest, s.widest, s.radius, s.seats = g.Clusters[first], g.Clusters[first], 0, slices.Grow(s.seats[:0], len(g.Members))
	for i := first; i >= 0; i = s.next[i] {
		c := g.Clusters[i]
		if len(c.members) > len(s.largest.members) {
			s.largest = c
		}
		for _, j := range c.members {
			m, start := &g.Members[j], &s.Starts[j]
			if s.seats = append(s.seats, seat{float32(start.rank), float32(m.Lane), j, m.Role}); start.Radius > s.radius {
				s.widest, s.radius = c, start.Radius
			}
		}
	}
	slices.SortFunc(s.seats, byRow)
}

// lay finds the places of a formation.
func (g *Group) lay(s *Scratch, face geom.Vec2) {
	last := s.largest.Last()
	s.coming = unit(last.chord(last.Length(), math.Sqrt(float64(len(s.seats)))*g.Spacing))
	s.forward = unit(cmp.Or(face, s.coming))
	if len(g.Places) > 0 {
		return
	}
	// A plain square looks the same from four sides. The one that is nearest to the way in keeps paths from crossing.
	for g.Shape == Square && g.Abreast == 0 && s.seats[0].role == s.seats[len(s.seats)-1].role && s.forward.Dot(s.coming) < 0.7 {
		s.forward = left(s.forward)
	}
	s.flood(s.widest.Ground, s.widest.Goal(), g.outline(s), g.Spacing, max(2*s.radius, 0.55*g.Spacing))
}

// seat gives each member of a formation its place.
func (g *Group) seat(s *Scratch, first int32) {
	if len(g.Places) == 0 {
		s.match()
	}
	goal, spread := s.widest.Goal(), 0.0
	for i, each := range s.seats {
		m := &g.Members[each.index]
		if len(g.Places) == 0 {
			m.Place = s.places[s.chairs[i].index]
		} else {
			own := g.Places[each.index]
			m.Place = m.Ground.Move(goal, goal.Pos.Add(s.forward.Scale(own.X)).Add(left(s.forward).Scale(own.Y)))
		}
		spread = max(spread, m.Place.Pos.Dist(goal.Pos))
	}
	for i := first; i >= 0; i = s.next[i] {
		g.Clusters[i].Spread, g.Clusters[i].Coming = spread, s.coming
	}
}

// match puts those who come first in the far rows, and fills each row by lane.
func (s *Scratch) match() {
	slices.SortFunc(s.chairs, byRow)
	for from, to := 0, 0; from < len(s.seats); from = to {
		for to < len(s.chairs) && s.chairs[to].row == s.chairs[from].row {
			to++
		}
		slices.SortFunc(s.seats[from:to], byColumn)
		if slices.SortFunc(s.chairs[from:to], byColumn); s.forward.Dot(s.coming) < 0 {
			slices.Reverse(s.chairs[from:to])
		}
	}
}

// spot is a point that the flood has reached: the middle of a cell, or as near to it as the walls allow.
type spot struct {
	at nav.Point
	cell
	taken bool
}

// flood finds a chair for each seat, in the rows round a point. It spreads from cell to cell
// over the ground, so no place is behind a wall, and goes outside the rows only for want of room.
// If it runs out of ground, places are shared.
func (s *Scratch) flood(ground *Ground, middle nav.Point, columns int32, spacing, gap float64) {
	n, rows, forward := len(s.seats), int32(len(s.rows)), s.forward
	// Cell (0, 0) is the rear right one.
	origin := middle.Pos.Sub(forward.Scale(spacing * float64(rows-1) / 2)).Sub(left(forward).Scale(spacing * float64(columns-1) / 2))
	inShape := func(c cell) bool { return c.x >= 0 && c.x < rows && c.y >= s.rows[c.x].first && c.y < s.rows[c.x].end }
	mostSpots, squeezed := 4*n, false
	s.cells.reset(mostSpots)
	s.spots, s.places, s.chairs = slices.Grow(s.spots[:0], n), slices.Grow(s.places[:0], n), slices.Grow(s.chairs[:0], n)
	visit := func(from nav.Point, c cell) {
		if len(s.places) == n || len(s.spots) == mostSpots || s.cells.find(c).used {
			return
		}
		want := origin.Add(forward.Scale(spacing * float64(c.x))).Add(left(forward).Scale(spacing * float64(c.y)))
		at := ground.Move(from, want)
		if at.Pos != want {
			way := at.Pos.Sub(origin).Scale(1 / spacing)
			c, squeezed = cellOf(way.Dot(forward), way.Dot(left(forward))), true
		}
		if free := s.cells.find(c); !free.used {
			taken := !squeezed || !s.crowded(at.Pos, c, gap)
			*free, s.spots = slot{c, true, int32(len(s.spots))}, append(s.spots, spot{at, c, taken})
			if taken {
				s.chairs = append(s.chairs, seat{row: float32(c.x), column: float32(c.y), index: int32(len(s.places))})
				s.places = append(s.places, at)
			}
		}
	}
	visit(ground.Nearest(middle), cell{rows / 2, (columns - 1) / 2})
	for _, anywhere := range [...]bool{false, true} {
		for i := 0; i < len(s.spots) && len(s.places) < n; i++ {
			from := s.spots[i]
			for _, step := range [...]cell{{0, -1}, {0, 1}, {-1, 0}, {1, 0}} {
				if c := (cell{from.x + step.x, from.y + step.y}); anywhere || inShape(c) {
					visit(from.at, c)
				}
			}
		}
	}
	for i := 0; len(s.chairs) < n; i++ {
		s.chairs = append(s.chairs, s.chairs[i])
	}
}

// crowded reports whether a point in a cell is too near to a place in those around it.
func (s *Scratch) crowded(at geom.Vec2, c cell, gap float64) bool {
	for around := range int32(9) {
		if other := s.cells.find(cell{c.x + around%3 - 1, c.y + around/3 - 1}); other.used {
			if spot := &s.spots[other.value]; spot.taken && spot.at.Pos.Sub(at).Len() < gap*(1-1e-9) {
				return true
			}
		}
	}
	return false
}
