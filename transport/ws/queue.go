package ws

import (
	"math/bits"
	"sync"
	"time"
)

// message is one packet in a queue. Messages are pooled by size across all
// connections, so an idle connection holds none.
type message struct {
	data    []byte
	arrived time.Time
	next    *message
}

const (
	minSizeBits = 6
	maxSizeBits = 16
	maxPayload  = 1 << maxSizeBits
)

var messagePools [maxSizeBits - minSizeBits + 1]sync.Pool

func sizeClass(size int) int { return max(0, bits.Len(uint(size-1))-minSizeBits) }

// newMessage returns a copy of data, which holds from 1 to maxPayload bytes.
func newMessage(data []byte) *message {
	class := sizeClass(len(data))
	m, ok := messagePools[class].Get().(*message)
	if !ok {
		m = &message{data: make([]byte, 0, 1<<(minSizeBits+class))}
	}
	m.data = append(m.data[:0], data...)
	return m
}

// newArrival is newMessage for one that has just arrived.
func newArrival(data []byte) *message {
	m := newMessage(data)
	m.arrived = time.Now()
	return m
}

func (m *message) free() { messagePools[sizeClass(cap(m.data))].Put(m) }

// queue is a first-in, first-out list of messages.
type queue struct {
	head, tail   *message
	count, bytes int
}

func (q *queue) fits(size, maxBytes int) bool {
	return q.count < maxQueuedPackets && q.bytes+size <= maxBytes
}

func (q *queue) push(m *message) {
	if q.head == nil {
		q.head = m
	} else {
		q.tail.next = m
	}
	q.tail = m
	q.count++
	q.bytes += len(m.data)
}

// pop returns nil if the queue is empty.
func (q *queue) pop() *message {
	m := q.head
	if m == nil {
		return nil
	}
	q.head, m.next = m.next, nil
	if q.head == nil {
		q.tail = nil
	}
	q.count--
	q.bytes -= len(m.data)
	return m
}
