package session

import (
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
)

func (w *world) joinWithKey(name string, identity any) *fakeSeat {
	seat, _ := w.open(accept.Caller{Hello: wire.Hello{Key: wire.Token{1}}, Verdict: accept.Verdict{Identity: identity}})
	seat.session.Receive(wire.Join{Payload: []byte(name)}.Append(nil), 0)
	w.run(1)
	return seat
}

func TestAKeyTakesOverOnlyUnderTheSameIdentity(t *testing.T) {
	w := newWorld(t)
	first := w.joinWithKey("A", "ada")
	w.joinWithKey("B", "ada")
	first.ended(t, wire.Kicked, "joined again")
	w.joinWithKey("C", "bo")
	w.saw(t, "+A=A-A+C")
}

func TestAPlayerWhoStepsAwayIsKeptForAMomentOnly(t *testing.T) {
	w := newWorld(t)
	w.Limits.Grace = 3 * awayGrace
	away := &wire.Bye{Code: wire.Left, Text: awayText}
	ticks := int(w.Store.Format.Ticks(awayGrace))

	w.joinWithKey("A", nil).session.Disconnect(away)
	w.run(ticks - 2)
	second := w.joinWithKey("A", nil)
	w.run(2 * ticks)
	w.saw(t, "+A=A")

	second.session.Disconnect(away)
	w.run(ticks + 1)
	second.ended(t, wire.Left, "")
	w.join("B", accept.Pass{}).session.Disconnect(away) // without a key, nobody can come back
	w.run(1)
	w.saw(t, "+A=A-A+B-B")
	if len(w.byKey) > 0 {
		t.Errorf("%d keys are still held", len(w.byKey))
	}
}

func TestOneKeyCannotFillAWorldWithSessionsThatNeverJoin(t *testing.T) {
	w := newWorld(t)
	w.joinWithKey("A", nil)
	for range 10 {
		if _, bye := w.open(accept.Caller{Hello: wire.Hello{Key: wire.Token{1}}}); bye != nil {
			t.Fatal(bye)
		}
	}
	if w.run(1); w.Len() != 2 {
		t.Errorf("the key has %d sessions", w.Len())
	}
}
