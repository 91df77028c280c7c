package sessions

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func (r *rig) hasStopped() bool {
	select {
	case <-r.stopped:
		return true
	default:
		return false
	}
}

func TestPlayersAreToldWhyAWorldStops(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{})
		p := r.join(r.front, "")
		r.stop(server.Farewell("good night"))
		p.ends(client.Shutdown, "good night")
		r.until("Serve to return", r.hasStopped)
		r.saw(1, server.Shutdown)
	})
}

func TestADrainingHostKeepsItsPlayersAndTakesNoMore(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		r := start(t, w, options{host: host.Options{Drain: time.Hour}})
		p := r.join(r.front, "")
		r.stop(server.Farewell("moving house"))
		r.run(time.Second)
		r.dial(r.front, "").ends(client.Shutdown, "moving house")
		p.path.SetDown(true)
		p.path.Cut()
		p.play(3 * time.Second)
		p.move(r.front, sim.Perfect())
		p.heardAll()
		p.Close()
		r.until("Serve to return", r.hasStopped)
		r.saw(1, server.Left)
	})
}

func TestDrainingEndsWhenItsTimeIsUp(t *testing.T) {
	eachWay(t, hosted, func(t *testing.T, w way) {
		r := start(t, w, options{host: host.Options{Drain: 5 * time.Second}})
		p := r.join(r.front, "")
		r.stop(server.Farewell("moving house"))
		r.run(4 * time.Second)
		check(t, p.err)
		r.run(2 * time.Second)
		if !r.hasStopped() {
			t.Error("the host is still serving")
		}
		p.ends(client.Shutdown, "moving house")
	})
}
