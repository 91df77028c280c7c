package sessions

import (
	"testing"
	"time"
)

func TestWhoeverIsOverloadedShedsDetailAndRecovers(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{})
		p := r.join(r.front, "")
		expect := func(when string, level int) {
			t.Helper()
			got, other := r.server.Stats().Shedding, 0
			if w.relayed {
				got, other = r.gatewayStats.Load().Shedding, got
			}
			held, omitted := p.World().Len(), r.server.Stats().Omitted
			if got != level || other != 0 || omitted != rocks-held || held == 0 || (held == rocks) != (level == 0) {
				t.Errorf("%s, the level is %d, and %d elsewhere; %d rocks are held and %d omitted", when, got, other, held, omitted)
			}
		}
		r.front.cost.Store(int64(5 * time.Millisecond))
		r.run(4 * time.Second)
		expect("with time to spare", 0)
		r.front.cost.Store(int64(100 * time.Millisecond))
		p.play(20 * time.Second)
		expect("under overload", 6)
		r.front.cost.Store(0)
		r.run(20 * time.Second)
		expect("afterwards", 0)
		p.heardAll()
		r.saw(1)
	})
}
