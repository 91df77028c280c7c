package reliable

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrTooLarge is wrapped by the error for a message over the limit.
var ErrTooLarge = errors.New("message too large")

type earlySegment struct {
	number uint64
	head   uint32
	data   []byte
}

// receiver puts segments back in order, and messages back together.
type receiver struct {
	window     uint64
	maxMessage int
	next       uint64
	early      []earlySegment // by number
	spare      [][]byte
	partial    []byte
	busy       time.Duration // when partial or early was last needed

	unacked      int // bytes received since the last acknowledgement
	unackedSince time.Duration
}

func (r *receiver) take(head uint32, data []byte, at time.Duration, h Handler) error {
	if r.unacked == 0 {
		r.unackedSince = at
	}
	r.unacked += len(data)
	gap := ahead(head, r.next)
	switch {
	case gap < 0:
		return nil
	case uint64(gap) >= r.window:
		return errors.New("segment beyond the window")
	case gap > 0:
		r.busy = at
		r.bufferEarly(r.next+uint64(gap), head, data, h)
		return nil
	}
	if err := r.deliver(head, data, at, h); err != nil {
		return err
	}
	return r.deliverEarly(at, h)
}

// deliverEarly delivers the buffered segments whose turn has come.
func (r *receiver) deliverEarly(at time.Duration, h Handler) (err error) {
	n := 0
	for ; err == nil && n < len(r.early) && r.early[n].number == r.next; n++ {
		err = r.deliver(r.early[n].head, r.early[n].data, at, h)
		r.spare = append(r.spare, r.early[n].data[:0])
	}
	r.early = slices.Delete(r.early, 0, n)
	return err
}

func (r *receiver) bufferEarly(number uint64, head uint32, data []byte, h Handler) {
	i, seen := slices.BinarySearchFunc(r.early, number, func(e earlySegment, n uint64) int {
		return cmp.Compare(e.number, n)
	})
	if seen {
		return
	}
	var buffer []byte
	if n := len(r.spare); n > 0 {
		buffer = r.spare[n-1]
		r.spare = r.spare[:n-1]
	}
	r.early = slices.Insert(r.early, i, earlySegment{number, head, append(buffer, data...)})
	if head&firstFlag != 0 && head&lastFlag != 0 {
		h.Early(data)
	}
}

func (r *receiver) deliver(head uint32, data []byte, at time.Duration, h Handler) error {
	r.next++
	first := head&firstFlag != 0
	last := head&lastFlag != 0
	switch {
	case first != (len(r.partial) == 0):
		return errors.New("segment out of place in its message")
	case len(r.partial)+len(data) > r.maxMessage:
		return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, r.maxMessage)
	case first && last:
		return h.Message(data)
	}
	r.busy = at
	r.partial = append(r.partial, data...)
	if !last {
		return nil
	}
	message := r.partial
	r.partial = r.partial[:0]
	return h.Message(message)
}

// appendAck starts a packet, with an acknowledgement if there is anything new to acknowledge.
// Its ranges begin at early[i]. It returns where the next must begin, or 0 if none is left out.
func (r *receiver) appendAck(packet []byte, i int) ([]byte, int) {
	if r.unacked == 0 {
		return append(packet, 0), 0
	}
	packet = appendUint24(append(packet, ackFlag), uint32(r.next&numberMask))
	end := r.next
	for i < len(r.early) && packet[0]&maxRanges < maxRanges {
		packet[0]++ // The first byte counts the ranges.
		start := r.early[i].number
		packet = binary.AppendUvarint(packet, start-end)
		end = start
		for i < len(r.early) && r.early[i].number == end {
			i++
			end++
		}
		packet = binary.AppendUvarint(packet, end-start)
	}
	if i == len(r.early) {
		return packet, 0
	}
	return packet, i
}

// Where nothing is ever repaired, an acknowledgement only makes room, so it can
// wait for company: each packet costs the server a system call.
const (
	maxAckDelay = 200 * time.Millisecond
	urgentBytes = initialWindow / 4
)

func (r *receiver) ackDue(now time.Duration, reliable bool) bool {
	return r.unacked > 0 && (!reliable || r.unacked >= urgentBytes || now-r.unackedSince >= maxAckDelay)
}

// tidy gives back the memory that a large message or a burst of loss needed.
func (r *receiver) tidy(now time.Duration) {
	if now-r.busy < idleSpan {
		return
	}
	if len(r.partial) == 0 && cap(r.partial) > keptBytes {
		r.partial = nil
	}
	const keptBuffers = 16
	if len(r.spare) > keptBuffers {
		r.spare = slices.Clone(r.spare[:keptBuffers])
	}
}
