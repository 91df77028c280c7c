package session

import (
	"reflect"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
)

// A client that starts anew, as a page does when it is reloaded, has lost its token and all that it held. If it shows
// the key of a session that is still there, its new session takes over that one's player.

// awayText, in the goodbye of a client with a key, says that it may be back with that key in a moment.
const awayText = "away"

// awayGrace is how long its player waits for that. It is short, since a page cannot tell a reload from being closed.
const awayGrace = 10 * time.Second

var takenOverBye = wire.Bye{Code: wire.Kicked, Text: "this player has joined again from elsewhere"}

// holders are the sessions of one key: the one with a player, and the newest that has yet to get one.
type holders struct{ playing, joining *Session }

// claimKey enters a new session under its key. Only one may be joining, so a key takes at most two places.
func (t *Table) claimKey(s *Session) {
	if s.Key == (wire.Token{}) {
		return
	}
	h := t.byKey[s.Key]
	if h.joining != nil {
		h.joining.End(&takenOverBye)
		h.joining.uncount()
	}
	h.joining = s
	t.byKey[s.Key] = h
}

// enter is Register.Enter, but a session that is to take over a player shares that one's place, which would otherwise end it.
func (t *Table) enter(s *Session, pass accept.Pass, register *accept.Register, full bool) (place, replaced *accept.Place, ok bool) {
	if former := t.byKey[s.Key].playing; former != nil && former.place.Share(pass) {
		return former.place, nil, true
	}
	return register.Enter(pass, t, s, full)
}

// releaseKey is for a session that has ended.
func (t *Table) releaseKey(s *Session) {
	h := t.byKey[s.Key]
	if h.playing == s {
		h.playing = nil
	}
	if h.joining == s {
		h.joining = nil
	}
	if h == (holders{}) {
		delete(t.byKey, s.Key)
	} else {
		t.byKey[s.Key] = h
	}
}

// findPlayer gives a session that is being admitted the player of its key, or else a new one.
func (t *Table) findPlayer(s *Session, payload []byte) {
	former := t.byKey[s.Key].playing
	if s.Key != (wire.Token{}) {
		t.byKey[s.Key] = holders{playing: s}
	}
	if s.place != nil {
		s.place.Session = s
	}
	// A key must not stand in for a ticket, so under another identity the former player leaves first.
	if former != nil && (former.Ended() || !reflect.DeepEqual(former.Identity, s.Identity)) {
		former.End(&takenOverBye)
		t.Sweep()
		former = nil
	}
	if former == nil {
		s.player = t.game.Join(s, payload)
		return
	}
	s.player, former.player = former.player, nil
	s.player.Return(s, payload)
	former.End(&takenOverBye)
}

// Inherit takes over what the game has set on the player's former session.
func (s *Session) Inherit(former *Session) {
	s.Interest, s.budget, s.past = former.Interest, former.budget, former.Stats()
	s.viewerChanged, s.fresh = true, true
}

// stepsAway reports whether a goodbye asks for the player to be kept for a moment.
func (s *Session) stepsAway(bye *wire.Bye) bool {
	return bye != nil && bye.Code == wire.Left && bye.Text == awayText && s.Key != wire.Token{} && s.admitted()
}

// grace returns how long the session waits without a connection.
func (s *Session) grace() time.Duration {
	if s.away {
		return min(s.table.Limits.Grace, awayGrace)
	}
	return s.table.Limits.Grace
}
