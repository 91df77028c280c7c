package page_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func TestWhoSeesForeseesAndReads(t *testing.T) {
	spy := &page.Access{
		Facts: page.Facts{Secret: true, HasOwner: true, Owner: 1, HasTeam: true, Team: 1, Seen: teamSet(3, 200)},
		Rules: []page.Rule{
			{Audience: audience.Team(1), Hides: true},
			{Audience: audience.Team(3), Hides: true},
			{Audience: audience.Player(5)},
			{Audience: audience.Player(5), Fields: "owner"},
		},
	}
	type rights struct{ sees, foresees, readsOwner, readsTeam, readsGroup bool }
	for name, c := range map[string]struct {
		viewer *page.Viewer
		want   rights
	}{
		"a stranger":             {memberOf(audience.Owner(2), audience.Team(2)), rights{}},
		"the owner":              {memberOf(audience.Owner(1)), rights{true, true, true, true, false}},
		"its team, despite Hide": {memberOf(audience.Team(1)), rights{true, true, false, true, false}},
		"a spectator":            {memberOf(audience.Spectators), rights{true, true, true, true, true}},
		"a team in sight":        {memberOf(audience.Team(200), audience.Group("medics")), rights{sees: true, readsGroup: true}},
		"hidden, though seen":    {memberOf(audience.Team(3)), rights{}},
		"hidden and revealed":    {memberOf(audience.Team(3), audience.Player(5)), rights{true, true, true, false, false}},
	} {
		v := c.viewer
		got := rights{v.Sees(spy), v.MaySeePlans(spy), v.Reads(spy, "owner"), v.Reads(spy, "team"), v.Reads(spy, "medics")}
		if got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestNobodysEntityDoesNotBelongToOwnerOrTeamZero(t *testing.T) {
	v := memberOf(audience.Owner(0), audience.Team(0))
	if v.Sees(&page.Access{Facts: page.Facts{Secret: true}}) {
		t.Error("a secret entity is seen")
	}
	if !v.Sees(nil) || !v.Reads(nil, "") || v.Reads(nil, "owner") || v.Reads(nil, "team") {
		t.Error("a public entity should show its public fields, and only those")
	}
}

func TestAPageMasksWhatAViewerMayNotSeeOrForesee(t *testing.T) {
	s := emptyStore(3)
	s.EnsureExtra(2).Access.Secret = true
	s.EnsureExtra(3).Access.Facts = page.Facts{Secret: true, Seen: teamSet(7)}
	s.EnsureExtra(3).SetUnplanned(wire.Leg{})
	for id := uint32(1); id <= 3; id++ {
		s.Place(id, page.Cell{}, lod.Normal)
	}
	p := pageOfID(s, 1)
	v := memberOf(audience.Team(7))
	expect := func(visible, unplanned uint64) {
		t.Helper()
		got := s.Visible(p, ^uint64(0), v)
		if got != visible || s.Unplanned(p, got, v) != unplanned {
			t.Errorf("%03b are visible and %03b unplanned, want %03b and %03b", got, s.Unplanned(p, got, v), visible, unplanned)
		}
	}
	expect(0b101, 0b100)
	s.AddRule(1, page.Rule{Audience: audience.Everyone, Hides: true})
	s.Touch(1)
	expect(0b100, 0b100)
	s.AddRule(1, page.Rule{Audience: audience.Everyone})
	s.AddRule(3, page.Rule{Audience: audience.Team(7)})
	expect(0b101, 0)
}
