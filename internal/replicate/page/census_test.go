package page_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func TestACensusCountsWhatEachViewerMaySee(t *testing.T) {
	s := emptyStore(7)
	s.Census = page.NewCensus(4)
	for i, x := range []int64{0, 3, -1, 4, 4, 4} {
		s.Place(uint32(i+1), page.Cell{X: x}, lod.Normal)
	}
	s.Place(7, page.Cell{}, page.Global)
	s.EnsureExtra(4).Access.Facts = page.Facts{HasTeam: true, Team: 1}
	s.EnsureExtra(5).Access.Facts = page.Facts{HasTeam: true, Team: 1, Secret: true}
	s.AddRule(6, page.Rule{Audience: audience.Team(2), Hides: true})
	s.TakeCensus()
	s.AddRule(6, page.Rule{Audience: audience.Team(2)}) // The census keeps the rules of its own time.

	if !slices.IsSortedFunc(s.Census.Groups, func(a, b page.Group) int { return a.Compare(b.Square) }) {
		t.Error("the groups are not in order of square")
	}
	nobodys := func(x int64) wire.Square { return wire.Square{X: x, Team: wire.NoTeam} }
	teams := wire.Square{X: 1, Team: 1}
	for team, want := range map[audience.Team]map[wire.Square]int{
		1: {nobodys(-1): 1, nobodys(0): 2, teams: 2, nobodys(1): 1},
		2: {nobodys(-1): 1, nobodys(0): 2, teams: 1},
	} {
		got := map[wire.Square]int{}
		for _, g := range s.Census.Groups {
			if memberOf(team).Sees(&g.Access) {
				got[g.Square] += g.N
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("team %d counts %v, want %v", team, got, want)
		}
	}
}

func TestACensusIsTakenOnceASecondOrWhenAskedFor(t *testing.T) {
	s := emptyStore(0)
	s.Census = page.NewCensus(4)
	var taken []int64
	for range 3 * tickRate {
		if s.Tick == tickRate+3 {
			s.Recount()
		}
		s.TakeCensus()
		taken = append(taken, s.Census.Taken)
		nextTick(s)
	}
	if got := slices.Compact(taken); !slices.Equal(got, []int64{0, tickRate, tickRate + 3, 2*tickRate + 3}) {
		t.Errorf("it was taken at the ticks %v", got)
	}
}
