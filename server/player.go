package server

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
)

// Player is one client's session. It lasts through dropped connections, for as long as
// the client comes back within Limits.Grace. What is done to a player who has left has no effect.
type Player struct {
	// Data is the game's own.
	Data any

	sealedOutlet
	server  *Server
	session *session
	id      audience.Player
	payload []byte
	bubble  *bubble.Bubble
	budget  bubble.Budget
	views   []View
	pins    []pin
	inputs  inputQueue
	hero    hero
	screen  screen
	sent    int64
}

func newPlayer(s *Server, session *session, id audience.Player, payload []byte) *Player {
	p := &Player{server: s, session: session, id: id, payload: payload}
	if session.seat != nil {
		p.bubble = bubble.NewRemote(s.publisher.Store)
	} else {
		p.bubble = bubble.New(s.publisher.Store, int64(id))
	}
	*sealed.Open(p) = func() tap.Outlet { return s.outlet(p) }
	p.budget.SetRate(s.options.Budget)
	s.roster.arrive(p)
	return p
}

// ID returns a number that no other session of this server has. As an audience, it is this player alone.
func (p *Player) ID() audience.Player { return p.id }

// Remote names the far end of the player's latest connection, for logs.
func (p *Player) Remote() string { return p.session.remote }

// Identity returns who the player is, as found by the host that admitted its first connection, or else nil.
func (p *Player) Identity() any { return p.session.identity }

// Payload returns what the client sent with its request to join.
func (p *Player) Payload() []byte { return p.payload }

// Join puts the player in audiences.
func (p *Player) Join(audiences ...audience.Audience) { p.setMember(audiences, true) }

// Leave takes the player out of audiences, its own ID and Everyone aside. The client
// loses what it could see only through them.
func (p *Player) Leave(audiences ...audience.Audience) { p.setMember(audiences, false) }

func (p *Player) setMember(audiences []audience.Audience, member bool) {
	for _, a := range audiences {
		p.server.roster.setMember(p, mustBeAudience(a), member || a == p.id)
	}
}

// In reports whether the player is in an audience.
func (p *Player) In(a audience.Audience) bool { return p.bubble.Viewer().In(a) }

// Owns reports whether the player is in the audience of an entity's audience.Owner.
func (p *Player) Owns(e ecs.Entity) bool {
	owner := ecs.Get[audience.Owner](p.server.world, e)
	return owner != nil && p.bubble.Viewer().IsOwner(*owner)
}

// Sees reports whether, as of the last step, an entity was in the player's view and not hidden from it.
func (p *Player) Sees(e ecs.Entity) bool {
	id, _ := p.server.publisher.Published(e)
	return p.bubble.Wants(id)
}

// MaySee is like Sees, but wherever the entity is.
func (p *Player) MaySee(e ecs.Entity) bool { return p.MayRead(e, "") }

// MayRead reports whether the player may see an entity, and also those of its fields that are declared with to=fields.
func (p *Player) MayRead(e ecs.Entity, fields string) bool {
	id, state := p.server.publisher.Published(e)
	v, access := p.bubble.Viewer(), p.server.publisher.Store.Access(id)
	return state != nil && v.Sees(access) && v.Reads(access, fields)
}

// SetBudget limits what the player is sent, in bytes per second. Zero lifts the limit.
func (p *Player) SetBudget(bytesPerSecond int) {
	if bytesPerSecond < 0 {
		panic(fmt.Sprintf("server: a budget of %d is negative", bytesPerSecond))
	}
	p.budget.SetRate(min(bytesPerSecond, 1<<30))
}

// Kick ends the session. The client is told the text.
func (p *Player) Kick(text string) { p.session.end(wire.Kicked, text) }

// contain, when deferred, turns a panic of the game's over something that a player sent into the end of that player.
func (p *Player) contain(what string) {
	if cause := recover(); cause != nil {
		p.server.log.Error("a handler panicked, and its player is dropped", "handling", what, "player", p.id, "panic", cause, "at", panicSite(), "stack", string(debug.Stack()))
		p.session.end(wire.Kicked, "the server failed on this "+what)
	}
}

// panicSite returns the file and line that panicked, to a function that recovers.
func panicSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		if f, more := frames.Next(); !more || !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/") {
			return fmt.Sprintf("%s:%d", f.File, f.Line)
		}
	}
}

// PlayerStats are one player's figures. They are a plain value.
type PlayerStats struct {
	// Connected is false while the session waits for its client to come back.
	Connected bool
	// Held counts the entities that the client has been sent, and Waiting those that it is about to be.
	Held, Waiting int
	// Omitted counts the entities in view that a cap or the budget keeps from it. It can be a second old.
	Omitted int
	// DroppedEvents counts the unreliable events that there was no room for.
	DroppedEvents int
	// RefusedCommands counts those that broke a limit or that a handler refused.
	RefusedCommands int
	// DroppedInputs counts those that arrived, but too fast, too late or out of range.
	DroppedInputs int
	// SentBytes counts all payload, of which RepairedBytes were sent again after a loss.
	SentBytes, RepairedBytes int64
	RoundTrip                time.Duration
}

// Stats returns the player's figures as of the last step. Those that a gateway counts can be a second old.
func (p *Player) Stats() (stats PlayerStats) {
	s := p.session
	if s.seat != nil {
		stats = s.seat.stats
	} else {
		b := p.bubble.Stats()
		stats = PlayerStats{
			Held: b.Held, Waiting: b.Waiting, Omitted: b.Omitted, DroppedEvents: b.DroppedEvents,
			SentBytes: p.sent, RepairedBytes: int64(s.Link.Repaired()), RoundTrip: s.Link.RoundTrip(),
		}
	}
	stats.Connected, stats.RefusedCommands, stats.DroppedInputs = s.connected(), s.inbox.refused, p.inputs.dropped
	return stats
}

// Departure is why a session ended. It is a plain value.
type Departure struct {
	Cause Cause
	// Text gives the details. If the client left, these are its own words: do not trust them.
	Text string
}

// Cause is the kind of a Departure.
type Cause uint8

// The causes for which a player leaves.
const (
	Left      = Cause(wire.Left)      // the client chose to
	Kicked    = Cause(wire.Kicked)    // by Player.Kick, a panic in a handler, or a newer session with the same ticket
	Refused   = Cause(wire.Refused)   // by one OnJoin, after an earlier one had taken the player in
	Malformed = Cause(wire.Malformed) // the client sent something unreadable
	TimedOut  = Cause(wire.TimedOut)  // the connection was lost for longer than Limits.Grace
	Overrun   = Cause(wire.Overrun)   // the client sent too much, or read too little
	Shutdown  = Cause(wire.Shutdown)  // the server was closed
)

// String names the cause.
func (c Cause) String() string { return wire.Code(c).String() }
