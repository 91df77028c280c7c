package session

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/missed"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// Limits are those of server.Limits that sessions keep to.
type Limits struct {
	stream.Limits
	Players, CommandRate int
	Grace                time.Duration
}

// Table has the sessions of one world. It is not safe to share.
type Table struct {
	Store  *page.Store
	Limits Limits
	// Closing stops all joins and commands.
	Closing bool
	// Ends counts the sessions that have ended, by cause.
	Ends [wire.Shutdown + 1]int64
	// Activity grows with all that may have the game called: what clients send, joins and leaves.
	Activity int64

	game    Game
	welcome wire.Welcome
	// description is the message with the schema.
	description []byte
	fingerprint wire.Fingerprint
	log         *missed.Log
	now         time.Duration
	scratch     []byte

	// sessions are in order of arrival, and joining are those whose requests have not been answered.
	sessions, joining []*Session
	opened            int64
	anyEnded          bool
	// taken counts the places within Limits.Players.
	taken   int
	byToken map[wire.Token]*Session
	byKey   map[wire.Token]holders
	// ended remembers why sessions ended, for clients that missed it and try to resume.
	ended      map[wire.Token]*wire.Bye
	endedOrder []ending
}

// Game is shown each request to join, and refuses it by ending the session.
type Game interface {
	// CheckBuild comes first, so that a client which is too old hears that, and not of a conflict between the schemas.
	CheckBuild(s *Session)
	Join(s *Session, payload []byte) Player
}

type ending struct {
	token wire.Token
	at    time.Duration
}

// An end is remembered for endedSpan, and maxEnded of them at most.
const endedSpan, maxEnded = time.Minute, 4096

var replacedBye = wire.Bye{Code: wire.Kicked, Text: "a newer session has joined with the same ticket"}

// NewTable returns one without sessions.
func NewTable(store *page.Store, limits Limits, game Game) *Table {
	f := store.Format
	return &Table{
		Store: store, Limits: limits, game: game,
		fingerprint: wire.FingerprintOf(f.Types), description: wire.AppendSchema(nil, f.Types),
		welcome: wire.Welcome{Format: *f, Grace: limits.Grace.Milliseconds(), MaxCommand: limits.CommandBytes},
		// A gateway and then the world may each take a timeout to notice that a client is away.
		log:     missed.NewLog(store, f.Ticks(2*limits.Timeout+limits.Grace)),
		byToken: map[wire.Token]*Session{}, byKey: map[wire.Token]holders{}, ended: map[wire.Token]*wire.Bye{},
	}
}

// Len returns how many sessions there are.
func (t *Table) Len() int { return len(t.sessions) }

// SetTime comes before all else that is done at a time.
func (t *Table) SetTime(now time.Duration) { t.now = now }

// Open gives a caller a new or a resumed session, on the seat that it gets from a function, or says why not.
// The register keeps its ticket to its number of sessions.
func (t *Table) Open(c *accept.Caller, register *accept.Register, seat func() Seat) *wire.Bye {
	if c.Hello.Resumes() {
		s := t.byToken[c.Hello.Token]
		if s == nil {
			return cmp.Or(t.ended[c.Hello.Token], &wire.UnknownSession)
		}
		s.restarting = true
		s.sit(seat(), c.Remote)
		s.admitSeat()
		return nil
	}
	t.opened++
	s := &Session{table: t, number: t.opened, Identity: c.Identity, Build: c.Hello.Build, Key: c.Hello.Key, since: t.now}
	full := t.taken >= t.Limits.Players && t.byKey[s.Key] == holders{}
	place, replaced, ok := t.enter(s, c.Pass, register, full)
	if !ok {
		return &wire.Bye{Code: wire.Full, Text: fmt.Sprintf("the limit is %d players", t.Limits.Players)}
	}
	s.Sight.Viewer = new(page.Viewer)
	s.viewerChanged = true // so that its account has a sight, also if the game sets none
	s.place, s.counted = place, true
	t.taken++
	// One in another match ends when that next steps.
	if replaced != nil && replaced.World == t {
		older := replaced.Session.(*Session)
		older.End(&replacedBye)
		older.uncount()
	}
	t.claimKey(s)
	t.sessions = append(t.sessions, s)
	s.sit(seat(), c.Remote)
	return nil
}

func (s *Session) uncount() {
	if s.counted {
		s.counted = false
		s.table.taken--
	}
}

func (s *Session) admitSeat() {
	if s.seat != nil {
		s.seat.Admit(s.before)
	}
}

func (s *Session) admitted() bool { return s.token != wire.Token{} }

// Update follows the reading of the streams. It ends the sessions whose time is up, and runs the leaves and the joins.
func (t *Table) Update() {
	for i, s := range t.sessions {
		if i+prefetch.Lead < len(t.sessions) {
			prefetch.Value(t.sessions[i+prefetch.Lead])
		}
		s.End(s.expired())
	}
	t.Sweep()
	waiting := t.joining
	t.joining = nil // memory that was used again would keep players who have left
	for _, s := range waiting {
		switch {
		case !s.Active():
		case s.place.Vacant() || t.now-s.since > t.Limits.Timeout/2:
			t.admit(s)
			t.Sweep() // before the same user's next try can join
		default:
			// The session that this one replaces leaves first, unless its match hangs.
			t.joining = append(t.joining, s)
		}
	}
	n := 0
	for ; n < len(t.endedOrder) && (t.now-t.endedOrder[n].at > endedSpan || len(t.endedOrder)-n > maxEnded); n++ {
		delete(t.ended, t.endedOrder[n].token)
	}
	t.endedOrder = slices.Delete(t.endedOrder, 0, n)
	t.log.Enabled = len(t.byToken) > 0
}

// expired returns why the session is over by now, or nil.
func (s *Session) expired() *wire.Bye {
	waited, limits := s.table.now-s.since, &s.table.Limits
	switch {
	case s.place.Replaced():
		return &replacedBye
	case s.player == nil && s.join == nil && (s.seat == nil || waited > limits.Timeout):
		return &wire.Bye{Code: wire.TimedOut, Text: "the client did not finish joining"}
	case s.away && waited >= s.grace():
		return &wire.Bye{Code: wire.Left}
	case s.seat == nil && s.join == nil && waited >= limits.Grace:
		return &wire.Bye{Code: wire.TimedOut, Text: "the connection was lost"}
	}
	return nil
}

// admit answers a session's request to join.
func (t *Table) admit(s *Session) {
	join, welcome := s.join, t.welcome
	s.join = nil
	t.Activity++
	if !s.described && !t.agree(s, join) {
		return
	}
	t.findPlayer(s, join.Payload)
	if s.Ended() {
		return
	}
	_, _ = rand.Read(s.token[:]) // it cannot fail
	t.byToken[s.token] = s
	s.before = t.Store.Tick
	s.Applied = s.before + 1 // its client will hear of nothing that has died before
	s.account = t.log.Open(s.before, t.Limits.Backlog)
	welcome.Token = s.token[:]
	s.Write(welcome.Append(nil))
	s.admitSeat()
}

// agree sends the schema to a client that lacks it, and reports whether the game can see the request now.
// A client with another schema has to accept this one first, so that the game never hears of one that cannot.
func (t *Table) agree(s *Session, join *wire.Join) bool {
	if t.game.CheckBuild(s); s.Ended() {
		return false
	}
	if join.Schema == t.fingerprint {
		return true
	}
	s.Write(t.description)
	s.described = true
	if join.Schema != (wire.Fingerprint{}) {
		s.offered = join
	}
	return s.offered == nil
}

// Sweep closes the sessions that have ended, and tells the game.
func (t *Table) Sweep() {
	for t.anyEnded { // a callback may end more
		t.anyEnded = false
		var gone []*Session
		t.sessions = slices.DeleteFunc(t.sessions, func(s *Session) bool {
			if s.Ended() {
				gone = append(gone, s)
			}
			return s.Ended()
		})
		t.seeOut(gone)
	}
}

// seeOut does the table's own part for all the sessions first, in case a callback panics.
func (t *Table) seeOut(gone []*Session) {
	defer func() {
		// The places go last, so that sessions which replace these join after the game has heard of their end.
		for _, s := range gone {
			s.uncount()
			s.place.Leave()
		}
	}()
	for _, s := range gone {
		s.vacate(s.Bye)
		t.releaseKey(s)
		t.Ends[s.Bye.Code]++
		t.Activity++
		if s.admitted() {
			delete(t.byToken, s.token)
			t.ended[s.token] = s.Bye
			t.endedOrder = append(t.endedOrder, ending{s.token, t.now})
		}
	}
	for _, s := range gone {
		if s.player != nil {
			s.player.Leave()
		}
	}
}

// Send follows a tick's publishing, and gives each seat what has changed.
func (t *Table) Send() {
	t.log.Record()
	for i, s := range t.sessions {
		if i+prefetch.Lead < len(t.sessions) {
			prefetch.Value(t.sessions[i+prefetch.Lead])
			near := t.sessions[i+prefetch.Lead/2]
			prefetch.Object(near.player)
			prefetch.Object(near.seat)
			prefetch.Slice(near.Sight.Views)
		}
		if s.admitted() {
			s.send()
		}
	}
}

// Close ends every session.
func (t *Table) Close(bye *wire.Bye) {
	for _, s := range t.sessions {
		s.End(bye)
	}
	t.Sweep()
}
