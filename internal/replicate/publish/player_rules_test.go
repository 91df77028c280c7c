package publish_test

import (
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
)

const ann, bob = audience.Player(1), audience.Player(2)

func viewer(audiences ...audience.Audience) *page.Viewer {
	var v page.Viewer
	for _, a := range audiences {
		v.Set(a, true)
	}
	return &v
}

// shows reports whether an entity's page shows it to a viewer.
func (f *fixture) shows(e ecs.Entity, v *page.Viewer) bool {
	return f.Store.Visible(f.page(e), 1<<f.state(e).Slot, v) != 0
}

func TestComponentsAndRulesDecideWhoSeesAnEntity(t *testing.T) {
	f := newFixture(t)
	rules := publish.NewRules(f.Publisher)
	e := f.spawn(at(1, 1))
	f.step()
	team := audience.Team(3)
	for _, c := range []struct {
		name   string
		change func()
		shown  bool
	}{
		{"made secret", func() { ecs.Set(f.world, e, audience.Secret{}) }, false},
		{"made public", func() { ecs.Remove[audience.Secret](f.world, e) }, true},
		{"seen by others", func() { ecs.Set(f.world, e, seenBy(4)) }, false},
		{"seen", func() { ecs.Set(f.world, e, seenBy(team)) }, true},
		{"hidden", func() { rules.Set(e, page.Rule{Audience: team, Hides: true}, true) }, false},
		{"no longer hidden", func() { rules.Set(e, page.Rule{Audience: team}, false) }, true},
	} {
		c.change()
		f.step()
		touched := f.page(e).Touched != 0
		if shown := f.shows(e, viewer(team)); shown != c.shown || !touched || !f.access(e).Veiled {
			t.Errorf("%s: shown %v, touched %v, veiled %v", c.name, shown, touched, f.access(e).Veiled)
		}
		f.step()
		if f.page(e).Changed {
			t.Errorf("%s: the page changes again", c.name)
		}
	}
}

func TestAPlayersRuleIsPublishedOnlyWhileThePlayerIsThere(t *testing.T) {
	f := newFixture(t)
	rules := publish.NewRules(f.Publisher)
	e := f.spawn(at(1, 1))
	hide := page.Rule{Audience: ann, Hides: true}
	rules.Set(e, hide, true)
	f.step()
	if len(f.access(e).Rules) > 0 {
		t.Error("the rule of an absent player is published")
	}
	var saved []page.Rule
	rules.Each(func(_ ecs.Entity, all []page.Rule, _ bool) { saved = append(saved, all...) })
	if !slices.Equal(saved, []page.Rule{hide}) {
		t.Errorf("a save would have the rules %v", saved)
	}

	rules.AddMember(ann)
	if viewer(ann).Sees(f.access(e)) {
		t.Error("the player sees the entity until the next tick")
	}
	rules.AddMember(ann)
	rules.RemoveMember(ann)
	f.step()
	if f.shows(e, viewer(ann)) {
		t.Error("the rule went while a member was left")
	}
	rules.RemoveMember(ann)
	f.step()
	if len(f.access(e).Rules) > 0 || rules.Count(ann) != 1 {
		t.Errorf("%d rules are published and %d kept, want 0 and 1", len(f.access(e).Rules), rules.Count(ann))
	}
}

func TestARuleMadeInTheStepOfADeathHolds(t *testing.T) {
	f := newFixture(t)
	rules := publish.NewRules(f.Publisher)
	e := f.spawn(at(1, 1))
	f.step()
	rules.Set(e, page.Rule{Audience: audience.Everyone, Hides: true}, true)
	f.world.Despawn(e)
	f.step()
	if viewer().Sees(f.access(e)) {
		t.Error("the last state of a hidden entity is public")
	}
}

func TestPlayersRulesAreForgotten(t *testing.T) {
	f := newFixture(t)
	rules := publish.NewRules(f.Publisher)
	hidden, revealed, dying := f.spawn(), f.spawn(), f.spawn()
	local := f.world.Spawn(must(f.world.Define("local", health{})))
	for _, e := range []ecs.Entity{hidden, revealed, dying, local} {
		rules.Set(e, page.Rule{Audience: ann, Hides: e != revealed}, true)
	}
	for i, forget := range []func(){
		rules.Tidy,
		func() { f.world.Despawn(dying) },
		func() { rules.DropAllButHides(ann) },
		func() { rules.Drop(ann) },
	} {
		forget()
		if got := rules.Count(ann); got != 3-i {
			t.Fatalf("step %d leaves %d rules", i, got)
		}
	}
}

func TestARuleIsRepeatedOnlyByOneJustLikeIt(t *testing.T) {
	// Few ids are looked up in the entity's rules, and many are matched against them.
	for _, others := range []map[audience.Player]bool{{bob: true}, {bob: true, 8: true, 9: true}} {
		f := newFixture(t)
		rules := publish.NewRules(f.Publisher)
		e := f.spawn()
		rules.Set(e, page.Rule{Audience: ann, Hides: true}, true)
		for _, hides := range []bool{false, true} {
			rules.Set(e, page.Rule{Audience: bob, Hides: hides}, true)
			if got := rules.Repeated(ann, others); got != hides {
				t.Errorf("among %v, with Hides %v, Repeated is %v", others, hides, got)
			}
		}
	}
}
