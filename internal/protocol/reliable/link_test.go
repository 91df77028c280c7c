package reliable

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestEveryMessageArrivesOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		link := sim.Link{
			Latency:     time.Duration(rapid.IntRange(0, 400).Draw(t, "latency")) * ms,
			Jitter:      time.Duration(rapid.IntRange(0, 300).Draw(t, "jitter")) * ms,
			Loss:        rapid.SampledFrom([]float64{0.3, 0.05, 0}).Draw(t, "loss"),
			Duplication: rapid.SampledFrom([]float64{0.3, 0}).Draw(t, "duplication"),
			Reliable:    rapid.Bool().Draw(t, "reliable"),
		}
		first := rapid.SampledFrom([]uint64{1<<numberBits - 10, 1<<32 - 10, 0}).Draw(t, "first")
		p := newPair(t, rapid.Uint64().Draw(t, "seed"), link, first)
		ends := rapid.SampledFrom([]*end{p.server, p.client})
		for range 12 {
			switch rapid.IntRange(0, 8).Draw(t, "action") {
			case 8:
				p.path.Stall(true)
			case 7, 6:
				p.path.Stall(false)
			case 5:
				ends.Draw(t, "end").allowance = rapid.SampledFrom([]int{0, 100, 3000, math.MaxInt}).Draw(t, "allowance")
			case 4: // more than a window
				for e, n := ends.Draw(t, "end"), 0; n < e.window+10; n++ {
					e.write(2)
				}
			default:
				ends.Draw(t, "end").write(rapid.IntRange(1, 20_000).Draw(t, "size"))
			}
			p.run(time.Duration(rapid.IntRange(0, 20).Draw(t, "steps"))*step, nil)
		}
		p.path.Stall(false)
		p.server.allowance, p.client.allowance = math.MaxInt, math.MaxInt
		p.settle()
	})
}

func TestNoPacketIsTooLarge(t *testing.T) {
	// Loss in both directions makes acknowledgements long, and they share packets with segments.
	p := newPair(t, 1, sim.Link{Latency: 50 * ms, Loss: 0.3}, 0)
	for size := 1; size < 2*transport.MinPayload; size++ {
		p.server.write(size)
		p.client.write(SegmentSize)
	}
	p.settle()
	stats := p.path.Stats()
	if stats.ToClient.Largest != transport.MinPayload || stats.ToServer.Largest < SegmentSize+segmentHead+4+2*maxRanges {
		t.Errorf("the test did not reach the limits: %+v", stats)
	}
	if p.client.early == 0 {
		t.Error("no message was shown early")
	}
}

func TestReliableLinkNeverRepairsOnATimer(t *testing.T) {
	p := newPair(t, 1, sim.TCP(), 0)
	for _, stalled := range []bool{false, true, false} {
		p.path.Stall(stalled)
		p.run(10*time.Second, func(time.Duration) {
			p.server.write(500)
			p.client.write(10)
		})
	}
	p.settle()
	if n := p.server.Repaired() + p.client.Repaired(); n != 0 {
		t.Errorf("%d bytes were sent again", n)
	}
}

func TestRepairsCostLittleMoreThanTheLoss(t *testing.T) {
	for _, c := range []struct {
		link sim.Link
		most float64
	}{{sim.Bad(), 0.08}, {sim.Link{Latency: 600 * ms, Jitter: 20 * ms}, 0.02}} {
		p := newPair(t, 1, c.link, 0)
		p.run(time.Minute, func(time.Duration) { p.server.write(600) })
		p.settle()
		if share := float64(p.server.Repaired()) / float64(p.client.bytes); share > c.most {
			t.Errorf("on %+v, %.3f of the bytes were sent again", c.link, share)
		}
		if off := p.server.RoundTrip() - 2*c.link.Latency; off.Abs() > 60*ms {
			t.Errorf("on %+v, the round trip is off by %v", c.link, off)
		}
	}
}

func TestMemoryIsBoundedWhileThePeerDoesNotRead(t *testing.T) {
	for _, link := range []sim.Link{sim.Bad(), sim.TCP()} {
		p := newPair(t, 1, link, 0)
		trickle := func(now time.Duration) {
			if p.server.Room(now) > 0 {
				p.server.write(1000)
			}
		}
		p.run(5*time.Second, trickle)
		p.client.deaf = true
		p.run(5*time.Second, trickle)
		written, sent := len(p.server.sizes), p.path.Stats().ToClient.Bytes
		p.run(time.Minute, trickle)
		if len(p.server.sizes) != written || cap(p.server.data) > 128<<10 {
			t.Errorf("%d more messages were worth writing; the buffer has %d bytes", len(p.server.sizes)-written, cap(p.server.data))
		}
		if rate := (p.path.Stats().ToClient.Bytes - sent) / 60; rate > 5*SegmentSize {
			t.Errorf("a silent peer is sent %d bytes a second", rate)
		}
		p.client.deaf = false
		p.settle()
		if p.server.Room(p.net.Now()) == 0 {
			t.Error("there is no room once the peer has caught up")
		}
	}
}

func TestBuffersShrinkAfterALargeMessage(t *testing.T) {
	p := newPair(t, 1, sim.Bad(), 0)
	p.server.write(maxMessage)
	p.settle()
	p.run(2*idleSpan, nil)
	if s, r := p.server, &p.client.in; cap(s.data) > keptBytes || cap(s.queue) > 16 || cap(r.partial) > keptBytes || len(r.spare) > 16 {
		t.Errorf("the sender keeps %d bytes and %d segments, the receiver %d and %d", cap(s.data), cap(s.queue), cap(r.partial), len(r.spare))
	}
}

func TestThroughputGrowsOnALongFatPath(t *testing.T) {
	for _, reliable := range []bool{false, true} {
		p := newPair(t, 1, sim.Link{Latency: 150 * ms, Reliable: reliable}, 0)
		fill := func(now time.Duration) { p.server.fill(now, SegmentSize) }
		p.run(4*time.Second, fill)
		before := p.client.bytes
		p.run(2*time.Second, fill)
		// A window in each round trip would be 3.4 MB a second, and the first allowance 55 kB.
		if rate := (p.client.bytes - before) / 2; rate < 1_500_000 {
			t.Errorf("reliable %v: %d bytes a second", reliable, rate)
		}
	}
}

// A full window on a lossy path has more gaps than one acknowledgement can list, and waits long for some repairs.
func TestThroughputHoldsUnderLoss(t *testing.T) {
	for loss, least := range map[float64]int{0.05: 900_000, 0.3: 150_000} {
		link := sim.Bad()
		link.Loss = loss
		p := newPair(t, 1, link, 0)
		p.run(12*time.Second, func(now time.Duration) { p.server.fill(now, SegmentSize) })
		rate := p.client.bytes / 12
		p.settle()
		if share := float64(p.server.Repaired()) / float64(p.client.bytes); rate < least || share > 2*loss || p.server.RoundTrip() > 300*ms {
			t.Errorf("at a loss of %v: %d bytes a second, %.2f sent again, a round trip of %v", loss, rate, share, p.server.RoundTrip())
		}
	}
}

func TestRoundTripFollowsAPathThatSlowsDown(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 20 * ms}, 0)
	write := func(time.Duration) { p.server.write(100) }
	p.run(5*time.Second, write)
	p.path.SetLink(sim.Link{Latency: 400 * ms})
	p.run(8*time.Second, write)
	before := p.server.Repaired()
	p.run(5*time.Second, write)
	if again := p.server.Repaired() - before; again > 0 || p.server.RoundTrip() < 780*ms {
		t.Errorf("%d bytes were still sent again, at a round trip of %v", again, p.server.RoundTrip())
	}
}

func TestQueueStaysShortOnAThinPath(t *testing.T) {
	const rate = 50_000
	p := newPair(t, 1, sim.Link{Latency: 50 * ms, Reliable: true}, 0)
	var free time.Duration // when the path will have carried all that it was given
	p.path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
		if dir == sim.ToServer {
			return sim.Fate{}
		}
		free = max(free, p.net.Now()) + time.Duration(len(data))*time.Second/rate
		return sim.Fate{Delay: free - p.net.Now()}
	})
	p.run(30*time.Second, func(now time.Duration) { p.server.fill(now, 500) })
	if queue := free - p.net.Now(); queue > 1500*ms || p.client.bytes < 27*rate {
		t.Errorf("%d bytes arrived, and the queue is %v long", p.client.bytes, queue)
	}
}

func TestNoAllocationWhenWarm(t *testing.T) {
	for _, link := range []sim.Link{sim.Bad(), sim.TCP()} {
		p := newPair(t, 1, link, 0)
		p.server.sizes, p.client.sizes = make([]int, 0, 10_000), make([]int, 0, 10_000)
		write := func(time.Duration) {
			p.server.write(300)
			p.client.write(10)
		}
		p.run(time.Minute, write)
		// A longer burst of loss than any before may still grow a buffer, but not once a second.
		if n := testing.AllocsPerRun(60, func() { p.run(time.Second, write) }); n != 0 {
			t.Errorf("on %+v: %v allocations a second", link, n)
		}
	}
}

// BenchmarkBacklog shows that a segment costs the same however many wait behind it.
func BenchmarkBacklog(b *testing.B) {
	for name, backlog := range map[string]int{"1k": 1000, "1M": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			l := New(Options{SendWindow: 1})
			for range backlog {
				l.Write([]byte{1})
			}
			for b.Loop() {
				l.Write([]byte{1})
				flush(l, 0)
				if err := l.Receive(ack(l.base+1), 0, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
