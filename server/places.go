package server

import (
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
)

// places keeps a server to its limit of players, and each ticket to its number of sessions, however a session came in.
type places struct {
	limit, taken int
	// register is the host's, if the server has one.
	register *accept.Register
}

var replacedBye = wire.Bye{Code: wire.Kicked, Text: "a newer session has joined with the same ticket"}

// take gives a session a place, or says why there is none.
func (ps *places) take(s *session, pass accept.Pass) *wire.Bye {
	place, replaced, ok := ps.register.Enter(pass, ps, s, ps.taken >= ps.limit)
	if !ok {
		return &wire.Bye{Code: wire.Full, Text: fmt.Sprintf("the limit is %d players", ps.limit)}
	}
	s.place = place
	s.counted = true
	ps.taken++
	// One in another match ends when that next steps.
	if replaced != nil && replaced.World == ps {
		older := replaced.Session.(*session)
		older.endWith(&replacedBye)
		ps.uncount(older)
	}
	return nil
}

func (ps *places) uncount(s *session) {
	if s.counted {
		s.counted = false
		ps.taken--
	}
}

// release follows the game's last word on some sessions, so that those which replace them join after it.
func (ps *places) release(sessions []*session) {
	for _, s := range sessions {
		ps.uncount(s)
		s.place.Leave()
		s.place = nil
	}
}
