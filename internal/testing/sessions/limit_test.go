package sessions

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
)

func TestAnAddressHasSoManyConnections(t *testing.T) {
	eachWay(t, func(w way) bool { return w.hosted || w.relayed }, func(t *testing.T, w way) {
		o := options{gatewayPerAddress: 2}
		if w.hosted {
			o = options{host: host.Options{PerAddress: 2}, wrapped: true}
		}
		r := start(t, w, o)
		first := r.join(r.front, "")
		r.join(r.front, "")
		r.run(16 * time.Second) // so that the rate of dialling is not what refuses the next
		r.dial(r.front, "").ends(client.Full, "this address")
		if w.hosted {
			r.dial(r.direct, "").ends(client.Full, "this address")
		}
		first.Close()
		r.run(time.Second)
		r.join(r.front, "")
		r.front.remote.Store("192.0.2.2:1000")
		r.join(r.front, "")
		r.saw(4, server.Left)
	})
}

func TestAWorldHasSoManyPlayersByAllWays(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{limits: server.Limits{Players: 2}})
		first := r.join(r.front, "")
		r.join(r.direct, "")
		r.dial(r.front, "").ends(client.Full, "2 players")
		first.Close()
		r.run(time.Second)
		r.join(r.front, "")
		if ends := r.server.Stats().Ends; ends[client.Full.String()] != 1 || ends[client.Left.String()] != 1 {
			t.Errorf("the ends are %v", ends)
		}
	})
}
