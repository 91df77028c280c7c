package clock

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const (
	ms    = time.Millisecond
	frame = 10 * ms
	tick  = 50 * ms
)

// trial runs a Clock against a server that sends a frame on each tick and answers pings.
// Both directions are ordered streams, in which a lost packet holds up those behind it.
type trial struct {
	*testing.T
	clock           Clock
	rand            *rand.Rand
	latency, jitter time.Duration
	loss, drift     float64
	// stalled stops the server and its clock, paused the client, and asleep the client's clock too.
	stalled, paused, asleep bool

	now, local, server, shown time.Duration
	up, down                  []message
}

type message struct {
	due, value time.Duration
	pong       bool
}

func newTrial(t *testing.T, seed uint64) *trial {
	return &trial{T: t, rand: rand.New(rand.NewPCG(seed, 1)), latency: 100 * ms, jitter: 20 * ms, loss: 0.05, server: 30 * 24 * time.Hour}
}

func (t *trial) send(queue *[]message, m message) {
	m.due = t.now + t.latency - t.jitter + time.Duration(t.rand.Int64N(2*int64(t.jitter)+1))
	for t.rand.Float64() < t.loss {
		m.due += 3 * t.latency
	}
	if n := len(*queue); n > 0 {
		m.due = max(m.due, (*queue)[n-1].due)
	}
	*queue = append(*queue, m)
}

func (t *trial) receive(queue *[]message, f func(m message, waited time.Duration)) {
	n := 0
	for ; n < len(*queue) && (*queue)[n].due <= t.now; n++ {
		f((*queue)[n], t.now-(*queue)[n].due)
	}
	*queue = slices.Delete(*queue, 0, n)
}

// run lets time pass, and returns the worst error of the shown time.
func (t *trial) run(d time.Duration) (worst time.Duration) {
	for end := t.now + d; t.now < end; {
		t.now += frame
		if !t.stalled {
			t.serve()
		}
		if !t.asleep {
			t.local += scale(frame, 1+t.drift)
		}
		if !t.paused && !t.asleep {
			t.update()
			worst = max(worst, (t.shown - t.server).Abs())
		}
	}
	return worst
}

func (t *trial) serve() {
	if t.server += frame; t.server%tick != 0 {
		return
	}
	t.receive(&t.up, func(ping message, waited time.Duration) {
		t.send(&t.down, message{value: (t.server - waited - ping.value).Truncate(time.Microsecond), pong: true})
	})
	t.send(&t.down, message{value: t.server})
}

func (t *trial) update() {
	shown := t.clock.Advance(t.local)
	if shown < t.shown {
		t.Fatalf("at %v the shown time went back by %v", t.now, t.shown-shown)
	}
	t.shown = shown
	t.receive(&t.down, func(m message, waited time.Duration) {
		if t.local < waited {
			waited = t.local
		}
		if m.pong {
			t.clock.Pong(m.value, t.local-waited)
		} else {
			t.clock.Sent(m.value, t.local-waited)
		}
	})
	if t.now%(500*ms) == 0 || t.now < time.Second && t.now%(100*ms) == 0 {
		t.send(&t.up, message{value: t.local})
	}
}

// expect lets the clock settle, and then holds it to a limit for a span.
func (t *trial) expect(settle, span, limit time.Duration) {
	t.Helper()
	t.run(settle)
	if worst := t.run(span); worst > limit {
		t.Errorf("by %v the clock was off by %v, want at most %v", t.now, worst, limit)
	}
}

func TestAccuracy(t *testing.T) {
	for name, c := range map[string]struct {
		latency, jitter time.Duration
		loss, drift     float64
		limit           time.Duration
	}{
		"perfect":         {0, 0, 0, 0, time.Microsecond},
		"near, drifting":  {0, 0, 0, 0.001, 2 * ms},
		"distant":         {400 * ms, 0, 0, 0, time.Microsecond},
		"jitter and loss": {100 * ms, 20 * ms, 0.05, 0, 15 * ms},
		"awful":           {150 * ms, 100 * ms, 0.1, 0, 100 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				trial := newTrial(t, seed)
				trial.latency, trial.jitter, trial.loss, trial.drift = c.latency, c.jitter, c.loss, c.drift
				trial.expect(5*time.Second, time.Minute, c.limit)
			}
		})
	}
}

func TestDriftForAnHourWithAServerStall(t *testing.T) {
	for _, drift := range []float64{0.001, -0.001} {
		trial := newTrial(t, 1)
		trial.drift = drift
		trial.expect(5*time.Second, 30*time.Minute, 20*ms)
		trial.stalled = true
		trial.run(2 * time.Second)
		trial.stalled = false
		trial.expect(6*time.Second, 30*time.Minute, 20*ms)
	}
}

// Bounds from before a slip must not linger, or the clock would be a one-way delay off for seconds.
func TestRecoversFromASlipAtOnce(t *testing.T) {
	for _, slip := range []time.Duration{-2 * time.Second, 2 * time.Second} {
		var c Clock
		const delay = 100 * ms
		for i, offset := range []time.Duration{time.Hour, time.Hour + slip, time.Hour + slip} {
			local := time.Duration(i) * time.Second
			c.Pong(offset+delay, local)
			c.Sent(local+offset-delay, local)
		}
		if off := c.offset() - (time.Hour + slip); off != 0 {
			t.Errorf("after a slip of %v the estimate is off by %v", slip, off)
		}
	}
}

func TestSuspendedClient(t *testing.T) {
	t.Run("its clock runs on", func(t *testing.T) {
		trial := newTrial(t, 2)
		trial.run(10 * time.Second)
		trial.paused = true
		trial.run(5 * time.Minute)
		trial.paused = false
		trial.expect(0, 20*time.Second, 20*ms)
	})
	t.Run("its clock stops", func(t *testing.T) {
		trial := newTrial(t, 3)
		trial.run(10 * time.Second)
		trial.asleep = true
		trial.run(5 * time.Minute)
		trial.asleep = false
		trial.expect(3*time.Second, 20*time.Second, 20*ms)
	})
}

func TestWaitsForBothBounds(t *testing.T) {
	var c Clock
	c.Sent(time.Hour, time.Second)
	if shown := c.Advance(time.Second); shown != 0 || c.Running() {
		t.Fatalf("with one bound it shows %v", shown)
	}
	c.Pong(time.Hour-time.Second+200*ms, time.Second)
	if shown, want := c.Advance(2*time.Second), time.Hour+time.Second+100*ms; shown != want || !c.Running() {
		t.Fatalf("it shows %v, want %v", shown, want)
	}
}

func TestSmallErrorsAreTakenUpGently(t *testing.T) {
	trial := newTrial(t, 4)
	trial.run(10 * time.Second)
	trial.server += 150 * ms
	for range 1000 {
		before := trial.shown
		trial.run(frame)
		if off := (trial.shown - before - frame).Abs(); off > scale(frame, gentle) {
			t.Fatalf("at %v a frame of %v was off by %v", trial.now, frame, off)
		}
	}
	trial.expect(0, time.Second, 20*ms)
}

func TestNeverGoesBackwardsWhateverItIsTold(t *testing.T) {
	const most = time.Duration(1<<52) * time.Microsecond // what the wire format lets through
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 2))
		var c Clock
		var local, shown time.Duration
		for range 200 {
			local += time.Duration(r.Int64N(int64(time.Second))) - 100*ms
			switch size := most >> (r.IntN(4) * 15); r.IntN(3) {
			case 0:
				c.Sent(size, local)
			case 1:
				c.Pong(size, local)
			default:
				c.Pong(-size, local)
			}
			next := c.Advance(local)
			if next < shown {
				t.Fatalf("seed %d: went from %v to %v", seed, shown, next)
			}
			shown = next
		}
	}
}

func TestStaleFramesDoNotStandAlone(t *testing.T) {
	const second, trip = time.Second, 10 * time.Millisecond
	for name, disturb := range map[string]func(c *Clock) time.Duration{
		"after a silence": func(c *Clock) time.Duration {
			c.Sent(2*second, 30*second)
			return 30 * second
		},
		"after a slip": func(c *Clock) time.Duration {
			c.Sent(second, 2*second)
			c.Pong(-2*trip, 2*second)
			return 2 * second
		},
	} {
		var c Clock
		c.Sent(second-trip, second)
		c.Pong(trip, second)
		if now := disturb(&c); (c.Advance(now) - now).Abs() > 3*trip {
			t.Errorf("%s, the time is %v at %v", name, c.Advance(now), now)
		}
	}
}
