package course

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// Member is one unit of a group.
type Member struct {
	// Ground is nil for a unit that has left the group.
	Ground *Ground
	// Role is lower for those who stand in front.
	Role int8

	Cluster int32
	// Lane goes from 0 on the right to 1 on the left.
	Lane  float64
	Place nav.Point
}

// Start is what is known of a member only while its group is worked on.
type Start struct {
	At     nav.Point
	Radius float64
	// rank is larger for those who arrive sooner.
	rank float64
}

// Cluster is units that stand together, and so share a course.
type Cluster struct {
	Course
	// Leader is where the spine is to start.
	Leader nav.Point
	// Reach is how far from there the farthest member starts, and Spread how far from the end the farthest place is.
	Reach, Spread float64
	Status        nav.Status
	// Coming is the direction in which its formation is reached.
	Coming geom.Vec2
	// Checked is the mesh on which the course is known to hold.
	Checked *nav.Mesh

	members []int32
}

// Goal returns where the cluster's way ends, beyond all links.
func (c *Cluster) Goal() nav.Point { return c.Last().End() }

// Members returns their indexes in the group.
func (c *Cluster) Members() []int32 { return c.members }

// Size returns the number of members.
func (c *Cluster) Size() int { return len(c.members) }

// Group is the units of one order. Its steps are Begin, Split, a spine and Line for each cluster, and Place.
type Group struct {
	Members  []Member
	Clusters []*Cluster
	// Spacing is the distance between places.
	Spacing float64
	Shape   Shape
	// Abreast is the most in a row, or 0 for the shape's own.
	Abreast int
	// Places, if any, go with the members, and take the place of the shape. X is forward from the goal, and Y to the left.
	Places []geom.Vec2

	order []int32
}

// Scratch is the memory that working on a group takes. The zero value works.
type Scratch struct {
	// Starts go with the members. They are the caller's to fill in, before Begin.
	Starts []Start

	cells  table
	next   []int32
	queue  []int32
	spots  []spot
	places []nav.Point
	seats  []seat
	chairs []seat
	rows   []row
	// largest is the largest cluster of the formation in hand, and widest that with its largest member.
	largest, widest *Cluster
	radius          float64
	// coming is its way in, and forward the way that it faces.
	coming, forward geom.Vec2
}

func (g *Group) cellAt(at nav.Point) cell {
	return cellOf(at.Pos.X/(2*g.Spacing), at.Pos.Y/(2*g.Spacing))
}

// Begin drops the clusters, and notes where the members are.
func (g *Group) Begin(s *Scratch) {
	n := len(g.Members)
	// Each cell has a list of its members that are in no cluster yet.
	s.cells.reset(n)
	s.next = slices.Grow(s.next[:0], n)[:n]
	for i := n - 1; i >= 0; i-- {
		if m := &g.Members[i]; m.Ground != nil {
			home := g.cellAt(s.Starts[i].At)
			at := s.cells.find(home)
			if !at.used {
				*at = slot{home, true, -1}
			}
			s.next[i], at.value, m.Cluster = at.value, int32(i), -1
		}
	}
	g.order, g.Clusters = slices.Grow(g.order[:0], n), g.Clusters[:0]
}

// Split makes the cluster of a member, if it has none, and returns the next member. A cluster is a chain
// of neighbours that see each other, and reaches no farther than twice the side of the whole formation.
func (g *Group) Split(s *Scratch, i int) int {
	seed := &g.Members[i]
	if seed.Ground == nil || seed.Cluster >= 0 {
		return i + 1
	}
	first, farthest := len(g.order), (2*math.Sqrt(float64(len(g.Members)))+4)*g.Spacing
	seed.Cluster, g.order, s.queue = int32(len(g.Clusters)), append(g.order, int32(i)), append(s.queue[:0], int32(i))
	for k := 0; k < len(s.queue); k++ {
		from := s.queue[k]
		if s.Starts[from].At.Pos.Sub(s.Starts[i].At.Pos).Len() > farthest {
			continue
		}
		home := g.cellAt(s.Starts[from].At)
		for around := range int32(9) {
			if at := s.cells.find(cell{home.x + around%3 - 1, home.y + around/3 - 1}); at.used {
				g.recruit(s, from, &at.value)
			}
		}
	}
	*seed.Ground.Steps += 3 + 2*len(s.queue)
	g.addCluster(s, g.order[first:])
	return i + 1
}

// recruit moves those in a cell's list that a member sees into its cluster. One of them looks further.
func (g *Group) recruit(s *Scratch, member int32, list *int32) {
	const mostHidden = 16 // so that a heap behind a wall is not asked over and over
	from, start := &g.Members[member], s.Starts[member].At
	for found, hidden := false, 0; *list >= 0 && hidden < mostHidden; {
		i := *list
		if m := &g.Members[i]; m.Cluster < 0 {
			from.Ground.Hint(start)
			if m.Ground != from.Ground || !m.Ground.Sees(start, s.Starts[i].At) {
				list, hidden = &s.next[i], hidden+1
				continue
			}
			m.Cluster, g.order = from.Cluster, append(g.order, i)
			if !found {
				s.queue, found = append(s.queue, i), true
			}
		}
		*list = s.next[i]
	}
}

func (g *Group) addCluster(s *Scratch, members []int32) {
	g.Clusters = slices.Grow(g.Clusters, 1)[:len(g.Clusters)+1] // one from an earlier plan has memory to use again
	c := g.Clusters[len(g.Clusters)-1]
	if c == nil {
		c = new(Cluster)
		g.Clusters[len(g.Clusters)-1] = c
	}
	c.members, c.Ground, c.Reach = members, g.Members[members[0]].Ground, 0
	var middle geom.Vec2
	for _, i := range members {
		middle = middle.Add(s.Starts[i].At.Pos.Scale(1 / float64(len(members))))
	}
	least := math.Inf(1)
	for _, i := range members {
		if d := s.Starts[i].At.Pos.Sub(middle).Len(); d < least {
			c.Leader, least = s.Starts[i].At, d
		}
	}
	for _, i := range members {
		c.Reach = max(c.Reach, s.Starts[i].At.Pos.Sub(c.Leader.Pos).Len())
	}
}

// Line gives each member of a cluster the lane that it stands in, so that none crosses another, and opens the course.
func (g *Group) Line(s *Scratch, c *Cluster, margin float64) {
	forward := unit(c.chord(0, c.Reach+margin))
	right, leftmost, length := math.Inf(1), math.Inf(-1), 0.0
	for stage := range c.ahead(Progress{}) {
		length += stage.Length()
	}
	for _, i := range c.members {
		m, start := &g.Members[i], &s.Starts[i]
		way := start.At.Pos.Sub(c.Leader.Pos)
		m.Lane, start.rank = way.Dot(left(forward)), way.Dot(forward)-length
		right, leftmost = min(right, m.Lane), max(leftmost, m.Lane)
	}
	width := min(g.spreadLanes(c, right, leftmost), 1.5*math.Sqrt(float64(len(c.members)))*g.Spacing)
	c.Open(width, margin+width/10, (right+leftmost)/2)
}

// spreadLanes scales lanes that lie between two bounds to go from 0 to 1, and returns their width.
func (g *Group) spreadLanes(c *Cluster, right, leftmost float64) (width float64) {
	if width = leftmost - right; width < g.Spacing/100 {
		width = 0
	}
	for _, i := range c.members {
		if m := &g.Members[i]; width > 0 {
			m.Lane = (m.Lane - right) / width
		} else {
			m.Lane = 0.5
		}
	}
	return width
}
