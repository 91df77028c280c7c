package page

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Census counts the world's entities by square, team and who may see them, once a
// second. A bubble makes its overview by adding up the groups that its client sees.
type Census struct {
	// Cells is how many of the grid's make the Side of a square.
	Cells int64
	Side  float64
	// Groups are in order of square.
	Groups []Group
	// Taken is the tick of the count.
	Taken int64

	due   int64
	index map[groupKey]int
	rules []Rule
}

// Group is entities that are counted alike.
type Group struct {
	wire.Count
	Access Access
}

type groupKey struct {
	square wire.Square
	facts  Facts
}

// NewCensus returns a census with squares of so many cells a side.
func NewCensus(cells int64) *Census { return &Census{Cells: cells, index: map[groupKey]int{}} }

// TakeCensus counts again, if the store has a census and that is due.
func (s *Store) TakeCensus() {
	c := s.Census
	if c == nil || s.Tick < c.due {
		return
	}
	c.Taken = s.Tick
	c.due = s.Tick + int64(s.Format.TickRate)
	c.Side = float64(c.Cells) * s.Grid.Size
	c.Groups = c.Groups[:0]
	c.rules = c.rules[:0]
	clear(c.index)
	for _, p := range s.Pages {
		if p.Class != Global {
			c.addPage(s, p)
		}
	}
	slices.SortFunc(c.Groups, func(a, b Group) int { return a.Compare(b.Square) })
}

func (c *Census) addPage(s *Store, p *Page) {
	square := wire.Square{X: floorDivide(p.Cell.X, c.Cells), Y: floorDivide(p.Cell.Y, c.Cells), Team: wire.NoTeam}
	public := 0
	for slot := range Slots(p.Used) {
		if a := s.Access(p.IDs[slot]); a != nil {
			c.addOne(square, a)
		} else {
			public++
		}
	}
	if public > 0 {
		c.add(groupKey{square: square}, public)
	}
}

func (c *Census) addOne(square wire.Square, a *Access) {
	if a.HasTeam {
		square.Team = int(a.Team)
	}
	switch {
	case len(a.Rules) > 0:
		// The rules are copied, since they may change before every client has been served.
		c.rules = append(c.rules, a.Rules...)
		access := Access{Facts: a.Facts, Rules: c.rules[len(c.rules)-len(a.Rules):]}
		c.Groups = append(c.Groups, Group{wire.Count{Square: square, N: 1}, access})
	case a.Secret:
		c.add(groupKey{square, a.Facts}, 1)
	default:
		c.add(groupKey{square: square}, 1)
	}
}

func (c *Census) add(key groupKey, n int) {
	i, found := c.index[key]
	if !found {
		i = len(c.Groups)
		c.index[key] = i
		c.Groups = append(c.Groups, Group{wire.Count{Square: key.square}, Access{Facts: key.facts}})
	}
	c.Groups[i].N += n
}

func floorDivide(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
