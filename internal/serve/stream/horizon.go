package stream

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
)

// horizon finds a tick that a client had applied before it wrote any message that is still to come. A command
// may wait for minutes in a client that is away, and the ids in it mean what they meant when it was written.
//
// An acknowledgement alone does not tell, since it overtakes the commands that wait. But pings wait
// in line with them, and say when they were written.
type horizon struct {
	// applied is that tick, and delivered the latest whose frames are known to be acknowledged. Neither falls.
	applied, delivered int64

	// sent waits for the client to acknowledge it. Then, as acked, it waits for a ping that was written after that.
	sent, acked checkpoint
	delay       leastDelay
}

// checkpoint is the end of a tick's frames in the stream.
type checkpoint struct {
	waiting         bool
	tick            int64
	position        uint64
	sentAt, ackedAt time.Duration
}

// outdated is how much newer a checkpoint must be to take the place of one that waits for its ping. If
// any could, then none would ever be reached. If none could, the end of a stall would take two pings.
const outdated = 5 * time.Second

// advance follows the reading of packets. The frames of all ticks up to the given one have been written to the link.
func (h *horizon) advance(link *reliable.Link, tick int64, now time.Duration) {
	written, delivered := link.Progress()
	if h.sent.waiting && delivered >= h.sent.position {
		if !h.acked.waiting || h.sent.sentAt-h.acked.sentAt > outdated {
			h.acked = h.sent
			h.acked.ackedAt = now
		}
		h.delivered = max(h.delivered, h.sent.tick)
		h.sent.waiting = false
	}
	if !h.sent.waiting {
		h.sent = checkpoint{waiting: true, tick: tick, position: written, sentAt: now}
	}
}

// ping takes one that comes in its turn, with the client's time in it.
func (h *horizon) ping(written, arrival time.Duration) {
	undelayed := written + h.delay.add(arrival-written, arrival)
	if h.acked.waiting && undelayed >= h.acked.ackedAt {
		h.applied = max(h.applied, h.acked.tick)
		h.acked.waiting = false
	}
}

// leastDelay is the least difference of late between a ping's arrival and the client's time in it.
// It forgets, because a client's clock may drift, or stand still while its machine sleeps.
type leastDelay struct {
	started           bool
	current, previous time.Duration
	// age is that of the current span, and latest is the last arrival.
	age, latest time.Duration
}

// A span lasts for delaySpan, of which a silence counts as maxSilence. So the pings from before an outage outlast it.
const (
	delaySpan  = 10 * time.Second
	maxSilence = time.Second
)

// add takes a ping's delay, and returns the least of this span and the one before.
func (d *leastDelay) add(delay, arrival time.Duration) time.Duration {
	if !d.started {
		*d = leastDelay{started: true, current: delay, previous: delay, latest: arrival}
	}
	d.age += min(arrival-d.latest, maxSilence)
	d.latest = arrival
	if d.age > delaySpan {
		d.previous = d.current
		d.current = delay
		d.age = 0
	}
	d.current = min(d.current, delay)
	return min(d.current, d.previous)
}
