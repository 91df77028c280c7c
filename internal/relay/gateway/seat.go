package gateway

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// seat stands for the session of one stream, and implements stream.Session.
//
// It suspends the stream whenever the copy lacks a change in the client's view, until it has both the
// present state and the events that were missed. A join, a resume, a gap and a jump of the view all go this way.
type seat struct {
	line   *trunk.Line
	number uint64
	stream *stream.Stream
	// admitted says that it has a player, and gone that its stream is closed.
	admitted, gone bool
	// passed is the bytes that the world has been sent, less its share of each tick since.
	passed int

	viewer *page.Viewer
	// needed are the regions of the client's sight, and near those and the ones that it may need soon.
	// used are those that the last tick needed: it may have to tell of entities that have left them.
	needed, near, used region.Set
	// owed is the world's answer to a question about the ticks after askedAfter, and good for one tick.
	// askAgain says that one came too soon.
	owed               []byte
	askedAfter         int64
	answered, askAgain bool
}

const (
	// A client is not read while the world has yet to take maxPassed bytes from it, at passRate a second.
	// So no client can fill the line, and nothing piles up while the world is silent.
	maxPassed, passRate = 64 << 10, 1 << 20
	// margin is how many cells round a view are kept at hand, so that one that moves does not have to wait.
	margin = 2
)

func (s *seat) Receive(data []byte, applied int64) {
	w := s.line.Say(trunk.Receive, s.number)
	w.Int(applied, 16)
	w.Blob(data)
	s.pass(len(data) + 8)
}

func (s *seat) pass(bytes int) {
	s.passed = max(0, s.passed+bytes)
	s.stream.Paused = s.passed >= maxPassed
}

func (s *seat) AskMissed(after int64) {
	s.line.Say(trunk.AskMissed, s.number).Int(after, 16)
	s.askedAfter = after
}

func (s *seat) Disconnect(bye *wire.Bye) {
	s.report()
	trunk.WriteBye(s.line.Say(trunk.Close, s.number), bye)
	s.gone = true
}

func (s *seat) report() { trunk.WriteStats(s.line.Say(trunk.Stats, s.number), s.stream.Stats()) }

// hear takes an operation about a seat, which is nil if it has gone meanwhile.
func (s *seat) hear(op trunk.Op, r *bitio.Reader, x *regions, buffer *[]byte) {
	if s == nil || s.gone {
		s = &seat{gone: true, viewer: new(page.Viewer)} // the operation still has to be read
	}
	switch op {
	case trunk.Attach:
		if !s.gone {
			s.stream.Attach(s)
		}
	case trunk.Admit:
		if before := r.Int(16); !s.gone {
			s.stream.Admit(before)
			s.admitted = true
		}
	case trunk.Look:
		budget, sight := r.Uint(0), pagecopy.ReadSight(r, x.copy.Store, s.viewer)
		if s.admitted && r.Err() == nil {
			s.look(&sight, int(min(budget, 1<<30)), x)
		}
	case trunk.Write:
		*buffer = trunk.Bytes(r, *buffer)
		if !s.gone && len(*buffer) > 0 {
			s.stream.Write(*buffer)
		}
	case trunk.Resume:
		s.owed, s.answered = trunk.Bytes(r, nil), true
	case trunk.Close:
		if bye := trunk.ReadBye(r); !s.gone {
			s.stream.Close(bye)
			s.Disconnect(nil) // for its last figures
		}
	default:
		r.Fail(trunk.ErrOp)
	}
}

func (s *seat) look(sight *pagecopy.Sight, budget int, x *regions) {
	grid := x.copy.Store.Grid
	s.viewer = sight.Viewer
	s.stream.Look(sight.Sight, budget)
	s.needed, s.near = sight.Pinned, region.Set{}
	s.needed.AddViews(grid, sight.Views, 0)
	s.near.AddViews(grid, sight.Views, margin)
	for r := range sight.Pinned.All() {
		s.near.AddAround(r)
	}
	x.want(&s.near)
}

// guard comes before the copy moves on to a tick, in which only some regions follow on from the last.
func (s *seat) guard(unbroken *region.Set) {
	if !s.needed.Within(unbroken) || !s.used.Within(unbroken) {
		s.stream.Suspend()
	}
	s.used = s.needed
}

// resume comes after that. The copy has some regions whole.
func (s *seat) resume(whole *region.Set) {
	switch {
	case !s.answered && !s.askAgain:
	case !s.needed.Within(whole):
		s.askAgain = true
	case s.answered:
		s.stream.Resume(s.owed)
	default:
		s.askAgain = false
		s.AskMissed(s.askedAfter)
	}
	s.owed, s.answered = nil, false
}
