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
	c.due, c.Groups, c.rules = s.Tick+int64(s.Format.TickRate), c.Groups[:0], c.rules[:0]
	c.Side, c.Taken = float64(c.Cells)*s.Grid.Size, s.Tick
	clear(c.index)
	for _, p := range s.Pages {
		if p.Class == Global {
			continue
		}
		square := wire.Square{X: floorDivide(p.Cell.X, c.Cells), Y: floorDivide(p.Cell.Y, c.Cells), Team: wire.NoTeam}
		plain := 0
		for slot := range Slots(p.Used) {
			if a := s.Access(p.IDs[slot]); a != nil {
				c.addOne(square, a)
			} else {
				plain++
			}
		}
		if plain > 0 {
			c.add(groupKey{square: square}, plain)
		}
	}
	slices.SortFunc(c.Groups, func(a, b Group) int { return a.Compare(b.Square) })
}

func (c *Census) addOne(square wire.Square, a *Access) {
	if a.HasTeam {
		square.Team = int(a.Team)
	}
	switch {
	case len(a.Rules) > 0:
		// A copy, since the rules may change before every client has been served.
		c.rules = append(c.rules, a.Rules...)
		c.Groups = append(c.Groups, Group{wire.Count{Square: square, N: 1}, Access{Facts: a.Facts, Rules: c.rules[len(c.rules)-len(a.Rules):]}})
	case a.Secret:
		c.add(groupKey{square, a.Facts}, 1)
	default:
		c.add(groupKey{square: square}, 1)
	}
}

func (c *Census) add(key groupKey, n int) {
	i, found := c.index[key]
	if !found {
		i, c.index[key] = len(c.Groups), len(c.Groups)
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
