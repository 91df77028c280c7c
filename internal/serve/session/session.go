// Package session keeps all of a player that outlives a connection, in the process of its world.
//
// A session's Seat is its present connection: a stream in this process, or one at a gateway.
// A client that loses it says what it holds on the next, wherever that is, and carries on.
package session

import (
	"errors"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/missed"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// Seat is the way from a world to one connection. The methods are those of stream.Stream.
type Seat interface {
	Attach(stream.Session)
	Admit(before int64)
	Look(sight page.Sight, budget int)
	Write(message []byte)
	Resume(owed []byte)
	Close(*wire.Bye)
	Stats() stream.Stats
	Witness
}

// Player is the game's side of a session.
type Player interface {
	// Inputs takes a packet of them, and Camera the place that the client asks to look at.
	Inputs(packet []byte) error
	Camera(wire.Camera)
	// Prepare comes before each tick is sent. fresh says that the client has a new stream, which has been told nothing.
	Prepare(fresh bool)
	// Return moves the player to a new session, which is to Inherit from the former.
	Return(to *Session, payload []byte)
	// Leave is the last call.
	Leave()
}

// Session is one player's stay. It belongs to the goroutine of its Table.
type Session struct {
	Interest
	// Remote is the address of its latest connection, and Identity that of its first.
	Remote   string
	Identity any
	// Build and Key are those of its client.
	Build uint32
	Key   wire.Token
	// Applied is a tick that the client had applied before it wrote anything that is still to come.
	Applied int64
	// Bye is set once the session has ended.
	Bye *wire.Bye

	table *Table
	// seat is nil while the client is away. since is when it left, or else when the session began.
	seat  Seat
	since time.Duration
	// away says that the client has said goodbye for a moment.
	away bool
	// past has the figures of earlier seats.
	past stream.Stats

	// join is a request that has not been answered, and player is set once the game has seen one.
	join      *wire.Join
	requested bool
	// offered holds the request while the client looks at the server's schema, and described says that it has been sent that.
	offered   *wire.Join
	described bool
	player    Player
	// token is zero until the game has admitted the player, after the tick before.
	token  wire.Token
	before int64
	number int64
	// place is that of its ticket, and counted says that it counts against the limit of players.
	place   *accept.Place
	counted bool

	budget int
	// looked says that the seat has the sight and the budget.
	looked bool
	// restarting lasts until a new seat's client has said how far it has got, and fresh until the tick after.
	restarting, fresh bool
	// asked says that the seat waits for what it has missed after the tick askedAfter.
	asked      bool
	askedAfter int64
	// nextAnswer is the first tick at which it may be told that again.
	nextAnswer int64
	account    missed.Account
	commands   commands
}

// End marks the session as over, unless bye is nil. The first cause stands.
func (s *Session) End(bye *wire.Bye) {
	if s.Bye == nil && bye != nil {
		s.Bye = bye
		s.table.anyEnded = true
	}
}

// Ended reports whether the session is over.
func (s *Session) Ended() bool { return s.Bye != nil }

// Active reports whether the game should still act on what the client has sent.
func (s *Session) Active() bool { return s.Bye == nil && !s.table.Closing }

// Connected is false while the client is away.
func (s *Session) Connected() bool { return s.seat != nil }

// SetBudget sets the bytes a second that the client may be sent. Zero lifts the limit.
func (s *Session) SetBudget(budget int) {
	s.looked = s.looked && budget == s.budget
	s.budget = budget
}

// Stats returns the figures of the latest seat, with the counts of all.
func (s *Session) Stats() stream.Stats {
	if s.seat == nil {
		return s.past
	}
	stats := s.seat.Stats()
	stats.Add(s.past.Totals)
	stats.DroppedEvents += s.past.DroppedEvents
	return stats
}

// Write drops a message for a client that is not there. What it must have is written again after its restart.
func (s *Session) Write(message []byte) {
	if s.seat != nil && !s.restarting {
		s.seat.Write(message)
	}
}

// sit moves the session to a seat.
func (s *Session) sit(seat Seat, remote string) {
	s.vacate(nil)
	s.seat, s.Remote = seat, remote
	s.looked, s.asked, s.away = false, false, false
	seat.Attach(s)
}

// vacate closes the connection. Without a bye, the client resumes.
func (s *Session) vacate(bye *wire.Bye) {
	if seat := s.seat; seat != nil {
		seat.Close(bye)
		s.past = s.Stats()
		s.seat = nil
	}
}

// Disconnect implements stream.Session.
func (s *Session) Disconnect(bye *wire.Bye) {
	if s.away = s.stepsAway(bye); !s.away {
		s.End(bye)
	}
	s.vacate(bye)
	s.since = s.table.now
}

// AskMissed implements stream.Session.
func (s *Session) AskMissed(after int64) {
	s.asked = true
	s.askedAfter = after
}

// Receive implements stream.Session.
func (s *Session) Receive(data []byte, applied int64) {
	if !s.Ended() {
		s.table.Activity++
		s.Applied = max(s.Applied, applied)
		s.End(stream.ByeFor(s.handle(data)))
	}
}

func (s *Session) handle(data []byte) error {
	kind := wire.Kind(data[0])
	switch {
	case wire.IsInputs(data):
		if s.player == nil {
			return nil
		}
		return s.player.Inputs(data)
	case s.requested == (kind == wire.JoinMessage):
		return errors.New("a session has one join, which comes first")
	case kind == wire.JoinMessage:
		join, err := wire.ParseJoin(slices.Clone(data))
		if err == nil {
			s.join, s.requested = &join, true
			s.table.joining = append(s.table.joining, s)
		}
		return err
	case kind == wire.AcceptMessage:
		if s.offered == nil || len(data) > 1 {
			return errors.New("an acceptance is one byte, and answers a schema")
		}
		s.join, s.offered = s.offered, nil
		s.table.joining = append(s.table.joining, s)
		return nil
	case kind == wire.CameraMessage:
		camera, err := wire.ParseCamera(data)
		s.commands.camera, s.commands.cameraMoved = camera, err == nil
		return err
	case kind == wire.RestartMessage:
		return s.restart(data)
	}
	return s.commands.add(data[1:], s.Applied, s.table.now, s.table.Limits.CommandRate)
}

// send gives the seat what has changed in a tick that has been published, which on most is nothing.
func (s *Session) send() {
	t := s.table
	s.player.Prepare(s.fresh)
	s.fresh = false
	if s.settle(t.Store) {
		s.account.Look(s.Sight)
		s.looked = false
	}
	if s.seat != nil {
		s.updateSeat()
	}
	if (t.Store.Tick+s.number)%int64(t.Store.Format.TickRate) == 0 {
		delivered := s.Stats().Delivered
		s.account.Confirm(delivered)
		s.commands.forgetRefusals(delivered)
	}
	if s.overrun() {
		s.End(stream.Overrun(t.Limits.Backlog))
	}
}

func (s *Session) updateSeat() {
	if !s.looked {
		s.seat.Look(s.Sight, s.budget)
		s.looked = true
	}
	s.confirm()
	if tick := s.table.Store.Tick; s.asked && tick >= s.nextAnswer {
		owed := s.account.Owed(s.askedAfter)
		s.asked = false
		s.nextAnswer = tick + int64(len(owed)/answerBytes)
		if !s.overrun() { // else it lacks events, and the session is about to end
			s.seat.Resume(owed)
		}
	}
}

// answerBytes is a session's share of each tick, since a client can claim again and again to have missed everything.
const answerBytes = 16 << 10

func (s *Session) overrun() bool {
	return s.account.EventBytes+s.commands.refusalBytes > s.table.Limits.Backlog
}
