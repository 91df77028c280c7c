package ecs_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
)

// logged is a schedule of systems that note their names when they run.
type logged struct {
	*ecs.Schedule
	t   failer
	ran []string
}

func newLogged(t failer, side ecs.Side, systems ...ecs.System) *logged {
	l := &logged{Schedule: ecs.NewSchedule(ecs.NewWorld(nil), side), t: t}
	for _, s := range systems {
		ok(t, l.Add(l.noting(s)))
	}
	return l
}

func (l *logged) noting(s ecs.System) ecs.System {
	s.Run = func(ecs.Time) { l.ran = append(l.ran, s.Name) }
	return s
}

func (l *logged) expect(names string) {
	l.t.Helper()
	equal(l.t, "Order", strings.Join(l.Order(), " "), names)
	l.ran = nil
	l.Run(ecs.Time{})
	equal(l.t, "ran", strings.Join(l.ran, " "), names)
}

func list(names string) []string { return strings.Fields(names) }

func TestSystemsKeepTheirOrderUnlessTheyAsk(t *testing.T) {
	l := newLogged(t, ecs.Both,
		ecs.System{Name: "draw", After: list("physics later")},
		ecs.System{Name: "collide", Group: "physics", After: list("physics")},
		ecs.System{Name: "input"},
		ecs.System{Name: "move", Group: "physics"},
		ecs.System{Name: "think", Before: list("physics")})
	l.expect("input think move collide draw")
	ok(t, l.Add(l.noting(ecs.System{Name: "later"})))
	l.expect("input think move collide later draw")
}

func TestSidesPickSystems(t *testing.T) {
	for side, want := range map[ecs.Side]string{ecs.Server: "c s b", ecs.Client: "c k b", ecs.Both: "c s k b"} {
		newLogged(t, side,
			ecs.System{Name: "b", After: list("s k")},
			ecs.System{Name: "s", Side: ecs.Server, After: list("c")},
			ecs.System{Name: "k", Side: ecs.Client, After: list("s")},
			ecs.System{Name: "c"}).expect(want)
	}
}

func TestDisableReplaceAndRemove(t *testing.T) {
	l := newLogged(t, ecs.Both,
		ecs.System{Name: "c"}, ecs.System{Name: "a"},
		ecs.System{Name: "b", After: list("a"), Before: list("c")})
	l.expect("a b c")
	ok(t, l.SetEnabled("b", false))
	l.expect("a c")
	ok(t, l.Replace("b", l.noting(ecs.System{Name: "new"})))
	l.expect("a c")
	ok(t, l.SetEnabled("new", true))
	l.expect("a new c")
	ok(t, l.Replace("new", l.noting(ecs.System{Name: "new", Before: list("c")})))
	l.expect("new c a")
	ok(t, l.Remove("new"))
	l.expect("c a")
}

func TestChangesByASystemCountFromTheNextRun(t *testing.T) {
	l := newLogged(t, ecs.Both, ecs.System{Name: "off"}, ecs.System{Name: "kept"})
	now := ecs.Time{Tick: 3, Now: 1.5, Delta: 0.5}
	ok(t, l.Add(ecs.System{Name: "once", Before: list("off"), Run: func(got ecs.Time) {
		equal(t, "time", got, now)
		ok(t, l.Remove("once"))
		ok(t, l.SetEnabled("off", false))
		ok(t, l.Replace("kept", ecs.System{Run: func(ecs.Time) { l.ran = append(l.ran, "replaced") }}))
		ok(t, l.Add(l.noting(ecs.System{Name: "added"})))
		mentions(t, panicOf(func() { l.Run(now) }), "from inside")
	}}))
	l.Run(now)
	l.Run(now)
	equal(t, "ran", l.ran, list("off kept replaced added"))
	equal(t, "Order", l.Order(), list("kept added"))
}

func TestBadSystemsLeaveTheScheduleAsItWas(t *testing.T) {
	l := newLogged(t, ecs.Both,
		ecs.System{Name: "a", Group: "early"}, ecs.System{Name: "b", After: list("a")}, ecs.System{Name: "bystander"})
	other := ecs.NewWorld(nil)
	for cause, s := range map[string]ecs.System{
		"c -> a -> b -> c":                   {Name: "c", After: list("b"), Before: list("early")},
		"self -> self":                       {Name: "self", After: list("self")},
		"needs a name":                       {},
		`already a system named "a"`:         {Name: "a"},
		"unknown side 7":                     {Name: "c", Side: 7},
		"Uses[0] is nil":                     {Name: "c", Uses: []ecs.Use{(*ecs.Query1[health])(nil)}},
		"Uses[1] is nil":                     {Name: "c", Uses: []ecs.Use{ecs.Read[health](), nil}},
		"another world":                      {Name: "c", Uses: []ecs.Use{ecs.NewQuery(other)}},
		"is a term other than Read or Write": {Name: "c", Uses: []ecs.Use{ecs.None[health]()}},
	} {
		mentions(t, l.Add(l.noting(s)), cause)
	}
	mentions(t, l.Add(ecs.System{Name: "c"}), `"c" has no Run`)
	mentions(t, l.Replace("a", l.noting(ecs.System{After: list("b")})), "b -> a -> b")
	mentions(t, l.Replace("a", l.noting(ecs.System{Name: "b"})), "already")
	for _, err := range []error{l.Replace("x", ecs.System{}), l.Remove("x"), l.SetEnabled("x", true)} {
		mentions(t, err, `no system is named "x"`)
	}
	l.expect("a b bystander")
}

// An order that obeys every demand proves that there is no cycle, and a named
// cycle whose every step is demanded proves that there is no such order.
func TestAddGivesAValidOrderOrARealCycle(t *testing.T) {
	names, groups := list("a b c d e f g"), []string{"", "x", "y"}
	targets := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(names, groups[1:])), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		l, systems := newLogged(t, ecs.Both), map[string]ecs.System{}
		demanded := func(first, second string) bool {
			a, b := systems[first], systems[second]
			return slices.Contains(a.Before, second) || slices.Contains(b.After, first) ||
				first != second && (slices.Contains(a.Before, b.Group) || slices.Contains(b.After, a.Group))
		}
		for _, name := range names {
			systems[name] = ecs.System{
				Name: name, Group: rapid.SampledFrom(groups).Draw(t, "group"),
				After: targets.Draw(t, "after"), Before: targets.Draw(t, "before"),
			}
			if err := l.Add(l.noting(systems[name])); err != nil {
				_, spelt, _ := strings.Cut(err.Error(), "next: ")
				cycle := strings.Split(spelt, " -> ")
				equal(t, "closed", len(cycle) > 1 && cycle[0] == cycle[len(cycle)-1], true)
				for i := 1; i < len(cycle); i++ {
					equal(t, "a step of "+spelt, demanded(cycle[i-1], cycle[i]), true)
				}
				delete(systems, name)
			}
			order := l.Order()
			equal(t, "systems", len(order), len(systems))
			for i, later := range order {
				for _, earlier := range order[:i+1] {
					if demanded(later, earlier) {
						t.Fatalf("%v has %s too late for %s", order, later, earlier)
					}
				}
			}
		}
	})
}
