package sleep_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func (r *rig) neverLost() {
	r.t.Helper()
	if notes := strings.Join(r.atPlayers[1:], "\n"); strings.Contains(notes, "connected false") {
		r.t.Errorf("a player has lost its connection:\n%s", notes)
	}
}

func TestOnABadLinkAPlayerKeepsTimeAndDrawsSmoothlyAfterASleep(t *testing.T) {
	const speed = 5
	for _, link := range []sim.Link{sim.Bad(), sim.TCP()} {
		for _, style := range []smooth.Style{smooth.Extrapolated(), smooth.Buffered()} {
			t.Run(fmt.Sprintf("reliable %v, mode %v", link.Reliable, style.Mode), func(t *testing.T) {
				t.Parallel()
				play(t, setting{link: link, style: style}, func(r *rig) {
					r.join(client.Options{})
					r.pictures = nil
					r.run(2 * time.Minute)
					r.must(r.game.Systems().Add(r.game.goingEast(speed)))
					r.run(3 * time.Second)
					r.neverLost()
					for i, p := range r.pictures[1:] {
						// An entity that is heard of late has to catch up, but without a jump or a step back.
						if step := p.x - r.pictures[i].x; step < -1e-6 || step > 4*speed*frame.Seconds() || math.Abs(p.time-p.at) > 0.025 {
							r.t.Fatalf("a player shows %+v after %+v", p, r.pictures[i])
						}
					}
					if x := r.pictures[len(r.pictures)-1].x; x < 2.4*speed {
						r.t.Errorf("the cart has come only %.1f m in 3 s", x)
					}
				})
			})
		}
	}
}

// Steady motion is no news, but a stream that rested would have its client follow it for seconds into an outage.
func TestSteadyMotionIsNoRest(t *testing.T) {
	play(t, setting{link: stream}, func(r *rig) {
		p := r.join(client.Options{})
		r.must(r.game.Systems().Add(r.game.goingEast(1)))
		r.run(longQuiet)
		before := p.path.Stats().ToClient.Packets
		r.run(10 * wire.Heartbeat)
		if packets := p.path.Stats().ToClient.Packets - before; packets < 10 {
			r.t.Errorf("%d packets have come in the time of ten heartbeats", packets)
		}
	})
}

func TestShortTimeoutsAreKeptAtEitherEnd(t *testing.T) {
	for _, timeouts := range []struct{ server, client time.Duration }{
		{server: time.Second}, {server: 2 * time.Second}, {client: 500 * time.Millisecond}, {client: 2 * time.Second},
	} {
		play(t, setting{link: stream, options: server.Options{Limits: server.Limits{Timeout: timeouts.server}}}, func(r *rig) {
			r.join(client.Options{Timeout: timeouts.client})
			r.run(30 * time.Second)
			r.neverLost()
		})
	}
}

func TestASilentPlayerTimesOutInASleep(t *testing.T) {
	limits := server.Limits{Timeout: 10 * time.Second, Grace: -1}
	play(t, setting{link: stream, options: server.Options{Limits: limits}}, func(r *rig) {
		p := r.join(client.Options{})
		var heard, left time.Time
		p.path.Intercept(func(dir sim.Direction, _ []byte) sim.Fate {
			if dir == sim.ToServer {
				heard = time.Now().Add(stream.Latency)
			}
			return sim.Fate{}
		})
		r.post(func(g *game) { g.OnLeave(func(*server.Player, server.Departure) { left = time.Now() }) })
		r.fallAsleep()
		r.players = nil
		r.run(15 * time.Second)
		if silence := left.Sub(heard); silence < limits.Timeout || silence > limits.Timeout+100*time.Millisecond {
			r.t.Errorf("the player has left after a silence of %v", silence)
		}
	})
}

func TestARestIsOnePacketEachWayAndShorterWherePacketsCanBeLost(t *testing.T) {
	for link, rest := range map[sim.Link]time.Duration{stream: wire.LongestRest, datagrams: wire.LongestLossyRest} {
		play(t, setting{link: link}, func(r *rig) {
			p := r.join(client.Options{})
			r.fallAsleep()
			const rests = 10
			var packets [2]int
			p.path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
				const bareAck = 4
				if link.Reliable || len(data) > bareAck {
					packets[dir]++
				}
				return sim.Fate{}
			})
			r.run(rests * rest)
			if !slices.Equal(packets[:], []int{rests, rests}) {
				r.t.Errorf("%d rests of %v took %v packets", rests, rest, packets)
			}
		})
	}
}
