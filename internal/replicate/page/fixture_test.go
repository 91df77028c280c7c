package page_test

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

const tickRate = 10

// partBits are the sizes of the parts. Those over 64 do not fit in a row.
var partBits = []int{8, 64, 65, 1000}

// emptyStore returns a store with room for ids up to a number, and one template without rows.
func emptyStore(lastID uint32) *page.Store {
	format := &wire.Format{TickRate: tickRate}
	for _, bits := range partBits {
		format.Parts = append(format.Parts, wire.Part{MaxBits: bits})
	}
	s := page.New(format, []lod.Band{{Tolerance: 1}}, page.Grid{Size: 32, Slack: 4})
	s.Templates = []page.Template{{Name: "bare"}}
	s.GrowToID(lastID)
	return s
}

// nextTick seals a tick and begins another.
func nextTick(s *page.Store) {
	s.Seal()
	s.Begin(s.Tick + 1)
}

func pageOfID(s *page.Store, id uint32) *page.Page { return s.PageOf(&s.Entities[id]) }

func memberOf(audiences ...audience.Audience) *page.Viewer {
	var v page.Viewer
	for _, a := range audiences {
		v.Set(a, true)
	}
	return &v
}

func teamSet(teams ...audience.Team) (set audience.Teams) {
	for _, team := range teams {
		set.Add(team)
	}
	return set
}
