package reliable

import "time"

// congestion decides how many bytes to have under way, so that what arrives is still news.
//
// QUIC and TCP below it keep the network from collapsing, but they fill whatever buffers they find.
// So this goes by delay. Longer round trips may mean a queue or a longer path, and only an
// experiment tells which: hold back until any queue has drained, and measure again.
type congestion struct {
	stage stage
	// stageAt is when the last drain began, or else when it ended.
	stageAt time.Duration

	// least is the round trip without a queue. jitter is the mean difference between two samples
	// in a row, which a queue that grows or a path that changes hardly moves.
	least, latest, jitter time.Duration
	// longest is the longest round trip since the last drain began.
	longest time.Duration

	delivery delivery
	// repairShare is that of repairs among the bytes sent lately.
	repairShare float64
	// capacity is what the path is thought to carry, in bytes a second, or zero if it has shown no limit.
	// It grows from measuredCapacity while no queue forms.
	capacity, measuredCapacity float64
	limitedAt                  time.Duration

	// lastShort is the last sample that met a short queue,
	// and firstLong the first of longSamples in a row that met a long one.
	lastShort, firstLong mark
	longSamples          int
	// lastEmpty is the last sample that came near the least round trip, with no allowance for jitter.
	lastEmpty mark
	// busySince is from when the path has had no rest, as far as the current drain knows.
	busySince mark

	spare Spare
}

type stage uint8

const (
	// measuring waits for the sample that sets the least round trip.
	measuring stage = iota
	steady
	// draining leaves no room until what was under way has arrived.
	draining
)

const (
	// initialWindow may always be under way on a path that has shown no limit, and minWindow on any.
	initialWindow = 16 << 10
	minWindow     = 5 << 10
	// headroom is the burst, as a time at the recent rate, that a path without a known limit is trusted to take.
	headroom = 500 * time.Millisecond

	// A full path is kept at targetQueue. Under shortQueue it has room for more, and over longQueue it gets too much.
	shortQueue  = 50 * time.Millisecond
	targetQueue = 100 * time.Millisecond
	longQueue   = 200 * time.Millisecond
	// A long queue stands once it has been seen so long and so often. Anything less may be a late answer.
	standingSpan    = 100 * time.Millisecond
	standingSamples = 3
	// neverEmptySpan has so many samples that jitter alone seldom delays them all.
	neverEmptySpan = 500 * time.Millisecond
	// heavyLoss is three times the share that a bad radio link loses by chance.
	heavyLoss = 0.15
	// recheckSpan is how long the queue of a full path goes unquestioned. It may have given way to a longer path.
	recheckSpan = 5 * time.Second
	// limitSpan is how long a limit is kept that has not been met again.
	limitSpan = 20 * time.Second
	// minGain is the share by which the capacity first grows in a round trip.
	minGain = 1.0 / 8
)

// startsAfresh reports whether the round trip of a segment would replace all earlier ones.
func (c *congestion) startsAfresh(sent time.Duration) bool {
	return c.stage == measuring && sent >= c.stageAt
}

// sample takes the round trip of a segment, while so many bytes were under way.
func (c *congestion) sample(sent, roundTrip time.Duration, unacked int) {
	if c.latest > 0 {
		c.jitter += (min((roundTrip-c.latest).Abs(), longQueue) - c.jitter) / 16
	}
	c.latest = roundTrip
	c.longest = max(c.longest, roundTrip)
	if c.startsAfresh(sent) {
		c.setBaseline(roundTrip)
	}
	if c.stage != steady || sent < c.stageAt {
		return
	}
	c.least = min(c.least, roundTrip)
	c.spare.sample(sent, roundTrip, c.least+c.jitter*7/2)
	now := c.delivery.mark(sent + roundTrip)
	if roundTrip < c.least+shortQueue {
		c.lastEmpty = now
	}
	c.watchQueue(roundTrip-c.maxUnqueued(), now, unacked)
}

// setBaseline takes the first round trip of an empty path.
func (c *congestion) setBaseline(roundTrip time.Duration) {
	drained := c.longest-roundTrip > 2*longQueue
	// Repairs that were still under way may have made the sample long.
	if roundTrip > c.fullRoundTrip() && !drained && !c.losesMuch() {
		// The path is longer, not full. What it carried meanwhile is the least that it can.
		c.delivery.expect(c.capacity)
		c.capacity = 0
	}
	c.stage = steady
	c.least = roundTrip
}

// maxUnqueued returns the longest round trip that is no sign of a queue.
func (c *congestion) maxUnqueued() time.Duration { return c.least + 3*c.jitter }

// watchQueue starts a drain if a queue has stood for too long.
func (c *congestion) watchQueue(queue time.Duration, now mark, unacked int) {
	if queue < shortQueue {
		c.lastShort = now
	}
	if queue < longQueue {
		c.longSamples = 0
	} else {
		if c.longSamples == 0 {
			c.firstLong = now
		}
		c.longSamples++
	}
	limited := c.capacity > 0
	standing := c.longSamples >= standingSamples && now.at-c.firstLong.at >= standingSpan
	switch {
	case standing && (limited || unacked > minWindow/2): // with less under way, there is nothing to drain
		c.startDrain(c.firstLong, now.at)
	case limited && now.at-c.lastShort.at > recheckSpan:
		c.startDrain(c.lastShort, now.at)
	}
}

func (c *congestion) startDrain(busySince mark, now time.Duration) {
	c.busySince = busySince
	c.stage = draining
	c.stageAt = now
	c.longest = 0
}

// grow raises the capacity for bytes that were acknowledged, if they met no queue. It starts gently, since
// the measure was probably right, and ends by doubling in each round trip. The lull after a drain does not count.
func (c *congestion) grow(bytes int, at time.Duration) {
	metQueue := c.lastShort.at != at
	inLull := at-c.stageAt < 2*c.fullRoundTrip()
	if c.capacity == 0 || c.stage != steady || metQueue || inLull {
		return
	}
	// What is not used is not tested. But a sender keeps most of the least window in reserve, and cannot use more unless it has more.
	if c.capacity > 2*c.delivery.recentRate(at)+minWindow/2/c.fullRoundTrip().Seconds() {
		return
	}
	gain := min(max(c.capacity/c.measuredCapacity-1, minGain), 1)
	c.capacity += gain * float64(bytes) / c.fullRoundTrip().Seconds()
}

// endDrain ends one, once all that was sent before it has arrived or is about to.
// What has to be sent meanwhile is younger, and so cannot make a drain last.
func (c *congestion) endDrain(now, oldestInFlight time.Duration) {
	if c.stage == draining && oldestInFlight >= c.stageAt-c.least/2 {
		c.limit(c.delivery.rateSince(c.busySince, now), now)
		c.stage = measuring
		c.stageAt = now
		c.longSamples = 0
	}
}

func (c *congestion) limit(bytesPerSecond float64, now time.Duration) {
	c.limitedAt = now
	c.capacity = max(bytesPerSecond, 1)
	c.measuredCapacity = c.capacity
}

// sent takes each segment that goes out.
func (c *congestion) sent(bytes int, repair bool) {
	weight := float64(bytes) / initialWindow
	c.repairShare -= c.repairShare * weight
	if repair {
		c.repairShare += weight
	}
}

func (c *congestion) losesMuch() bool { return c.repairShare > heavyLoss }

// lost takes the loss of a segment. Many, while every sample meets a queue, are no
// chance, but a buffer that is full, though too small for its queue to look long.
func (c *congestion) lost(now time.Duration) {
	switch {
	case c.stage != steady || !c.losesMuch() || now-c.lastEmpty.at <= neverEmptySpan+c.least:
	case c.capacity > 0:
		c.overflowed(now)
	default:
		c.startDrain(c.lastEmpty, now)
	}
}

// overflowed notes that the path has turned packets away, so that what it delivers is all that it can.
func (c *congestion) overflowed(now time.Duration) { c.limit(c.delivery.recentRate(now), now) }

func (c *congestion) fullRoundTrip() time.Duration { return c.maxUnqueued() + targetQueue }

// window returns how many bytes may be unacknowledged.
func (c *congestion) window(now time.Duration) int {
	open := initialWindow + c.delivery.recentRate(now)*(c.least+c.maxUnqueued()+headroom).Seconds()
	if c.stage == draining {
		return 0
	}
	if now-c.limitedAt > limitSpan {
		c.capacity = 0
	}
	if c.capacity == 0 {
		return int(open)
	}
	// After a drain the path fills at its own pace, or the burst would look like the next queue.
	filling := c.least/2 + targetQueue + now - c.stageAt
	limited := max(minWindow, c.capacity*min(c.fullRoundTrip(), filling).Seconds())
	return int(min(limited, open))
}
