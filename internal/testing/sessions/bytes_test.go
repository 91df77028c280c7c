package sessions

import (
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestStatsAndBreakdownAccountForTheBytes(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{})
		// A replay takes no step before its first connection, so this is not waited for.
		check(t, r.server.Post(func() { r.server.SetBreakdown(true) }))
		r.run(time.Second)
		p := r.dial(r.front, "")
		p.path.SetLink(sim.Bad())
		p.plays()
		p.play(5*time.Second + 300*time.Millisecond)
		p.path.SetLink(sim.Perfect())
		r.run(2 * time.Second)
		r.inGame(func() { r.server.Players()[0].Kick("enough") })
		p.ends(client.Kicked, "enough")
		r.run(time.Second)

		var breakdown server.Breakdown
		r.inGame(func() { breakdown = r.server.Breakdown() })
		kinds, sum := map[string]float64{}, 0.0
		for _, share := range breakdown.Bytes {
			kinds[share.Kind] += share.Bytes
			sum += share.Bytes
		}
		stats, traffic := r.server.Stats(), p.path.Stats()
		// Goodbyes and hellos are outside the stream.
		const goodbye, hellos = 64, 512
		if missing := int64(traffic.ToClient.Bytes) - stats.SentBytes; missing < 0 || missing > goodbye {
			t.Errorf("%d bytes were sent, and Stats has %d", traffic.ToClient.Bytes, stats.SentBytes)
		}
		if got, most := stats.ReceivedBytes, int64(traffic.ToServer.Bytes); got > most || got < most*9/10-hellos {
			t.Errorf("the client sent %d bytes, of which a twentieth were lost, and Stats has %d", most, got)
		}
		if math.Abs(sum-float64(stats.SentBytes)) > 0.5 || kinds["repairs"] != float64(stats.RepairedBytes) {
			t.Errorf("Stats has %d bytes and %d of repairs, but the breakdown %v: %v", stats.SentBytes, stats.RepairedBytes, sum, kinds)
		}
		for _, kind := range []string{"enters", "events", "session", "packets", "repairs"} {
			if kinds[kind] <= 0 {
				t.Errorf("the breakdown has no %s: %v", kind, kinds)
			}
		}
		if w.relayed && r.gatewayStats.Load().SentBytes != stats.SentBytes {
			t.Errorf("the gateway counts %d bytes, and the world %d", r.gatewayStats.Load().SentBytes, stats.SentBytes)
		}
	})
}
