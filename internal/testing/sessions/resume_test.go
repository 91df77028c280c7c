package sessions

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAllComesOnceAndInOrderAcrossCuts(t *testing.T) {
	for name, link := range map[string]sim.Link{"perfect": sim.Perfect(), "bad": sim.Bad(), "tcp": sim.TCP()} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, every, func(t *testing.T, w way) {
				r, random := start(t, w, options{}), rand.New(rand.NewPCG(7, 1))
				p := r.join(r.front, "")
				for range 20 {
					// Some cuts come before the last has been mended.
					p.play(time.Duration(random.Int64N(int64(1500 * time.Millisecond))))
					p.move(r.front, link)
				}
				p.heardAll()
				if p.dials < 15 {
					t.Errorf("the client dialled only %d times", p.dials)
				}
				r.saw(1)
			})
		})
	}
}

func TestASessionMovesBetweenAGatewayAndADirectConnection(t *testing.T) {
	eachWay(t, relayed, func(t *testing.T, w way) {
		for _, wrapped := range []bool{false, true} {
			// A client keeps to one name for its match.
			r := start(t, w, options{oneName: true, wrapped: wrapped})
			p := r.join(r.gateway, "")
			for i, d := range []*door{r.direct, r.gateway, r.direct, r.gateway} {
				p.play(time.Second)
				p.move(d, sim.Bad())
				p.play(time.Second)
				p.plays()
				if got := r.gatewayStats.Load().Players; got != i%2 {
					t.Errorf("after move %d, the gateway has %d players", i, got)
				}
			}
			p.heardAll()
			r.saw(1)
			if passed := r.wrappedBytes.Load() > 0; passed != wrapped {
				t.Errorf("bytes passed through wrappers: %v, want %v", passed, wrapped)
			}
		}
	})
}

func TestAClientResumesBeforeItsLossIsNoticed(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{limits: server.Limits{Timeout: time.Minute}})
		p := r.join(r.front, "")
		p.play(time.Second)
		p.path.Stall(true)
		p.path = r.front.Path(sim.Perfect())
		p.play(12 * time.Second)
		p.heardAll()
		r.saw(1)
		if w.relayed && r.gatewayStats.Load().Players != 1 {
			t.Errorf("the gateway has kept the first connection: %+v", r.gatewayStats.Load())
		}
	})
}

func TestASessionWaitsForItsGraceAndNoLonger(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{limits: server.Limits{Grace: 10 * time.Second}})
		p := r.join(r.front, "")
		stayAway := func(span time.Duration) {
			p.path.SetDown(true)
			p.path.Cut()
			p.play(span)
			p.path.SetDown(false)
		}
		stayAway(7 * time.Second)
		p.heardAll()
		r.saw(1)
		stayAway(11 * time.Second)
		r.saw(1, server.TimedOut)
		p.ends(client.TimedOut, "the connection was lost")
	})
}

func TestAClientThatWasAwayHearsThatItWasKicked(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{})
		p := r.join(r.front, "")
		p.path.SetDown(true)
		p.path.Cut()
		r.run(time.Second)
		r.inGame(func() { r.server.Players()[0].Kick("idle") })
		r.run(time.Second)
		p.path.SetDown(false)
		p.ends(client.Kicked, "idle")
		r.saw(1, server.Kicked)
	})
}
