package reliable

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestSilenceIsProbedAtBothEndsAndEverMoreSlowly(t *testing.T) {
	l := New(Options{SendWindow: 8})
	l.Write([]byte("a"))
	flush(l, 0)
	receive(t, l, 10*ms, nil, ack(1))
	for _, b := range []byte("bcd") {
		l.Write([]byte{b})
	}
	flush(l, 10*ms)
	var probes []time.Duration
	for now := 10 * ms; now < 4*time.Second; now += 10 * ms {
		for _, sent := range flush(l, now) {
			if want := packet(piece(whole|1, "b"), piece(whole|3, "d")); !slices.Equal(sent, want) {
				t.Fatalf("at %v it sent % x, want % x", now, sent, want)
			}
			probes = append(probes, now-10*ms)
		}
	}
	want := []time.Duration{120 * ms, 240 * ms, 480 * ms, 960 * ms, 1920 * ms, 2920 * ms, 3920 * ms}
	if !slices.Equal(probes, want) {
		t.Errorf("it probed after %v, want %v", probes, want)
	}
}

func TestALongerPathIsNotTakenForLoss(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 10 * ms}, 0)
	write := func(time.Duration) { p.server.write(1000) }
	p.run(2*time.Second, write)
	p.path.SetLink(sim.Link{Latency: 400 * ms})
	p.run(5*time.Second, write)
	if again := p.server.Repaired(); again > 10_000 { // the first round trip alone has 40,000 under way
		t.Errorf("%d bytes were sent again", again)
	}
}

// Each segment is probed before its answer comes, so no round trip is measured unless the wait grows.
func TestSparseTrafficLearnsALongerPath(t *testing.T) {
	p := newPair(t, 1, sim.Link{Latency: 10 * ms}, 0)
	write := func(now time.Duration) {
		if now%time.Second == 0 {
			p.server.write(10)
		}
	}
	p.run(3*time.Second, write)
	p.path.SetLink(sim.Link{Latency: 300 * ms})
	p.run(10*time.Second, write)
	before := p.server.Repaired()
	p.run(10*time.Second, write)
	if again := p.server.Repaired() - before; again > 0 {
		t.Errorf("%d bytes were still sent again, at a round trip of %v", again, p.server.RoundTrip())
	}
}

func TestNoProbeWaitsLongerThanTheLongestSample(t *testing.T) {
	l := busyLink()
	receive(t, l, 500*ms, nil, ack(1))
	l.backoff = maxBackoff
	flush(l, 500*ms)
	expectSent(t, l, maxSample, packet(piece(whole|1, "b")))
}

func TestRepairsDoNotFloodAFullBuffer(t *testing.T) {
	const capacity = 50_000
	p := newPair(t, 1, sim.Link{Latency: 50 * ms, Capacity: capacity, Buffer: 100 * ms}, 0)
	p.run(30*time.Second, func(now time.Duration) { p.server.fill(now, 500) })
	if again := int(p.server.Repaired()); 2*again > 3*p.client.bytes || p.client.bytes < 25*capacity {
		t.Errorf("%d bytes arrived, and %d were sent again", p.client.bytes, again)
	}
}
