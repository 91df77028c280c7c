package reliable

import (
	"encoding/binary"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/transport"
)

type segment struct {
	written, sent time.Duration
	from          int // in sender.data
	size          uint16
	tries         uint8 // 0 if not sent, and at most 3
	first, last   bool
	acked         bool
	inPacket      bool // for the packet being built
}

// sender keeps each segment until the peer has it.
type sender struct {
	rtt        rtt
	congestion congestion
	window     int
	base       uint64 // the number of segments[0]
	// segments is the end of queue: those that have not been released.
	segments, queue []segment
	data            []byte
	unacked         int // bytes
	unsent          int // bytes
	// everSent is how many of the segments have been sent, and ackedEnd how many lie up to the last one acknowledged.
	everSent, ackedEnd    int
	now, heard            time.Duration
	busy                  time.Duration // when the buffers were last well used
	repaired              uint64
	retransmitsOnReliable bool
	// progressAt is when a segment was last acknowledged.
	progressAt time.Duration
	// backoff is how many times the wait before a first probe has doubled.
	backoff uint8
	// repairDebt is how many more bytes have been repaired than arrivals have paid for.
	repairDebt int
	// streamPacket bounds the packets on a reliable connection, once Room has been asked.
	streamPacket int
	// lagging says that Room was last zero for the sake of an old segment.
	lagging bool
}

// Write queues a copy of a message that is not empty. The caller bounds the queue, by Room or Backlog.
func (s *sender) Write(message []byte) {
	s.unacked += len(message)
	s.unsent += len(message)
	released := len(s.queue) - len(s.segments)
	for first := true; len(message) > 0; first = false {
		n := min(len(message), SegmentSize)
		s.queue = append(s.queue, segment{
			written: s.now,
			from:    len(s.data),
			size:    uint16(n),
			first:   first,
			last:    n == len(message),
		})
		s.data = append(s.data, message[:n]...)
		message = message[n:]
	}
	s.segments = s.queue[released:]
}

// SetTime dates what is written next. Room and Flush do that too.
func (s *sender) SetTime(now time.Duration) { s.now = now }

// Prefetch asks for the memory that the next Write and Flush will use.
func (s *sender) Prefetch() {
	prefetch.Slice(s.segments[:min(len(s.segments)+1, cap(s.segments))])
	prefetch.Slice(s.data[len(s.data):min(len(s.data)+128, cap(s.data))])
}

// Backlog returns how many bytes the link is keeping for the peer.
func (s *sender) Backlog() int {
	if len(s.segments) == 0 {
		return 0
	}
	return len(s.data) - s.segments[0].from
}

// Unsent returns how many bytes have been written and not yet sent.
func (s *sender) Unsent() int { return s.unsent }

// Repaired returns how many bytes have been sent again.
func (s *sender) Repaired() uint64 { return s.repaired }

// RoundTrip returns the smoothed time from sending a segment to its acknowledgement.
func (s *sender) RoundTrip() time.Duration { return s.rtt.smoothed }

// maxLag is how long a segment may wait, beyond a round trip, before nothing
// more is piled up behind it.
const maxLag = 1500 * time.Millisecond

// A stream hands over whole packets only, so a large one on a thin path holds back both its news and its
// acknowledgement. An eighth of the window still takes a steady tick in one write.
const (
	minStreamPacket        = 4 << 10
	streamPacketsPerWindow = 8
)

// Room returns how many more bytes are worth writing. It is zero while the peer
// or the path is not keeping up, when they would only be stale on arrival.
func (s *sender) Room(now time.Duration) int {
	s.now = now
	s.congestion.endDrain(now, s.oldestInFlight())
	s.lagging = len(s.segments) > 0 && s.holdsUp(&s.segments[0], now)
	if s.lagging {
		return 0
	}
	window := s.congestion.window(now)
	s.streamPacket = max(minStreamPacket, window/streamPacketsPerWindow)
	pathRoom := window - s.unacked
	peerRoom := (s.window - len(s.segments)) * SegmentSize
	return max(0, min(pathRoom, peerRoom))
}

// Spare returns the meter for what is to take only the room that the path has to spare. Room still holds.
func (s *sender) Spare() *Spare { return &s.congestion.spare }

// holdsUp reports whether nothing more should be written until the oldest segment has arrived: it has
// waited too long, or even its repair has found the path full.
func (s *sender) holdsUp(oldest *segment, now time.Duration) bool {
	return now-oldest.written > maxLag+s.RoundTrip() || oldest.tries > 2 && s.congestion.capacity > 0 && s.congestion.losesMuch()
}

// oldestInFlight returns when the oldest segment was sent that is neither acknowledged nor overtaken,
// or else the present.
func (s *sender) oldestInFlight() time.Duration {
	if s.ackedEnd == s.everSent {
		return s.now
	}
	return s.segments[s.ackedEnd].written
}

// appendDue fills a packet with segments from index from on, and returns where it stopped.
func (s *sender) appendDue(packet []byte, from int, info transport.Info, now time.Duration, allowance int) ([]byte, int) {
	end := min(len(s.segments), s.window)
	if info.Reliable && s.streamPacket > 0 {
		info.MaxPayload = min(info.MaxPayload, s.streamPacket)
	}
	for i := from; i < end; i++ {
		g := &s.segments[i]
		g.inPacket = !g.acked && (g.tries == 0 || s.needsRepair(i, now, info.Reliable))
		if !g.inPacket {
			continue
		}
		if len(packet) >= allowance || len(packet)+segmentHead+int(g.size) > info.MaxPayload {
			return packet, i
		}
		head := uint32(s.base+uint64(i)) & numberMask
		if g.first {
			head |= firstFlag
		}
		if g.last {
			head |= lastFlag
		}
		packet = binary.AppendUvarint(appendUint24(packet, head), uint64(g.size))
		packet = append(packet, s.data[g.from:g.from+int(g.size)]...)
	}
	return packet, end
}

func (s *sender) markSent(from, to int, now time.Duration) {
	for i := from; i < to; i++ {
		g := &s.segments[i]
		if !g.inPacket {
			continue
		}
		s.congestion.sent(int(g.size), i < s.everSent)
		if i < s.everSent {
			g.tries = min(g.tries+1, 3)
			if i < s.ackedEnd {
				s.congestion.lost(now)
			}
			s.repaired += uint64(g.size)
			s.repairDebt += int(g.size)
		} else {
			s.everSent = i + 1
			s.unsent -= int(g.size)
			g.written = now
			g.tries = 1
		}
		g.sent = now
	}
}

func (s *sender) release(n int) {
	s.base += uint64(n)
	s.everSent -= n
	s.ackedEnd -= n
	s.segments = s.segments[n:]
	// Moving the rest only once it is the smaller half keeps the cost linear.
	if dead := len(s.data) - s.Backlog(); dead >= s.Backlog() {
		s.data = s.data[:copy(s.data, s.data[dead:])]
		s.queue = s.queue[:copy(s.queue, s.segments)]
		s.segments = s.queue
		for i := range s.segments {
			s.segments[i].from -= dead
		}
	}
}

const (
	// keptBytes is the size of buffer that is not worth shrinking.
	keptBytes = 4096
	// idleSpan is how long a larger one may go mostly unused.
	idleSpan = 2 * time.Second
)

// tidy gives back the memory that a join or a stall needed.
func (s *sender) tidy(now time.Duration) {
	s.now = now
	if cap(s.data) <= keptBytes || len(s.data) > cap(s.data)/4 {
		s.busy = now
	} else if now-s.busy > idleSpan {
		s.data = append(make([]byte, 0, max(keptBytes, 2*len(s.data))), s.data...)
		s.queue = append(make([]segment, 0, max(16, 2*len(s.segments))), s.segments...)
		s.segments = s.queue
	}
}
