package reliable

import (
	"encoding/binary"
	"errors"
	"time"
)

var errAck = errors.New("acknowledgement of a segment that was not sent")

// readAck takes the number of the first segment that the peer lacks, then ranges that it has.
func (s *sender) readAck(b []byte, ranges int, at time.Duration) ([]byte, error) {
	if len(b) < 3 {
		return nil, errPacket
	}
	end := ahead(uint24(b), s.base)
	contiguous := end
	b = b[3:]
	unacked := s.unacked
	newest, err := s.acknowledge(0, end, nil)
	for ; ranges > 0 && err == nil; ranges-- {
		var span [2]uint64 // missing, then received
		for i := range span {
			v, n := binary.Uvarint(b)
			if n <= 0 || v == 0 || v > uint64(s.window) {
				return nil, errPacket
			}
			span[i] = v
			b = b[n:]
		}
		start := end + int64(span[0])
		end = start + int64(span[1])
		newest, err = s.acknowledge(start, end, newest)
	}
	if err != nil {
		return nil, err
	}
	if newest != nil {
		s.onAcked(newest, end > int64(s.ackedEnd), unacked-s.unacked, at)
	}
	s.ackedEnd = max(s.ackedEnd, int(end))
	if contiguous > 0 {
		s.release(int(contiguous))
	}
	return b, nil
}

// acknowledge marks a range of segments, and returns the latest one that was news.
func (s *sender) acknowledge(from, to int64, newest *segment) (*segment, error) {
	if to > int64(s.everSent) {
		return nil, errAck
	}
	for i := max(from, 0); i < to; i++ {
		if g := &s.segments[i]; !g.acked {
			g.acked = true
			newest = g
			s.unacked -= int(g.size)
		}
	}
	return newest, nil
}

// onAcked takes what an acknowledgement of so many bytes says of the path.
// newHighest says that no later segment had arrived before.
func (s *sender) onAcked(newest *segment, newHighest bool, bytes int, at time.Duration) {
	s.progressAt = at
	s.congestion.delivery.total += int64(bytes)
	s.repayRepairDebt(bytes, at)
	if newest.tries == 1 {
		roundTrip := max(at-newest.sent, 0)
		s.backoff = 0
		s.rtt.add(roundTrip, s.congestion.startsAfresh(newest.sent))
		s.congestion.sample(newest.sent, roundTrip, s.unacked+bytes)
	} else if newHighest {
		// There is no telling which copy was answered. If the timeout is too short, no answer ever
		// will tell, so wait longer until one does.
		s.backoff = min(s.backoff+1, maxBackoff)
	}
	s.congestion.grow(bytes, at)
}
