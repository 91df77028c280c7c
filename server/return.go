package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/session"
)

// OnReturn adds a function that is called when a new client takes over a player by its key, as a page does after a reload.
// The player keeps its ID, Data, audiences and views, and neither OnLeave nor OnJoin runs. The new client gets
// all entities, but has heard no event, so emit again whatever OnJoin told the old one.
func (s *Server) OnReturn(f func(p *Player)) { s.players.onReturn = append(s.players.onReturn, f) }

// Self returns an owner that stands for the player's client. It follows from the client's key, so it is the same after
// the session has ended and after a restart of the server, and no other client can claim it. Without a key it is random.
// It is at least 2⁶³, which leaves the lower owners to the game. The player is not in that audience until it joins it.
func (p *Player) Self() audience.Owner {
	if p.self == 0 {
		key := p.session.Key
		if key == (wire.Token{}) {
			_, _ = rand.Read(key[:]) // it cannot fail
		}
		sum := sha256.Sum256(key[:])
		p.self = audience.Owner(binary.LittleEndian.Uint64(sum[:]) | 1<<63)
	}
	return p.self
}

// Return implements session.Player.
func (sp *sessionPlayer) Return(to *session.Session, payload []byte) {
	p := (*Player)(sp)
	ps := p.players
	ps.commands.run(p) // those that the old client sent last
	to.Inherit(p.session)
	to.End(p.session.Bye) // one of those may have had it kicked
	p.session, p.payload = to, payload

	// The new client counts its inputs and its time from the start.
	p.inputs, p.screen, p.hero.told = inputQueue{dropped: p.inputs.dropped}, screen{}, wire.Hero{}
	p.aimed, p.hasCamera = false, false
	ps.log.Debug("a player returned", "player", p.id, "remote", to.Remote)

	defer p.contain("return")
	if ps.watchJoin != nil {
		ps.watchJoin(p)
	}
	for i := 0; i < len(ps.onReturn) && !to.Ended(); i++ {
		ps.onReturn[i](p)
	}
}
