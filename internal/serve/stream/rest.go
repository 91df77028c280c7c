package stream

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// calmSpan is how long a stream must have had nothing to say or hear before it rests. Within that, an overview has had its turn.
const calmSpan = 2 * time.Second

// rest is how near a stream is to resting. One that rests sends a packet for each heartbeat of its fanout, and gets one in answer.
type rest struct {
	resting bool
	// stirred is when it last had something to say or hear.
	stirred time.Duration
	// packets counts those that have come since the last rest message.
	packets int
}

// asked reports whether the client has sent more than its one answer. It then wants a frame, lest it time out.
func (r *rest) asked() bool { return r.packets > 1 }

// restTicks returns the pause between the frames of a resting stream. A client that answers each is well within the timeout.
func (f *Fanout) restTicks() int64 {
	longest := wire.LongestRest
	if f.lossy > 0 {
		longest = wire.LongestLossyRest
	}
	return int64(min(longest, f.limits.Timeout/4) * time.Duration(f.store.Format.TickRate) / time.Second)
}

// heartbeatSlots is how many times in a rest the worlds of a process send their heartbeats. Waking
// a thread costs more than a heartbeat does, so they go together, but not so many as to delay a busy world.
const heartbeatSlots = 5

// nextHeartbeat returns the first tick of the last slot that is within a rest from now.
func (f *Fanout) nextHeartbeat() int64 {
	format := f.store.Format
	slot := max(format.Time(f.restTicks())/heartbeatSlots, 1)
	latest := f.store.Tick + f.restTicks()
	intoSlot := (f.Epoch + format.Time(latest)) % slot
	return latest - int64(intoSlot/format.Time(1))
}

// stir ends any rest, and puts off the next.
func (s *Stream) stir() {
	if s.rest.resting {
		s.link.SetTime(s.fanout.now) // or what is written next would seem to have waited all through the rest
	}
	s.rest.resting = false
	s.rest.stirred = s.fanout.now
}

// staysSilent reports whether a resting stream has no frame in this tick.
func (s *Stream) staysSilent() bool {
	f := s.fanout
	return f.Still && f.store.Tick < f.heartbeat && !s.rest.asked()
}

// linkBusy reports whether the link has work that cannot wait for the next heartbeat. Where nothing is lost, acknowledgements can.
func (s *Stream) linkBusy() bool {
	return s.link.Unsent() > 0 || s.lossy && !s.link.Settled()
}

// reviewRest follows a tick's frames. It tells the client if the next may be long in coming.
func (s *Stream) reviewRest(w *worker, room int) {
	f := s.fanout
	if !f.Still {
		s.stir()
		return
	}
	// Without room to spare, a bubble may be silent though it has something to send.
	if !s.live || !s.bubble.Quiet() || s.allowance(room).Enters <= 0 || len(s.hero) > 0 {
		s.stir()
	}
	format := f.store.Format
	s.rest.resting = f.now-s.rest.stirred >= calmSpan && f.restTicks() > format.Ticks(wire.Heartbeat)
	if s.rest.resting {
		s.rest.packets = 0
		w.packet = wire.AppendTime(w.packet[:0], wire.RestMessage, format.Time(f.restTicks()))
		w.to(s).Write(w.packet)
	}
}

// Due returns the time until which Serve has nothing to do, unless the store changes or a packet
// arrives. For that, wake is called. ok is false if the next tick has to be served.
func (f *Fanout) Due(wake func()) (due time.Duration, ok bool) {
	due = f.store.Format.Time(f.heartbeat)
	for _, s := range f.streams {
		if s.conn == nil || !s.rest.resting || s.rest.asked() || s.linkBusy() || !transport.Notify(s.conn, wake) {
			return 0, false
		}
		due = min(due, s.heard+f.limits.Timeout)
	}
	return due, f.Still
}
