package e2e

import (
	"math"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// What the simulator does to links, and its check of liveness.

// beacon is an entity that everybody holds, and whose Health tells the simulated time.
// Its changes travel like any others, so a client's copy shows how old that client's picture is.
type beacon struct {
	entity ecs.Entity
	// ballast is how many bytes of its Name change on each tick, to fill thin links.
	ballast int
}

const maxBallast = 1500

func (s *simulation) lightBeacon() {
	ticks := int(s.Network.Now() / tick)
	ecs.Set(s.world, s.beacon.entity, Health{HP: uint8(ticks % 256), Shield: uint8(ticks / 256)})
	ecs.Set(s.world, s.beacon.entity, Name{strings.Repeat(string(rune('a'+ticks%26)), s.beacon.ballast)})
}

// shownTime returns the time on a client's copy of the beacon, or 0 if it has none yet.
func (s *simulation) shownTime(p *simPlayer) time.Duration {
	h := seen[Health](s.game, p.Client, s.beacon.entity)
	if h == nil {
		return 0
	}
	return (256*time.Duration(h.Shield) + time.Duration(h.HP)) * tick
}

// weather is what a player's link has been like.
type weather struct {
	// spells are in order, and the last is the present.
	spells []spell
	// stream says that some connection has been a reliable one.
	stream                  bool
	stalled, down, budgeted bool
	// interrupted is when the link last carried nothing, or was not allowed to.
	interrupted time.Duration
}

type spell struct {
	from time.Duration
	ways [2]sim.Link
}

func (s *simulation) link() sim.Link {
	r := s.rand
	return sim.Link{
		Latency:     time.Duration(r.IntN(300)) * time.Millisecond,
		Jitter:      time.Duration(r.IntN(2)*r.IntN(301)) * time.Millisecond,
		Loss:        float64(r.IntN(4)) / 10,
		Duplication: float64(r.IntN(3)) / 10,
		Capacity:    []int{0, 0, 10_000, 30_000}[r.IntN(4)],
		Buffer:      []time.Duration{0, 300 * time.Millisecond, 2 * time.Second}[r.IntN(3)],
		Reliable:    r.IntN(4) == 0,
	}
}

// mildLink loses little, so that a picture is due soon and a stall stands out.
func (s *simulation) mildLink() sim.Link {
	l := s.link()
	l.Latency = time.Duration(s.rand.IntN(2)) * l.Latency
	l.Jitter /= 8
	l.Loss = []float64{0, 0, 0, 0.03}[s.rand.IntN(4)]
	return l
}

// changeLink changes one direction, or both.
func (s *simulation) changeLink(p *simPlayer, l sim.Link) {
	next := spell{from: s.Network.Now(), ways: p.spells[len(p.spells)-1].ways}
	for _, dir := range [][]sim.Direction{{sim.ToClient}, {sim.ToServer}, {sim.ToClient, sim.ToServer}}[s.rand.IntN(3)] {
		next.ways[dir] = l
		p.Path.SetOneWay(dir, l)
	}
	p.spells = append(p.spells, next)
	p.stream = p.stream || l.Reliable
}

// ride leaves the game to run for long enough that a slow stall would show. Only the links change, and they never stop.
func (s *simulation) ride() {
	s.heal()
	for _, p := range s.players {
		s.changeLink(p, s.mildLink())
	}
	s.beacon.ballast = s.rand.IntN(2) * s.rand.IntN(maxBallast)
	for range 25 * time.Second / tick {
		// Reliable events go out whatever room there is, so the link is never at rest.
		server.Emit(s.Server, server.To(audience.Everyone), Shot{})
		if p := s.players[s.rand.IntN(len(s.players))]; s.rand.IntN(100) == 0 {
			s.changeLink(p, s.mildLink())
		}
		s.run(tick)
	}
	s.beacon.ballast = 0
}

func (s *simulation) heal() {
	s.calm = true
	s.Heal()
	if s.cluster != nil {
		s.cluster.heal()
	}
	for _, p := range s.players {
		p.stalled, p.down, p.budgeted = false, false, false
		p.spells = append(p.spells, spell{from: s.Network.Now()})
	}
}

// checkLiveness demands that a client's picture is no older than its link can explain.
func (s *simulation) checkLiveness(p *simPlayer) {
	now := s.Network.Now()
	if p.stalled || p.down || p.budgeted || p.Paused || s.cluster != nil && (s.cluster.down || s.cluster.loss > 0) {
		p.interrupted = now
	}
	since := max(s.shownTime(p), p.interrupted)
	if allowed := p.explains(since); now-since > allowed {
		s.t.Fatalf("at %v the picture is from %v, but the link explains only %v since %v: %+v", now, s.shownTime(p), allowed, since, p.spells)
	}
}

const (
	// patience covers the ticks, frames and timers that no link is to blame for.
	patience = 1500 * time.Millisecond
	// settling is how long after a change the server may still go by the link as it was.
	settling = 2 * time.Second
	// recovery covers dialling again, or finding a gateway and its world.
	recovery = 4 * time.Second
)

// explains returns how long the link may take to bring anything newer than a time.
func (w *weather) explains(since time.Duration) time.Duration {
	var worst sim.Link
	changed := false
	for i, spell := range w.spells {
		if i+1 < len(w.spells) && w.spells[i+1].from < since-2*settling {
			continue
		}
		changed = changed || spell.from > since-2*settling
		for _, l := range spell.ways {
			worst.Latency = max(worst.Latency, l.Latency+l.Jitter)
			worst.Loss = max(worst.Loss, l.Loss)
			if l.Capacity > 0 && (worst.Capacity == 0 || l.Capacity < worst.Capacity) {
				worst.Capacity = l.Capacity
			}
		}
	}
	roundTrip := 2*worst.Latency + 200*time.Millisecond
	allowed := patience + time.Duration(2+w.tries(worst.Loss))*roundTrip
	if worst.Capacity > 0 {
		queued := 20_000
		if changed {
			queued += maxBallast * int((roundTrip+settling)/tick)
		}
		allowed += time.Duration(queued) * time.Second / time.Duration(worst.Capacity)
	}
	if w.interrupted > since-settling {
		allowed += recovery
	}
	return allowed
}

// tries returns how many round trips a packet may need, short of a chance of one in a hundred million.
func (w *weather) tries(loss float64) int {
	if loss == 0 {
		return 0
	}
	tries := int(math.Ceil(math.Log(1e-8) / math.Log(loss)))
	if w.stream {
		return 1 << min(tries, 6) // its timer doubles
	}
	return tries
}
