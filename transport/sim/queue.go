package sim

import (
	"math/bits"
	"time"
)

const (
	maxQueuedPackets = 1024
	maxQueuedBytes   = 1 << 20

	// The first buffers are large enough that light traffic never outgrows them.
	minPackets = 32
	minBuffer  = 2 << 10
)

// arrival says when something reaches its end of a connection.
type arrival struct {
	due  time.Duration
	held bool // by a stall, whatever the time
}

func (a arrival) arrived(now time.Duration) bool { return !a.held && a.due <= now }

func (a arrival) after(b arrival) bool {
	if a.held != b.held {
		return a.held
	}
	return a.due > b.due
}

func (a *arrival) hold(now time.Duration) { a.held = !a.arrived(now) }

func (a *arrival) release(now time.Duration) {
	if a.held {
		*a = arrival{due: max(a.due, now)}
	}
}

type packet struct {
	arrival
	start, end int // in queue.data
}

// queue holds the packets of one direction, in flight or unread. Their bytes share
// one buffer, so that packets of changing sizes cause no allocation.
type queue struct {
	packets     []packet // from head on, in order of arrival
	head        int
	data, spare []byte
	bytes       int // of data that is still wanted

	cause error   // why the connection ends, once it is ending
	end   arrival // of that news, which no packet follows
}

func (q *queue) waiting() []packet { return q.packets[q.head:] }

func (q *queue) fits(size int) bool {
	n := len(q.waiting())
	return n == 0 || n < maxQueuedPackets && q.bytes+size <= maxQueuedBytes
}

func (q *queue) lastDue() time.Duration {
	if w := q.waiting(); len(w) > 0 {
		return w[len(w)-1].due
	}
	return 0
}

func (q *queue) push(data []byte, due time.Duration, held bool) {
	if len(q.data)+len(data) > cap(q.data) {
		q.compactData(len(data))
	}
	if len(q.packets) == cap(q.packets) {
		q.compactPackets()
	}
	p := packet{arrival{due, held}, len(q.data), len(q.data) + len(data)}
	q.data = append(q.data, data...)
	q.bytes += len(data)

	i := len(q.packets)
	q.packets = append(q.packets, p)
	for ; i > q.head && q.packets[i-1].after(p.arrival); i-- {
		q.packets[i] = q.packets[i-1]
	}
	q.packets[i] = p
}

// compactData moves the wanted bytes to the spare buffer, with room for size more and
// as much again, so that the cost of moving is spread over many packets.
func (q *queue) compactData(size int) {
	to := emptied(q.spare, max(2*(q.bytes+size), cap(q.data)))
	if cap(q.data) < cap(to) {
		q.spare = make([]byte, 0, cap(to)) // now, rather than in some later, steady tick
	} else {
		q.spare = q.data
	}
	for i := range q.waiting() {
		p := &q.packets[q.head+i]
		start := len(to)
		to = append(to, q.data[p.start:p.end]...)
		p.start, p.end = start, len(to)
	}
	q.data = to
}

func (q *queue) compactPackets() {
	w, to := q.waiting(), q.packets[:0]
	if 2*len(w) >= cap(to) {
		to = make([]packet, 0, max(minPackets, 2*cap(to)))
	}
	to = append(to, w...)
	q.packets, q.head = to, 0
}

// pop removes the first packet if it has arrived. Its data is valid until the next push.
func (q *queue) pop(now time.Duration) (data []byte, due time.Duration) {
	w := q.waiting()
	if len(w) == 0 || !w[0].arrived(now) {
		return nil, 0
	}
	data, due = q.data[w[0].start:w[0].end], w[0].due
	q.bytes -= len(data)
	q.head++
	if len(w) == 1 {
		q.packets, q.head, q.data = q.packets[:0], 0, q.data[:0]
	}
	return data, due
}

func (q *queue) loseInFlight(now time.Duration) {
	for last := len(q.packets) - 1; last >= q.head && !q.packets[last].arrived(now); last-- {
		q.bytes -= q.packets[last].end - q.packets[last].start
		q.packets = q.packets[:last]
	}
}

func (q *queue) hold(now time.Duration) {
	for i := range q.waiting() {
		q.packets[q.head+i].hold(now)
	}
	q.end.hold(now)
}

func (q *queue) release(now time.Duration) {
	for i := range q.waiting() {
		q.packets[q.head+i].release(now)
	}
	q.end.release(now)
}

func (q *queue) finish(cause error, due time.Duration, held bool) {
	q.cause, q.end = cause, arrival{due, held}
}

func (q *queue) ended(now time.Duration) bool { return q.cause != nil && q.end.arrived(now) }

// emptied returns an empty buffer with room for size bytes: b, if it is large enough.
func emptied(b []byte, size int) []byte {
	if size <= cap(b) {
		return b[:0]
	}
	return make([]byte, 0, max(minBuffer, 1<<bits.Len(uint(size-1))))
}
