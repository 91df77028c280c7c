package publish

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

func TestLongListsOfRulesAndAudiencesAgreeWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pool := []audience.Audience{audience.Everyone}
	for i := range 40 {
		pool = append(pool, audience.Owner(i), audience.Team(6*i), audience.Player(i), audience.Group(fmt.Sprint(i)))
	}
	type ruleKey struct {
		to     audience.Audience
		fields string
	}
	for range 200 {
		var access page.Access
		var viewer page.Viewer
		hides, joined := map[ruleKey]bool{}, map[audience.Audience]bool{audience.Everyone: true}
		ruleRate, joinRate := 1+random.IntN(30), 1+random.IntN(10)
		for range 20 {
			var changes []ruleChange
			for order := range random.IntN(ruleRate) {
				rule := page.Rule{Audience: pool[random.IntN(len(pool))], Hides: random.IntN(4) > 0}
				if random.IntN(4) == 0 {
					rule.Fields, rule.Hides = "notes", false
				}
				change := ruleChange{rule: rule, holds: random.IntN(3) > 0, order: order}
				changes = append(changes, change)
				if key := (ruleKey{rule.Audience, rule.Fields}); change.holds {
					hides[key] = rule.Hides
				} else {
					delete(hides, key)
				}
			}
			for _, sorted := range byEntity(changes) {
				applyChanges(&access, sorted)
			}
			for range random.IntN(joinRate) {
				a := pool[1+random.IntN(len(pool)-1)]
				joined[a] = random.IntN(3) > 0
				viewer.Set(a, joined[a])
			}
			var hidden, revealed, granted bool
			for key, h := range hides {
				if joined[key.to] {
					hidden, revealed, granted = hidden || h, revealed || !h && key.fields == "", granted || key.fields != ""
				}
			}
			if len(access.Rules) != len(hides) || viewer.Sees(&access) != (revealed || !hidden) || viewer.Reads(&access, "notes") != granted {
				t.Fatalf("the rules %v are not %v, or are misread for %v", access.Rules, hides, viewer.Audiences())
			}
			if slices.ContainsFunc(pool, func(a audience.Audience) bool { return viewer.In(a) != joined[a] }) {
				t.Fatalf("the viewer is in %v, not in %v", viewer.Audiences(), joined)
			}
		}
	}
}
