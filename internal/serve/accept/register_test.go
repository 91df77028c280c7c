package accept

import "testing"

func TestATicketKeepsItsNewestSessions(t *testing.T) {
	var r Register
	pass := Pass{"ada", 2}
	first, _, _ := r.Enter(pass, "forest", 1, false)
	second, _, _ := r.Enter(pass, "desert", 2, false)
	other, _, _ := r.Enter(Pass{"bob", 1}, "forest", 3, false)
	third, replaced, _ := r.Enter(pass, "desert", 4, false)
	if replaced != first || !first.Replaced() || second.Replaced() || other.Replaced() {
		t.Fatalf("the third session replaces %+v", replaced)
	}
	if third.Vacant() || !other.Vacant() {
		t.Error("a ticket must wait for its own replaced session, and no other")
	}
	first.Leave()
	if !third.Vacant() {
		t.Error("the replaced session has left, and is still waited for")
	}
	for _, p := range []*Place{second, other, third} {
		p.Leave()
	}
	if len(r.tickets) != 0 {
		t.Errorf("these are left: %v", r.tickets)
	}
}

func TestAFullWorldTakesASessionOnlyInPlaceOfItsOwn(t *testing.T) {
	var r Register
	pass := Pass{"ada", 1}
	first, _, _ := r.Enter(pass, "forest", 1, false)
	for _, p := range []Pass{pass, {"bob", 1}, {}} {
		if _, _, ok := r.Enter(p, "desert", 2, true); ok || first.Replaced() {
			t.Errorf("%+v gets into a full world, or ends a session elsewhere", p)
		}
	}
	if _, replaced, ok := r.Enter(pass, "forest", 3, true); !ok || replaced != first {
		t.Errorf("in its own world: %v, in place of %+v", ok, replaced)
	}
}

func TestALowerLimitEndsAllThatAreBeyondIt(t *testing.T) {
	var r Register
	first, _, _ := r.Enter(Pass{"ada", 3}, "forest", 1, false)
	second, _, _ := r.Enter(Pass{"ada", 3}, "forest", 2, false)
	third, _, _ := r.Enter(Pass{"ada", 1}, "forest", 3, false)
	if !first.Replaced() || !second.Replaced() || third.Replaced() {
		t.Errorf("replaced: %v, %v and %v", first.Replaced(), second.Replaced(), third.Replaced())
	}
}
