package accept

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dunlin-net/dunlin/internal/base/wakeup"
)

// Pass says which ticket a player has shown, and how many sessions that may have at once. The zero Pass has no limit.
type Pass struct {
	Ticket   string
	Sessions int
}

type passKey struct{}

// SetPass gives a pass to the verdict of the Authenticator that was given ctx, if there is one.
func SetPass(ctx context.Context, p Pass) {
	if pass, ok := ctx.Value(passKey{}).(*atomic.Pointer[Pass]); ok {
		pass.Store(&p)
	}
}

// Register keeps each ticket to its number of sessions, the newest. It is safe to share, and its zero value is empty.
type Register struct {
	mu      sync.Mutex
	tickets map[string]*holders
}

// holders are the sessions of one ticket.
type holders struct {
	// live are oldest first. leaving counts those that have been replaced, and have not left yet.
	live    []*Place
	leaving int
}

// Place is one session's entry in a register. A nil *Place is that of a session without a limit.
type Place struct {
	// World and Session are what Enter was given.
	World, Session any

	register *Register
	ticket   string
	replaced atomic.Bool
	// sharers and sleeper are guarded by the register.
	sharers int
	sleeper wakeup.Request
}

// Enter adds a session of a world. If its ticket has all that it may have, that replaces the oldest, which is returned too.
// A world that is full takes a session only in place of one of its own; otherwise ok is false, and nothing changes.
func (r *Register) Enter(pass Pass, world, session any, full bool) (place, replaced *Place, ok bool) {
	if pass.Sessions == 0 {
		return nil, nil, !full
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.tickets[pass.Ticket]
	if h == nil {
		h = new(holders)
	}
	if len(h.live) >= pass.Sessions {
		replaced = h.live[0]
	}
	if full && (replaced == nil || replaced.World != world) {
		return nil, nil, false
	}
	for len(h.live) >= pass.Sessions { // more than once if the limit has been lowered
		h.live[0].replaced.Store(true)
		h.live[0].sleeper.Wake()
		h.live = slices.Delete(h.live, 0, 1)
		h.leaving++
	}
	place = &Place{World: world, Session: session, register: r, ticket: pass.Ticket}
	h.live = append(h.live, place)
	if r.tickets == nil {
		r.tickets = map[string]*holders{}
	}
	r.tickets[pass.Ticket] = h
	return place, replaced, true
}

// Share lets another session have the place too, if it is still one of that ticket's. Each of them has to Leave.
func (p *Place) Share(pass Pass) bool {
	if p == nil || pass.Sessions == 0 || pass.Ticket != p.ticket {
		return false
	}
	p.register.mu.Lock()
	defer p.register.mu.Unlock()
	if p.Replaced() {
		return false
	}
	p.sharers++
	return true
}

// Replaced reports whether a newer session has taken the place.
func (p *Place) Replaced() bool { return p != nil && p.replaced.Load() }

// Notify has wake called once the place has been replaced.
func (p *Place) Notify(wake func()) {
	if p == nil {
		return
	}
	p.register.mu.Lock()
	defer p.register.mu.Unlock()
	p.sleeper.Set(wake, p.Replaced())
}

// Vacant reports whether all the sessions of the ticket that were replaced have left.
func (p *Place) Vacant() bool {
	if p == nil {
		return true
	}
	p.register.mu.Lock()
	defer p.register.mu.Unlock()
	return p.register.tickets[p.ticket].leaving == 0
}

// Leave gives the place up. It is the last call.
func (p *Place) Leave() {
	if p == nil {
		return
	}
	r := p.register
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.sharers > 0 {
		p.sharers--
		return
	}
	h := r.tickets[p.ticket]
	if p.replaced.Load() {
		h.leaving--
	} else {
		h.live = slices.DeleteFunc(h.live, func(other *Place) bool { return other == p })
	}
	if len(h.live)+h.leaving == 0 {
		delete(r.tickets, p.ticket)
	}
}
