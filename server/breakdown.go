package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Breakdown says where a server's bytes and time went. docs/performance.md lists
// the kinds and the stages. Each call of Server.Breakdown makes a new one, the caller's own.
type Breakdown struct {
	// Ticks is how many steps were counted.
	Ticks int
	// Bytes has all that was sent, to all players together, largest first.
	Bytes []Share
	// Stages are the parts of a step, in order, and Systems those of the stage "systems". Both are in wall time.
	Stages, Systems []ecs.Timing
}

// Share is the bytes that were sent for one purpose. It is a plain value.
type Share struct {
	// Kind is such as "corrections", "enters", "updates" or "events".
	Kind string
	// Type is the component or event, if any. With a Type but no Field,
	// the bytes say which type and which of its fields follow.
	Type, Field string
	// Bytes is a whole number of eighths.
	Bytes float64
}

// SetBreakdown starts counting from zero with the next step, or stops and drops the counts.
// It is off by default. While it is on, it sets the clock of Systems.
func (s *Server) SetBreakdown(on bool) {
	s.nextMeter = nil
	if on {
		s.nextMeter = &meter{tally: wire.NewTally(s.format)}
	}
}

// Breakdown returns the counts since SetBreakdown, or none if it is off.
func (s *Server) Breakdown() Breakdown {
	m := s.nextMeter
	if m == nil || m.ticks == 0 {
		return Breakdown{}
	}
	return Breakdown{Ticks: m.ticks, Bytes: m.shares(), Stages: slices.Clone(m.stages), Systems: s.systems.Timings()}
}

// meter is a breakdown under way. A nil one counts nothing.
type meter struct {
	ticks int
	tally *wire.Tally
	// These are in bytes.
	heroes, session, packets, repairs int64
	stopwatch
}

// startMeter begins a step.
func (s *Server) startMeter(now time.Time) {
	if s.meter != s.nextMeter {
		var clock func() time.Time
		if s.meter = s.nextMeter; s.meter != nil {
			clock = time.Now
		}
		s.systems.SetClock(clock)
		for _, session := range s.door.sessions {
			session.ledger = nil
		}
	}
	if s.meter != nil {
		s.meter.start(now)
	}
}

// finish counts the step's bytes. That is a stage of its own, so that it does not inflate another.
func (m *meter) finish(s *Server) {
	if m == nil {
		return
	}
	for _, session := range s.door.sessions {
		if l := session.ledger; l != nil {
			from := 0
			for _, end := range l.ends {
				m.count(l.messages[from:end], s.tick, session.origin)
				from = end
			}
			m.packets, m.repairs = m.packets+l.packets, m.repairs+l.repairs
			*l = ledger{messages: l.messages[:0], ends: l.ends[:0]}
		}
	}
	m.ticks++
	m.lap("breakdown", time.Now())
}

// count takes the origin as of the end of the step, since it moves before anything is written relative to it.
func (m *meter) count(message []byte, tick int64, origin wire.Origin) {
	switch wire.KindOf(message) {
	case wire.FrameMessage:
		_ = m.tally.Add(message, tick, &origin) // a fault shows as the kind "unread"
	case wire.HeroMessage:
		m.heroes += int64(len(message))
	default:
		m.session += int64(len(message))
	}
}

func (m *meter) shares() []Share {
	var shares []Share
	add := func(kind, typ, field string, bits int64) {
		if bits != 0 {
			shares = append(shares, Share{kind, typ, field, float64(bits) / 8})
		}
	}
	m.tally.Each(add)
	add("heroes", "", "", 8*m.heroes)
	add("session", "", "", 8*m.session)
	add("packets", "", "", 8*m.packets)
	add("repairs", "", "", 8*m.repairs)
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return shares
}

// ledger is what a session has sent in this step, while there is a meter.
type ledger struct {
	messages []byte
	ends     []int
	// packets is the bytes that the link added, and repairs those that it sent again.
	packets, repairs int64
}

// openLedger returns nil if nothing is being counted.
func (s *session) openLedger() *ledger {
	if s.ledger == nil && s.server.meter != nil {
		s.ledger = new(ledger)
	}
	return s.ledger
}

func (s *session) noteWrite(message []byte) {
	if l := s.openLedger(); l != nil {
		l.messages = append(l.messages, message...)
		l.ends = append(l.ends, len(l.messages))
	}
}

// Origin implements wire.OriginSink.
func (s *session) Origin() *wire.Origin { return &s.origin }

// noteFlush divides the bytes of a flush, given the link's figures from before it.
func (s *session) noteFlush(sent, unsent int, repaired uint64) {
	if l := s.openLedger(); l != nil {
		again, fresh := int64(s.Link.Repaired()-repaired), int64(unsent-s.Link.Unsent())
		l.packets, l.repairs = l.packets+int64(sent)-again-fresh, l.repairs+again
	}
}
