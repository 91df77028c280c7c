package reliable

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// bottleneck carries so many bytes a second towards the client, and queues any more.
type bottleneck struct {
	transport.Conn
	pair *pair
	rate int
	// free is when it will have carried all that it was given.
	free time.Duration
}

func (b *bottleneck) queue() time.Duration { return max(0, b.free-b.pair.net.Now()) }

func (b *bottleneck) carry(dir sim.Direction, data []byte) sim.Fate {
	if dir == sim.ToServer {
		return sim.Fate{}
	}
	b.free = b.pair.net.Now() + b.queue() + time.Duration(len(data))*time.Second/time.Duration(b.rate)
	return sim.Fate{Delay: b.queue()}
}

// Send refuses to queue, as congestion control does.
func (b *bottleneck) Send(data []byte) error {
	if b.queue() > 50*ms {
		return transport.ErrFull
	}
	return b.Conn.Send(data)
}

func TestDatagramsFillAThinPathWithoutALongQueue(t *testing.T) {
	for _, rate := range []int{20_000, 100_000, 1_000_000} {
		for _, refuses := range []bool{false, true} {
			p := newPair(t, 1, sim.Link{Latency: 50 * ms}, 0)
			b := &bottleneck{pair: p, rate: rate}
			p.path.Intercept(b.carry)
			p.run(time.Second, nil)
			if b.Conn = p.server.conn; refuses {
				p.server.conn = b
			}
			p.run(10*time.Second, func(now time.Duration) { p.server.fill(now, 500) })
			before := p.client.bytes
			var waits []time.Duration
			p.run(time.Minute, func(now time.Duration) {
				p.server.fill(now, 500)
				waits = append(waits, b.queue()+time.Duration(p.server.Unsent())*time.Second/time.Duration(rate))
			})
			used := float64(p.client.bytes-before) / 60 / float64(rate)
			if slices.Max(waits) > 700*ms || used < 0.9 {
				t.Errorf("at %d bytes a second, refusing %v: waits of up to %v, and %.2f of the path used", rate, refuses, slices.Max(waits), used)
			}
		}
	}
}

func TestALongerPathIsNotTakenForAQueue(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 20 * ms}, 0)
	p.run(5*time.Second, func(time.Duration) { p.server.write(100) })
	p.path.SetLink(sim.Link{Latency: 400 * ms})
	fill := func(now time.Duration) { p.server.fill(now, SegmentSize) }
	p.run(30*time.Second, fill)
	before := p.client.bytes
	p.run(4*time.Second, fill)
	// Caution alone would allow 8 kB a second.
	if rate := (p.client.bytes - before) / 4; rate < 500_000 {
		t.Errorf("%d bytes a second", rate)
	}
}

// Reliable events are written whatever the room, so the link is never without a segment under way.
func TestRoomReturnsThoughTheLinkIsNeverAtRest(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 10 * ms}, 0)
	var lastRoom, longestWait time.Duration
	play := func(now time.Duration) {
		p.server.write(10)
		if p.server.Room(now) > 0 {
			p.server.write(1000)
			lastRoom = now
		}
		longestWait = max(longestWait, now-lastRoom)
	}
	p.run(2*time.Second, play)
	p.path.SetLink(sim.Link{Latency: 200 * ms})
	p.run(time.Minute, play)
	if longestWait > 500*ms {
		t.Errorf("there was no room for %v", longestWait)
	}
}

func TestNewsStaysFreshOnAThinStream(t *testing.T) {
	const capacity = 20_000
	p := newPair(t, 1, sim.Link{Latency: 50 * ms, Capacity: capacity, Reliable: true}, 0)
	fill := func(now time.Duration) { p.server.fill(now, 500) }
	p.run(10*time.Second, fill)
	before, most := p.client.bytes, 0
	p.run(time.Minute, func(now time.Duration) {
		fill(now)
		most = max(most, p.server.Backlog())
	})
	if carried := (p.client.bytes - before) / 60; most > 3*capacity/2 || carried < 9*capacity/10 {
		t.Errorf("it carried %d bytes a second, with up to %d under way", carried, most)
	}
}

func TestThroughputReturnsWithCapacity(t *testing.T) {
	for _, latency := range []time.Duration{10 * ms, 100 * ms, 230 * ms} {
		p := newPair(t, 1, sim.Link{Latency: 10 * ms, Capacity: 20_000}, 0)
		fill := func(now time.Duration) { p.server.fill(now, 500) }
		p.run(12*time.Second, fill)
		p.path.SetLink(sim.Link{Latency: latency, Capacity: 200_000})
		p.run(7*time.Second, fill)
		before := p.client.bytes
		p.run(3*time.Second, fill)
		if rate := (p.client.bytes - before) / 3; rate < 150_000 {
			t.Errorf("at a latency of %v, %d bytes a second", latency, rate)
		}
	}
}

// The queue of such a buffer never looks long, so only the losses tell that the path is full.
func TestAShallowBufferIsNotKeptOverflowing(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 240 * ms, Capacity: 10_000, Buffer: 200 * ms}, 0)
	offer := func(now time.Duration) {
		if p.server.Room(now) > 0 {
			p.server.write(400)
		}
	}
	p.run(10*time.Second, offer)
	before, repaired := p.client.bytes, p.server.Repaired()
	p.run(time.Minute, offer)
	carried, again := p.client.bytes-before, int(p.server.Repaired()-repaired)
	if t.Logf("%d bytes were carried, and %d sent again", carried, again); again > carried/4 || carried < 400_000 {
		t.Fail()
	}
}
