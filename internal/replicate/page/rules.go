package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/audience"
)

// Rule is an exception that game code has made for one audience.
type Rule struct {
	Audience audience.Audience
	// Fields is the to= name of the fields that the rule grants. If it is empty,
	// the rule is about the entity itself, which it reveals or hides.
	Fields string
	Hides  bool
}

// CompareRules gives the order of an entity's rules. Of two that compare equal, an entity has at most one.
func CompareRules(a, b Rule) int {
	kindA, numberA, nameA := sortKey(a.Audience)
	kindB, numberB, nameB := sortKey(b.Audience)
	switch {
	case kindA != kindB:
		return cmp.Compare(kindA, kindB)
	case numberA != numberB:
		return cmp.Compare(numberA, numberB)
	case nameA != nameB:
		return strings.Compare(nameA, nameB)
	}
	return strings.Compare(a.Fields, b.Fields)
}

func sortKey(a audience.Audience) (kind int, number uint64, name string) {
	switch a := a.(type) {
	case audience.Owner:
		return 0, uint64(a), ""
	case audience.Team:
		return 1, uint64(a), ""
	case audience.Group:
		return 2, 0, string(a)
	case audience.Player:
		return 3, uint64(a), ""
	}
	switch a {
	case audience.Spectators:
		return 4, 0, ""
	case audience.Everyone:
		return 5, 0, ""
	}
	return 6, 0, ""
}

// matchRules reports whether any rule about some fields names an audience of the viewer,
// and whether one of those does not hide.
// It goes through the rules or through the audiences, whichever are fewer.
func (v *Viewer) matchRules(rules []Rule, fields string) (named, allowed bool) {
	if len(rules) <= max(shortList, len(v.audiences)) {
		for _, r := range rules {
			if r.Fields == fields && v.In(r.Audience) {
				named = true
				allowed = allowed || !r.Hides
			}
		}
		return named, allowed
	}
	lookUp := func(a audience.Audience) {
		if i, found := slices.BinarySearchFunc(rules, Rule{Audience: a, Fields: fields}, CompareRules); found {
			named = true
			allowed = allowed || !rules[i].Hides
		}
	}
	lookUp(audience.Everyone)
	for _, a := range v.audiences {
		lookUp(a)
	}
	return named, allowed
}

// AddRule gives an entity a rule between two ticks, in place of any for the same audience and fields.
// The next tick must Touch the entity.
func (s *Store) AddRule(id uint32, r Rule) {
	a := &s.EnsureExtra(id).Access
	if i, found := slices.BinarySearchFunc(a.Rules, r, CompareRules); found {
		a.Rules[i] = r
	} else {
		a.Rules = slices.Insert(a.Rules, i, r)
	}
}

// Recount has the next tick take a census, if the store has one. The last goes by the rules of its own time.
func (s *Store) Recount() {
	if s.Census != nil {
		s.Census.due = 0
	}
}
